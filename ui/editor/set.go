// Package editor makes changed copies of a request: by PATH=JSON, or in the
// user's own editor. An edit that changes nothing gives the same bytes.
package editor

import (
	"encoding/json"
	"fmt"
	"strings"

	"hookloupe/verify"
)

// Assignment is one PATH=JSON.
type Assignment struct{ path, value string }

// Parse reads PATH=JSON. A path without a prefix is in the body, and a value
// that is not JSON is taken as a string.
func Parse(text string) (Assignment, error) {
	path, value, ok := strings.Cut(text, "=")
	if path = strings.TrimSpace(path); !ok || path == "" || path == "body" {
		return Assignment{}, fmt.Errorf("%q is not PATH=JSON; write it as body.amount=100", text)
	}
	if verify.CheckField(path) != nil {
		path = "body." + path
	}
	switch trimmed := strings.TrimSpace(value); {
	case json.Valid([]byte(trimmed)):
		value = trimmed
	case trimmed != "" && strings.ContainsAny(trimmed[:1], `{["`):
		return Assignment{}, fmt.Errorf("the value for %s is not valid JSON; check its quotes and brackets", path)
	default:
		var quoted strings.Builder
		encoder := json.NewEncoder(&quoted)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(value) // a string always encodes
		value = strings.TrimSpace(quoted.String())
	}
	return Assignment{path, value}, nil
}

// Set returns r with the assignments applied.
func Set(r verify.Request, assignments ...Assignment) (verify.Request, error) {
	edited := r.Clone()
	err := edited.EditBody(func(plain *verify.Request) error {
		for _, a := range assignments {
			if err := plain.SetField(a.path, a.value); err != nil {
				return fmt.Errorf("cannot set %s: %w", a.path, err)
			}
		}
		return nil
	})
	return edited, err
}

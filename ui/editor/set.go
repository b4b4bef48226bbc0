// Package editor makes changed copies of a request: by PATH=JSON, or in the
// user's own editor. An edit that changes nothing gives the same bytes.
package editor

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"hookloupe/verify"
)

// Assignment is one PATH=JSON.
type Assignment struct{ path, value string }

// Parse reads PATH=JSON. A bare path means the body, and a bare word a string.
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

// Set returns r with the assignments made.
func Set(r verify.Request, assignments ...Assignment) (verify.Request, error) {
	plain, err := inflated(r)
	if err != nil {
		return r, err
	}
	edited := r.Clone()
	edited.Body = plain
	for _, a := range assignments {
		if err := edited.SetField(a.path, a.value); err != nil {
			return r, fmt.Errorf("cannot set %s: %w", a.path, err)
		}
	}
	edited.Body = repacked(r, plain, edited.Body)
	return edited, nil
}

// inflated is the body as it is edited.
func inflated(r verify.Request) ([]byte, error) {
	if !verify.IsGzip(r.Body) {
		return r.Body, nil
	}
	plain, err := verify.Inflate(r.Body)
	if err != nil {
		return nil, errors.New("cannot edit this body: " + err.Error())
	}
	return plain, nil
}

// repacked returns an edit of r's inflated body in the form that r had.
func repacked(r verify.Request, before, after []byte) []byte {
	if bytes.Equal(before, after) {
		return r.Body
	}
	if !verify.IsGzip(r.Body) {
		return after
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(after) // a buffer takes everything
	_ = w.Close()
	return packed.Bytes()
}

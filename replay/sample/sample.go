// Package sample generates sample events, so that no provider account is needed to start.
// The samples are data: data/README.md describes their format.
package sample

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"

	"hookloupe/verify"
)

// Types lists the types that a provider has a sample of. The first is its default.
func Types(provider string) []string {
	types := []string{}
	if p := catalog()[provider]; p != nil {
		for kind := range pairs(&p.Events) {
			if !strings.HasSuffix(kind, "*") {
				types = append(types, kind)
			}
		}
	}
	return types
}

// Nearest returns the provider's sample type that is most like kind, or "" if it has none.
// An empty provider means every provider.
func Nearest(provider, kind string) string {
	if provider != "" {
		return nearest(Types(provider), kind)
	}
	var types []string
	for _, name := range slices.Sorted(maps.Keys(catalog())) {
		types = append(types, Types(name)...)
	}
	return nearest(types, kind)
}

func nearest(choices []string, word string) string {
	if len(choices) == 0 {
		return ""
	}
	if slices.Contains(choices, word) {
		return word
	}
	word = strings.ToLower(word)
	distance := func(choice string) int {
		choice = strings.ToLower(choice)
		if choice != word && strings.Contains(choice, word) { // a part was left out, as in subscription.deleted
			return 1
		}
		return levenshtein.ComputeDistance(word, choice)
	}
	return slices.MinFunc(choices, func(a, b string) int { return distance(a) - distance(b) })
}

// plainType matches an event type that needs no escaping in JSON, a form or a header.
var plainType = regexp.MustCompile(`^[\w ./:-]*$`)

// New returns an unsigned request with the provider's headers and fresh ids. Its
// body is the given one, or, for nil, a sample. A type without a sample of its
// own gets the resource of its family, such as an invoice, or else the default's.
func New(provider, kind, url string, body []byte, now time.Time) (verify.Request, error) {
	r := verify.Request{Method: "POST", URL: url}
	if !plainType.MatchString(kind) {
		return r, fmt.Errorf("%q is not an event type; write it like invoice.paid", kind)
	}
	if p := catalog()[provider]; p != nil {
		if types := Types(provider); len(types) > 0 {
			kind = cmp.Or(kind, types[0])
		}
		var err error
		if r, err = newRun(p, now).request(kind, nil, url, now); err != nil {
			return r, err
		}
	} else if body == nil {
		return r, fmt.Errorf("there is no sample for %s; give a body with --data", provider)
	}
	if body != nil {
		r.Body = body
		r.Headers.Set("Content-Type", contentType(body))
	}
	return r, nil
}

var form = regexp.MustCompile(`^[\w.%\[\]+-]+=[^\n]*$`)

func contentType(body []byte) string {
	switch {
	case verify.LooksLikeJSON(body):
		return "application/json"
	case form.Match(body[:min(len(body), 4096)]):
		return "application/x-www-form-urlencoded"
	default:
		return "text/plain"
	}
}

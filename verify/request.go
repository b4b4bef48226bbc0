// Package verify detects a webhook's provider, verifies its signature, re-signs it and
// explains a failure. It does no I/O: callers pass in the request, the secrets and the
// time.
package verify

import (
	"slices"
	"strings"
)

// Request is an HTTP request as it arrived. No part of it is normalised.
type Request struct {
	Method string
	// URL is the outside origin followed by the raw path and query.
	URL     string
	Headers Headers
	Body    []byte
}

// Clone returns a copy whose headers can be changed freely. The body is
// shared, so replace it rather than write into it.
func (r Request) Clone() Request {
	r.Headers = slices.Clone(r.Headers)
	return r
}

// Equal reports whether both requests hold the same bytes.
func (r Request) Equal(o Request) bool {
	return r.Method == o.Method && r.URL == o.URL && slices.Equal(r.Headers, o.Headers) && string(r.Body) == string(o.Body)
}

// Header is one header line.
type Header struct{ Name, Value string }

// Headers keeps repeated headers and their order. Names match without regard to case.
type Headers []Header

func (h Header) is(name string) bool {
	return len(h.Name) == len(name) && strings.EqualFold(h.Name, name)
}

// Lookup returns the first value of name, and whether there is one.
func (h Headers) Lookup(name string) (string, bool) {
	for _, header := range h {
		if header.is(name) {
			return header.Value, true
		}
	}
	return "", false
}

// Get returns the first value of name, or "".
func (h Headers) Get(name string) string {
	value, _ := h.Lookup(name)
	return value
}

// Values returns every value of name.
func (h Headers) Values(name string) []string {
	var values []string
	for _, header := range h {
		if header.is(name) {
			values = append(values, header.Value)
		}
	}
	return values
}

// Set gives name one value, in the place and spelling of its first line.
func (h *Headers) Set(name, value string) {
	first := slices.IndexFunc(*h, func(header Header) bool { return header.is(name) })
	if first < 0 {
		*h = append(*h, Header{name, value})
		return
	}
	kept := Header{(*h)[first].Name, value}
	h.Del(name)
	*h = slices.Insert(*h, first, kept)
}

// Del removes every line of name.
func (h *Headers) Del(name string) {
	*h = slices.DeleteFunc(*h, func(header Header) bool { return header.is(name) })
}

// HeadersOf lists a net/http header map by name, keeping the order of each name's values.
func HeadersOf(m map[string][]string) Headers {
	h := make(Headers, 0, len(m))
	for name, values := range m {
		for _, value := range values {
			h = append(h, Header{name, value})
		}
	}
	slices.SortStableFunc(h, func(a, b Header) int { return strings.Compare(a.Name, b.Name) })
	return h
}

// Package verify detects a webhook's provider, checks its signature, signs it
// afresh and explains a failure. It does no I/O: callers bring the request,
// the secrets and the time.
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

// URL is a URL cut into its raw parts. Unlike net/url it decodes nothing, so
// String gives back exactly what was cut.
type URL struct {
	Origin string // scheme and host
	Path   string
	Query  string // with its "?", or empty
}

// SplitURL cuts raw into origin, path and query.
func SplitURL(raw string) URL {
	var u URL
	if i := strings.IndexByte(raw, '?'); i >= 0 {
		raw, u.Query = raw[:i], raw[i:]
	}
	if i := strings.Index(raw, "://"); i >= 0 && !strings.Contains(raw[:i], "/") {
		end := strings.IndexByte(raw[i+3:], '/')
		if end < 0 {
			u.Origin = raw
			return u
		}
		u.Origin, raw = raw[:i+3+end], raw[i+3+end:]
	}
	u.Path = raw
	return u
}

func (u URL) String() string { return u.Origin + u.Path + u.Query }

// Scheme is the part before "://".
func (u URL) Scheme() string {
	scheme, _, _ := strings.Cut(u.Origin, "://")
	return scheme
}

// Host is the origin's host and port.
func (u URL) Host() string {
	_, host, _ := strings.Cut(u.Origin, "://")
	return host[strings.LastIndexByte(host, '@')+1:]
}

// Onto is where a request for u goes when it is sent to target: a target
// without a path gets u's path, and u's query is kept either way.
func (u URL) Onto(target URL) URL {
	if target.Path == "" {
		target.Path = u.Path
	}
	switch {
	case target.Query == "" || strings.HasPrefix(u.Query+"&", target.Query+"&"):
		target.Query = u.Query
	case len(u.Query) > 1:
		target.Query += "&" + u.Query[1:]
	}
	return target
}

// Header is one header line.
type Header struct{ Name, Value string }

// Headers keeps repeats and their order. Names match without regard to case.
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

// HeadersOf lists a net/http header map by name, keeping the order of repeats.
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

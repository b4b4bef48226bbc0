package verify

import (
	"net/url"
	"strings"
)

// URL is a URL split into its raw parts. Unlike net/url it decodes nothing, so String
// returns exactly the original text.
type URL struct {
	Origin string // scheme and host
	Path   string
	Query  string // with its "?", or empty
}

// SplitURL splits raw into origin, path and query.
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

// Onto returns the URL for delivering a request for u to target: a target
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

// hostPort gives the host, and its port or else the scheme's.
func (u URL) hostPort() (host, port string) {
	port = (&url.URL{Host: u.Host()}).Port()
	if port != "" {
		return strings.TrimSuffix(u.Host(), ":"+port), port
	}
	if u.Scheme() == "http" {
		return u.Host(), "80"
	}
	return u.Host(), "443"
}

var componentKeeps = strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")

func componentEscape(text string) string { return componentKeeps.Replace(url.QueryEscape(text)) }

// reencodeQuery decodes a query, and writes it again with escape.
func reencodeQuery(query string, escape func(string) string) string {
	var pairs []string
	for _, field := range ParseForm(strings.TrimPrefix(query, "?")) {
		pairs = append(pairs, escape(field.Name)+"="+escape(field.Value))
	}
	return strings.TrimSuffix("?"+strings.Join(pairs, "&"), "?")
}

package event

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"hookloupe/verify"
)

// Mask replaces a credential's value in a view.
const Mask = "********"

// credentialName matches the names of headers and query parameters that carry
// a credential. A signature is not one: it is useless for another request.
var credentialName = regexp.MustCompile(`(?i)(^|[-_.])(authorization|cookie|(access|api|auth|refresh)?token|` +
	`(app|client|webhook)?secret|password|passwd|api[-_]?key|` +
	`(access|auth|functions|private|secret|subscription)[-_]?key)$`)

// IsCredential reports whether a header or query parameter of this name is
// masked in views and left out of exports.
func IsCredential(name string) bool {
	return credentialName.MatchString(name) && !strings.HasSuffix(strings.ToLower(name), "idempotency-token")
}

// MaskURL masks the credentials in a URL's query and leaves every other byte.
func MaskURL(raw string) string {
	u := verify.SplitURL(raw)
	if u.Query == "" {
		return raw
	}
	pairs := strings.Split(u.Query[1:], "&")
	for i, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		if decoded, err := url.QueryUnescape(name); err == nil && value != "" && IsCredential(decoded) {
			pairs[i] = name + "=" + Mask
		}
	}
	u.Query = "?" + strings.Join(pairs, "&")
	return u.String()
}

// Masked returns the summary without the credentials in its URL.
func (s Summary) Masked() Summary {
	s.URL = MaskURL(s.URL)
	return s
}

// Masked returns a copy for viewing, with Mask in place of each credential.
func (e Event) Masked() Event {
	return e.withHeaders(MaskHeaders)
}

// MaskHeaders returns a copy with Mask in place of each credential.
func MaskHeaders(headers verify.Headers) verify.Headers {
	headers = slices.Clone(headers)
	for i, h := range headers {
		if IsCredential(h.Name) {
			headers[i].Value = Mask
		}
	}
	return headers
}

// WithoutCredentials returns a redacted copy for export, and the names of what was
// removed. Credential headers are dropped, not masked, so that a replay never sends
// Mask as a credential.
func (e Event) WithoutCredentials() (Event, []string) {
	var removed []string
	clean := e.withHeaders(func(headers verify.Headers) verify.Headers {
		return slices.DeleteFunc(slices.Clone(headers), func(h verify.Header) bool {
			if !IsCredential(h.Name) {
				return false
			}
			removed = append(removed, h.Name)
			return true
		})
	})
	if clean.URL != e.URL {
		removed = append(removed, "a credential in the query")
	}
	return clean, removed
}

func (e Event) withHeaders(change func(verify.Headers) verify.Headers) Event {
	e.Summary = e.Summary.Masked()
	e.Headers = change(e.Headers)
	e.Deliveries = slices.Clone(e.Deliveries)
	for i := range e.Deliveries {
		e.Deliveries[i].Headers = change(e.Deliveries[i].Headers)
	}
	return e
}

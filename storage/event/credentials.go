package event

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"hookloupe/verify"
)

// Mask replaces a credential's value in a view.
const Mask = "********"

// credentialEndings are the last words of the names of headers and query parameters that
// carry a credential. A signature is not one: it is useless for another request. This is a
// list because a regular expression would take a quarter of the time of a delivery.
var credentialEndings = strings.Fields(`authorization cookie password passwd
	token accesstoken apitoken authtoken refreshtoken
	secret appsecret clientsecret webhooksecret
	apikey api-key api_key accesskey access-key access_key authkey auth-key auth_key
	functionskey functions-key functions_key privatekey private-key private_key
	secretkey secret-key secret_key subscriptionkey subscription-key subscription_key`)

// IsCredential reports whether a header or query parameter of this name is
// masked in views and left out of exports.
func IsCredential(name string) bool {
	for _, ending := range credentialEndings {
		at := len(name) - len(ending)
		startsWord := at == 0 || at > 0 && (name[at-1] == '-' || name[at-1] == '_' || name[at-1] == '.')
		if startsWord && strings.EqualFold(name[at:], ending) {
			return !strings.HasSuffix(strings.ToLower(name), "idempotency-token")
		}
	}
	return false
}

// MaskURL masks a URL's password and the credentials in its query, and leaves every other byte.
func MaskURL(raw string) string {
	u := verify.SplitURL(raw)
	if strings.Contains(u.Origin, "@") {
		u.Origin = passwordInURL.ReplaceAllString(u.Origin, "${1}"+Mask+"@")
	}
	if u.Query == "" {
		return u.String()
	}
	pairs := strings.Split(u.Query[1:], "&")
	for i, pair := range pairs {
		if name, value, _ := strings.Cut(pair, "="); value != "" && isCredentialParameter(name) {
			pairs[i] = name + "=" + Mask
		}
	}
	u.Query = "?" + strings.Join(pairs, "&")
	return u.String()
}

func isCredentialParameter(name string) bool {
	decoded, err := url.QueryUnescape(name)
	return err == nil && IsCredential(decoded)
}

var (
	passwordInURL = regexp.MustCompile(`(://[^:/?#@\s]*:)[^/?#\s]+@`)
	assignedName  = regexp.MustCompile(`[\w%.-]+=`)
	// assignedValue leaves out the punctuation that ends a clause.
	assignedValue = regexp.MustCompile(`^("[^"]+"|'[^']+'|[^&\s"']*[^&\s"',;)])`)
)

// MaskText masks the credentials in a message or a target: the password of a
// URL, and the value of each name=value whose name is that of a credential.
func MaskText(text string) string {
	if strings.Contains(text, "@") {
		text = passwordInURL.ReplaceAllString(text, "${1}"+Mask+"@")
	}
	var masked strings.Builder
	copied := 0
	for _, value := range assignedCredentials(text) {
		masked.WriteString(text[copied:value.start] + Mask)
		copied = value.end
	}
	return masked.String() + text[copied:]
}

type position struct{ start, end int }

// assignedCredentials finds the values of the credentials that text writes as name=value.
func assignedCredentials(text string) []position {
	if !strings.Contains(text, "=") {
		return nil
	}
	var values []position
	end := 0
	for _, name := range assignedName.FindAllStringIndex(text, -1) {
		start := name[1]
		if name[0] < end || !isCredentialParameter(text[name[0]:start-1]) {
			continue
		}
		if value := assignedValue.FindString(text[start:]); value != "" {
			end = start + len(value)
			values = append(values, position{start, end})
		}
	}
	return values
}

// Masked returns the summary without the credentials in its URL, its reason, its note, its subject and its targets.
func (s Summary) Masked() Summary {
	s.URL = MaskURL(s.URL)
	s.Reason = MaskText(s.Reason)
	s.Note = MaskText(s.Note)
	s.Subject = s.Subject.Map(MaskText)
	s.Legs = slices.Clone(s.Legs)
	for i := range s.Legs {
		s.Legs[i].Target = MaskText(s.Legs[i].Target)
	}
	return s
}

// Masked returns a copy for viewing, with Mask in place of each credential.
func (e Event) Masked() Event {
	return e.masked(MaskHeaders)
}

// MaskHeaders returns a copy with Mask in place of each credential, also of one
// in a header that holds a URL, such as Location.
func MaskHeaders(headers verify.Headers) verify.Headers {
	headers = slices.Clone(headers)
	for i, h := range headers {
		switch {
		case IsCredential(h.Name):
			headers[i].Value = Mask
		case strings.ContainsAny(h.Value, "?@"):
			headers[i].Value = MaskText(h.Value)
		}
	}
	return headers
}

// WithoutCredentials returns a redacted copy for export, and the names of what was
// removed. Credential headers are dropped, not masked, so that a replay never sends
// Mask as a credential.
func (e Event) WithoutCredentials() (Event, []string) {
	var removed []string
	clean := e.masked(func(headers verify.Headers) verify.Headers {
		return slices.DeleteFunc(MaskHeaders(headers), func(h verify.Header) bool {
			if !IsCredential(h.Name) {
				return false
			}
			if !slices.Contains(removed, h.Name) {
				removed = append(removed, h.Name)
			}
			return true
		})
	})
	if clean.URL != e.URL {
		removed = append(removed, "a credential in the query")
	}
	return clean, removed
}

// masked returns a copy without credentials, whose headers have gone through maskHeaders.
func (e Event) masked(maskHeaders func(verify.Headers) verify.Headers) Event {
	raw, targets := e.Request(), ""
	for _, leg := range e.Legs {
		targets += " " + leg.Target
	}
	e.Summary = e.Summary.Masked()
	e.Headers = maskHeaders(e.Headers)
	e.RewriteSent(raw, func(r verify.Request) verify.Request {
		r.URL, r.Headers = MaskURL(r.URL), maskHeaders(r.Headers)
		return r
	})
	for i := range e.Deliveries {
		d := &e.Deliveries[i]
		d.MaskEchoes(raw.URL+" "+d.Target, raw.Headers)
		d.Target = MaskText(d.Target)
		d.Error = MaskText(d.Error)
		d.Headers = maskHeaders(d.Headers)
	}
	if e.Note != "" {
		note := Delivery{Body: []byte(e.Note)}
		note.MaskEchoes(raw.URL+targets, raw.Headers)
		e.Note = string(note.Body)
	}
	if e.Reply != nil {
		// It may be a handler's response.
		reply := Delivery{Headers: e.Reply.Headers, Body: e.Reply.Body}
		reply.MaskEchoes(raw.URL+targets, raw.Headers)
		e.Reply = &verify.Reply{Status: e.Reply.Status, Headers: maskHeaders(reply.Headers), Body: reply.Body}
	}
	return e
}

// minEchoLength keeps a short value, such as token=1, from masking unrelated text.
const minEchoLength = 6

// MaskEchoes masks the credentials of a request wherever the response quotes
// them, as debug pages do. address holds the request's URL. The response's
// headers and body are replaced, never changed in place.
func (d *Delivery) MaskEchoes(address string, headers verify.Headers) {
	var values []string
	for _, h := range headers {
		switch {
		case IsCredential(h.Name):
			// Of "Bearer TOKEN", the token is the credential.
			values = append(values, h.Value[strings.LastIndexByte(h.Value, ' ')+1:])
		case strings.Contains(h.Value, "?"):
			address += " " + h.Value
		}
	}
	for _, at := range assignedCredentials(address) {
		value := strings.Trim(address[at.start:at.end], `"'`)
		decoded, _ := url.QueryUnescape(value) // empty on an error, and so too short
		values = append(values, value, decoded)
	}
	values = slices.DeleteFunc(values, func(value string) bool { return len(value) < minEchoLength })
	if len(values) > 0 {
		d.Body = maskBody(d.Body, values)
	}
	for _, value := range values {
		d.Headers = slices.Clone(d.Headers)
		for i, h := range d.Headers {
			d.Headers[i].Value = strings.ReplaceAll(h.Value, value, Mask)
		}
	}
}

// maxMaskedInflated is as much of a compressed response as any view shows.
const maxMaskedInflated = 64 << 20

// maskBody masks values in a body, also inside gzip. It returns body itself if that has none.
func maskBody(body []byte, values []string) []byte {
	plain := body
	if verify.IsGzip(body) {
		if reader, err := gzip.NewReader(bytes.NewReader(body)); err == nil {
			plain, _ = io.ReadAll(io.LimitReader(reader, maxMaskedInflated)) // a truncated stream still has a start
		}
	}
	found := false
	for _, value := range values {
		if bytes.Contains(plain, []byte(value)) {
			plain, found = bytes.ReplaceAll(plain, []byte(value), []byte(Mask)), true
		}
	}
	switch {
	case !found:
		return body
	case !verify.IsGzip(body):
		return plain
	}
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, _ = writer.Write(plain) // writing to a buffer cannot fail
	_ = writer.Close()
	return out.Bytes()
}

// Package diagnose says why a handler did not accept an event. It reads the cause from
// the response, and proves it by sending variants of the request.
package diagnose

import "strings"

// Cause is a kind of failure. Scripts depend on these values.
type Cause string

// The causes.
const (
	Exception  Cause = "exception"
	Validation Cause = "validation"

	// Middleware is in the way.
	CSRF     Cause = "csrf"
	Auth     Cause = "auth"
	Redirect Cause = "redirect"

	// The framework never called the handler.
	NoRoute     Cause = "no-route"
	Method      Cause = "method"
	Host        Cause = "host"
	BodyLimit   Cause = "body-limit"
	ContentType Cause = "content-type"

	// Signature is a refused signature whose reason is not known. The next three are reasons.
	Signature   Cause = "signature"
	ParsedBody  Cause = "parsed-body"
	OtherSecret Cause = "other-secret"
	URL         Cause = "url"

	// There was no response from the handler itself.
	Down    Cause = "down"
	TLS     Cause = "tls"
	Timeout Cause = "timeout"
	Reset   Cause = "reset"
	Proxy   Cause = "proxy"

	NotSent Cause = "not-sent"
	None    Cause = "none"
	Unknown Cause = "unknown"
)

// MaxSummary is the most characters in a Finding's Summary.
const MaxSummary = 200

// Finding is the cause of one delivery's outcome. Its texts quote the handler, and are
// not escaped.
type Finding struct {
	Cause Cause
	// Proven is set only if an experiment succeeded.
	Proven bool
	// Summary is one line that begins with what matters most, since a list shows only
	// its start: "KeyError: 'plan' at billing.py:41".
	Summary string
	// Fix is the next step, in a sentence or two.
	Fix string
	// Candidates are the possible reasons, where the response does not decide between them.
	Candidates []string
}

// OneLine makes text fit for a Summary: one line of at most MaxSummary characters.
func OneLine(text string) string {
	text = strings.Join(strings.Fields(strings.ToValidUTF8(text, "\uFFFD")), " ")
	if runes := []rune(text); len(runes) > MaxSummary {
		return string(runes[:MaxSummary-1]) + "…"
	}
	return text
}

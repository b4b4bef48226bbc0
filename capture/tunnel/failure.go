package tunnel

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// failure is why a connection ended, or was never made.
type failure struct {
	cause, step string
	// permanent is set if a retry cannot help.
	permanent bool
	// retryAfter is the least time before the next attempt.
	retryAfter time.Duration
}

// Error is the Reason of a State.
func (f *failure) Error() string {
	switch {
	case f.step == "":
		return f.cause
	case f.permanent:
		return f.cause + "; " + f.step
	}
	return f.cause + "; retrying, and if this lasts, " + f.step
}

// maxQuoteLength is how many characters of another program's message a reason includes.
const maxQuoteLength = 200

// quote returns the first line of text, made short and printable.
func quote(text string) string {
	text, _, _ = strings.Cut(strings.TrimSpace(text), "\n")
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return r == ' ' || r == utf8.RuneError || !unicode.IsPrint(r)
	}), " ")
	if runes := []rune(text); len(runes) > maxQuoteLength {
		return string(runes[:maxQuoteLength]) + "…"
	}
	return strings.TrimSuffix(text, ".")
}

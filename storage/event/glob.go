package event

import (
	"strings"

	"hookloupe/verify"
)

// Glob reports whether text matches pattern, in which * stands for any run of
// characters. Letter case is ignored.
func Glob(pattern, text string) bool {
	if !strings.Contains(pattern, "*") {
		return strings.EqualFold(pattern, text)
	}
	first, pattern, _ := strings.Cut(strings.ToLower(pattern), "*")
	text, ok := strings.CutPrefix(strings.ToLower(text), first)
	for ok {
		part, rest, more := strings.Cut(pattern, "*")
		if !more {
			return strings.HasSuffix(text, part)
		}
		_, text, ok = strings.Cut(text, part)
		pattern = rest
	}
	return false
}

// HasType reports whether the event's type matches pattern, with or without
// its refinement: "issues" matches GitHub's "issues.opened".
func (s *Summary) HasType(pattern string) bool {
	return Glob(pattern, s.Type) || Glob(pattern, verify.Family(s.Provider, s.Type))
}

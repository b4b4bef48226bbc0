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
	parts := strings.Split(strings.ToLower(pattern), "*")
	text, ok := strings.CutPrefix(strings.ToLower(text), parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, text, ok = strings.Cut(text, part)
		}
	}
	return ok && strings.HasSuffix(text, parts[len(parts)-1])
}

// HasType reports whether the event's type matches pattern, with or without
// its refinement: "issues" matches GitHub's "issues.opened".
func (s *Summary) HasType(pattern string) bool {
	return Glob(pattern, s.Type) || Glob(pattern, verify.Family(s.Provider, s.Type))
}

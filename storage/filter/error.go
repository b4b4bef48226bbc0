package filter

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/charmbracelet/x/ansi"

	"hookloupe/storage/event"
)

// SyntaxError is a mistake in a filter.
type SyntaxError struct {
	Text string
	// Start and End are the byte offsets of the mistake in Text.
	Start, End int
	// Message is one line with the cause and the fix.
	Message string
}

// Error gives the message, the text, and carets under the mistake.
func (e *SyntaxError) Error() string {
	before := printable(e.Text[:e.Start])
	mistake := printable(e.Text[e.Start:e.End])
	return fmt.Sprintf("%s\n  %s\n  %s%s", e.Message, printable(e.Text),
		strings.Repeat(" ", ansi.StringWidth(before)), strings.Repeat("^", max(1, ansi.StringWidth(mistake))))
}

// printable keeps text on one line, and from controlling a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if event.Unsafe(r) {
			return ' '
		}
		return r
	}, text)
}

// span is a range of bytes in the filter's text.
type span struct{ start, end int }

func (s span) syntaxError(message string) *SyntaxError {
	return &SyntaxError{Start: s.start, End: s.end, Message: printable(message)}
}

// nearest returns the choice that word is most likely a typo for, or "".
func nearest(word string, choices []string) string {
	best := ""
	least := min(3, len(word))
	for _, choice := range choices {
		distance := levenshtein.ComputeDistance(word, choice)
		if len(word) > 2 && strings.HasPrefix(choice, word) {
			distance = 1
		}
		if distance < least {
			best, least = choice, distance
		}
	}
	return best
}

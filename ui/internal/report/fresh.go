package report

import (
	"slices"
	"strings"
	"unicode/utf8"

	"hookloupe/storage/story"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/pretty"
	"hookloupe/verify"
)

const (
	// maxIDColumn keeps one long id from pushing every arrow off the screen.
	maxIDColumn = 40
	// shortID is the length, without a prefix such as evt_, up to which a handler may well have seen a random id.
	shortID = 3
)

// NewRun lists what changes in one round of a replay that has the given number of rounds.
func NewRun(run ops.NewRun, rounds int) []pretty.Line {
	var lines []pretty.Line
	if rounds > 1 {
		lines = append(lines, pretty.Textf(pretty.Bold, "round %d of %d", run.Round, rounds))
	}
	width := 0
	for _, id := range run.IDs {
		width = max(width, min(utf8.RuneCountInString(id.Old), maxIDColumn))
	}
	// The subjects come first, since they are what a user looks for afterwards.
	ids := slices.Clone(run.IDs)
	slices.SortStableFunc(ids, func(a, b story.Replacement) int { return strings.Compare(string(b.Role), string(a.Role)) })
	for _, id := range ids {
		line := pretty.Textf(pretty.Dim, "%-8s", id.Role).Addf(pretty.Plain, " %-*s", width, id.Old).Add(pretty.Dim, " → ").Add(pretty.Bold, id.New)
		if id.Drawn && len(id.New[strings.LastIndexAny(id.New, "_/")+1:]) <= shortID {
			line = line.Add(pretty.Dim, "  (short, so your handler may know it; --map chooses another)")
		}
		lines = append(lines, line)
	}
	if run.Shift != 0 {
		direction := "later"
		if run.Shift < 0 {
			direction = "earlier"
		}
		lines = append(lines, pretty.Textf(pretty.Dim, "%-8s", "times").Addf(pretty.Plain, " %s %s", verify.Span(run.Shift.Abs()), direction))
	}
	return lines
}

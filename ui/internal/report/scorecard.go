// Package report holds the text that the screens and the commands both print.
package report

import (
	"fmt"
	"strings"

	"hookloupe/replay/drill"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/pretty"
)

// SideEffects is the warning that is shown before the drills run.
const SideEffects = "the drills send each event many times, and forgeries too; whatever the handler does for them really happens"

// Score is a drill's row in the scorecard, with the diff, the fix and the seed
// of a failure below it. A width of 0 is no limit.
func Score(r *drill.Result, seed uint64, width int) []pretty.Line {
	const margin = 16
	mark := map[drill.Outcome]pretty.Line{
		drill.Pass: pretty.Text(pretty.Good, "✓ pass"), drill.Fail: pretty.Text(pretty.Bad, "✗ fail"),
		drill.Undetermined: pretty.Text(pretty.Warn, "? undetermined"), drill.Skipped: pretty.Text(pretty.Dim, "- skipped"),
	}[r.Outcome]
	wrap := func(line pretty.Line, indent int) []pretty.Line {
		if width == 0 {
			return []pretty.Line{line}
		}
		return line.Wrap(width, indent)
	}
	lines := wrap(mark.Fit(margin).Join(pretty.Text(pretty.Bold, r.Drill).Fit(12)).Add(pretty.Plain, r.Detail), margin+12)
	if r.Cause != "" {
		lines = append(lines, wrap(pretty.Space(margin).Add(pretty.Bad, string(r.Cause)+": ").Add(pretty.Plain, r.Summary), margin)...)
	}
	for _, line := range Evidence(r, max(width-margin, 0)) {
		lines = append(lines, pretty.Space(margin).Join(line))
	}
	if r.Fix != "" {
		fix := pretty.Space(margin).Add(pretty.Accent, "Fix: ").Add(pretty.Plain, r.Fix).Addf(pretty.Dim, " (seed %d)", seed)
		lines = append(lines, wrap(fix, margin)...)
	}
	return lines
}

// maxEvidence is how many lines of a failure's diff are shown.
const maxEvidence = 30

// Evidence is the diff between what a drill wanted and what it got.
func Evidence(r *drill.Result, width int) []pretty.Line {
	difference := ops.Evidence(r)
	if difference == nil {
		return nil
	}
	lines := difference.Lines(width)
	if len(lines) > maxEvidence {
		lines = append(lines[:maxEvidence], pretty.Textf(pretty.Dim, "(%d more lines)", len(lines)-maxEvidence))
	}
	return lines
}

// Tally counts the results by outcome.
func Tally(results []drill.Result) string {
	counts := map[drill.Outcome]int{}
	for _, r := range results {
		counts[r.Outcome]++
	}
	var parts []string
	for _, outcome := range []drill.Outcome{drill.Pass, drill.Fail, drill.Undetermined, drill.Skipped} {
		if counts[outcome] > 0 {
			parts = append(parts, fmt.Sprint(counts[outcome], " ", outcome))
		}
	}
	return strings.Join(parts, ", ")
}

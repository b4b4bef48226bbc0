package ui

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"

	tea "charm.land/bubbletea/v2"

	"hookloupe/capture/inspector"
	"hookloupe/replay/drill"
	"hookloupe/storage/event"
	"hookloupe/ui/diff"
	"hookloupe/ui/pretty"
)

// SideEffects is what must be said before the drills run.
const SideEffects = "the drills send each event many times, and forgeries too; whatever the handler does for them really happens"

// answerSide is the part of an answer that drills compare.
func answerSide(d *event.Delivery) diff.Side { return diff.Side{Status: d.Status, Body: d.Body} }

// SameBody compares two answers, apart from their ids, times and layout.
func SameBody(recorded, got *event.Delivery) bool {
	return len(diff.Compare(answerSide(recorded), answerSide(got), diff.Options{Stable: true}).Changes) == 0
}

// NewSeed picks a seed that is short enough to type again.
func NewSeed() uint64 { return 1 + rand.Uint64N(99_999) }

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
	for _, line := range Evidence(r, max(width-margin, 0)) {
		lines = append(lines, pretty.Space(margin).Join(line))
	}
	if r.Fix != "" {
		lines = append(lines, wrap(pretty.Space(margin).Add(pretty.Accent, "Fix: ").Add(pretty.Plain, r.Fix).Addf(pretty.Dim, " (seed %d)", seed), margin)...)
	}
	return lines
}

// maxEvidence is how many lines of a failure's diff are shown.
const maxEvidence = 30

// Evidence is the diff between what a drill wanted and what it got.
func Evidence(r *drill.Result, width int) []pretty.Line {
	if r.Want == nil {
		return nil
	}
	lines := diff.Compare(answerSide(r.Want), answerSide(r.Got), diff.Options{}).Lines(width)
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

// promptCheck asks for the two commands, then for a yes.
func (m *model) promptCheck() tea.Cmd {
	ids := m.chosen()
	confirm := func(m *model, reset string) (tea.Cmd, error) {
		m.drills.Reset = reset
		m.question = &question{
			text: "The drills have real side effects in your handler. Run them with " + pretty.Count(len(ids), "event") + "?",
			yes:  func(m *model) tea.Cmd { return m.check(ids) },
		}
		return nil, nil
	}
	m.ask(&prompt{label: "state command", hint: "it prints the handler's state; without one, most drills stay undetermined",
		accepted: func(m *model, state string) (tea.Cmd, error) {
			if m.drills.State = state; state == "" {
				return confirm(m, "")
			}
			m.ask(&prompt{label: "reset command", hint: "it clears that state between drills", accepted: confirm}, m.drills.Reset)
			return nil, nil
		},
	}, m.drills.State)
	return nil
}

func (m *model) check(ids []event.ID) tea.Cmd {
	options, config := m.options, drill.Config{State: m.drills.State, Reset: m.drills.Reset, Seed: NewSeed(), SameBody: SameBody}
	return m.start("running the drills", len(drill.Names()), func(ctx context.Context, j *job) change {
		var err error
		if config.Senders, err = options.senders(ctx, ""); err != nil {
			return report(nil, err)
		}
		defer config.Senders.Close()
		for _, id := range ids {
			e, err := inspector.Event(ctx, options.Service, id)
			if err == nil && (len(ids) == 1 || drill.Suits(&e.Summary) && e.State != event.Refused) {
				err = config.Add(e)
			}
			if err != nil {
				return report(nil, err)
			}
		}
		var results []drill.Result
		if err := drill.Run(ctx, config, func(r drill.Result) { results = append(results, r); j.done.Add(1) }); err != nil {
			return report(nil, err)
		}
		return func(m *model) tea.Cmd {
			m.openViewer(&viewer{title: pretty.Text(pretty.Title, "Drills"), corner: pretty.Text(pretty.Bold, Tally(results)), lines: func(width int) (lines []pretty.Line) {
				for i := range results {
					lines = append(lines, Score(&results[i], config.Seed, width)...)
				}
				return lines
			}})
			return nil
		}
	})
}

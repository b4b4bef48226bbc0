package events

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"hookloupe/replay/drill"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/internal/report"
	"hookloupe/ui/pretty"
)

// promptCheck asks for the two commands, then for a yes.
func (m *Model) promptCheck() tea.Cmd {
	selection := m.selection()
	count := len(m.chosen())
	confirm := func(m *Model, reset string) (tea.Cmd, error) {
		m.drills.Reset = reset
		m.question = &question{
			text: "The drills have real side effects in your handler. Run them with " + pretty.Count(count, "event") + "?",
			yes:  func(m *Model) tea.Cmd { return m.check(selection) },
		}
		return nil, nil
	}
	m.ask(&prompt{label: "state command", hint: "it prints the handler's state; without one, most drills stay undetermined",
		accepted: func(m *Model, state string) (tea.Cmd, error) {
			m.drills.State = state
			if state == "" {
				return confirm(m, "")
			}
			m.ask(&prompt{label: "reset command", hint: "it clears that state between drills", accepted: confirm}, m.drills.Reset)
			return nil, nil
		},
	}, m.drills.State)
	return nil
}

func (m *Model) check(selection *ops.Selection) tea.Cmd {
	options := ops.CheckOptions{State: m.drills.State, Reset: m.drills.Reset, Seed: ops.NewSeed()}
	return m.start("running the drills", len(drill.Names()), func(ctx context.Context, j *job) change {
		check, err := selection.PrepareCheck(ctx, options)
		if err != nil {
			return showResult(nil, err)
		}
		defer check.Close()
		results, err := check.Run(ctx, func(*drill.Result) { j.done.Add(1) })
		if err != nil {
			return showResult(nil, err)
		}
		scorecard := func(width int) (lines []pretty.Line) {
			for i := range results {
				lines = append(lines, report.Score(&results[i], options.Seed, width)...)
			}
			return lines
		}
		return func(m *Model) tea.Cmd {
			v := newViewer(pretty.Text(pretty.Title, "Drills"), scorecard)
			v.corner = pretty.Text(pretty.Bold, report.Tally(results))
			m.openViewer(v)
			return nil
		}
	})
}

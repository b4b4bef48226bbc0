package events

import (
	"context"
	"errors"
	"slices"

	tea "charm.land/bubbletea/v2"

	"hookloupe/replay"
	"hookloupe/storage/event"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/internal/report"
	"hookloupe/ui/pretty"
)

// replayFresh sends the marked events as a new run, or else the open story, or else the current event.
func (m *Model) replayFresh() tea.Cmd {
	ids := m.chosen()
	if m.story != nil && len(m.marks) == 0 {
		ids = m.listed()
	}
	return m.sendFresh(ids, "")
}

// sendFresh replays the events with fresh ids, and then shows the responses and the new ids.
func (m *Model) sendFresh(ids []event.ID, target string) tea.Cmd {
	selection, view := m.selectIDs(ids), m.session().View()
	return m.start("replaying with fresh ids", len(ids), func(ctx context.Context, j *job) change {
		var warnings, mapping, responses []pretty.Line
		totals, err := selection.Replay(ctx, ops.ReplayOptions{
			Target: target, Fresh: &ops.FreshOptions{IDs: true},
			Warn: func(warning string) { warnings = append(warnings, pretty.Text(pretty.Warn, warning), nil) },
			Began: func(run ops.NewRun) error {
				mapping = append(report.NewRun(run, 1), nil)
				return nil
			},
			Sent: func(e *event.Summary, results []replay.Result) error {
				j.done.Add(1)
				for i := range results {
					responses = append(responses, pretty.Replayed(e, &results[i]))
				}
				return nil
			},
		})
		result := tally(totals.Events, totals.Failed, totals.Skipped)
		return func(m *Model) tea.Cmd {
			switch {
			case errors.Is(err, ops.ErrNoTarget) && totals.Events == 0:
				return m.askTarget(func(m *Model, target string) tea.Cmd { return m.sendFresh(ids, target) })
			case totals.Events > 0 && m.session().View() == view: // the user may have pressed * meanwhile
				m.openViewer(newRunViewer(slices.Concat(warnings, mapping, responses)))
			}
			return showResult(result, err)(m)
		}
	})
}

func newRunViewer(lines []pretty.Line) *viewer {
	v := newViewer(pretty.Text(pretty.Title, "New run"), func(width int) (rows []pretty.Line) {
		for _, line := range lines {
			rows = append(rows, line.Wrap(width, 2)...)
		}
		return rows
	})
	v.cannotMask = true
	return v
}

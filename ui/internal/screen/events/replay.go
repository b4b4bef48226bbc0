package events

import (
	"context"
	"errors"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"hookloupe/replay"
	"hookloupe/storage/event"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/pretty"
)

func (m *Model) replay(target string) tea.Cmd { return m.send(m.chosen(), target, nil) }

// send replays the events in order, to target or else to their configured ones.
// edit, if set, changes a copy of each first.
func (m *Model) send(ids []event.ID, target string, edit ops.Edit) tea.Cmd {
	selection := m.selectIDs(ids)
	doing := "replaying"
	if len(ids) == 1 {
		doing = fmt.Sprintf("replaying #%d", ids[0])
	}
	return m.start(doing, len(ids), func(ctx context.Context, j *job) change {
		var line pretty.Line
		totals, err := selection.Replay(ctx, ops.ReplayOptions{
			Target: target, Edit: edit,
			Sent: func(e *event.Summary, results []replay.Result) error {
				j.done.Add(1)
				firstFailure := slices.IndexFunc(results, func(r replay.Result) bool { return !r.OK() })
				line = pretty.Replayed(e, &results[max(firstFailure, 0)])
				return nil
			},
		})
		switch {
		case errors.Is(err, ops.ErrNoTarget) && len(ids) == 1:
			return func(m *Model) tea.Cmd {
				return m.askTarget(func(m *Model, target string) tea.Cmd { return m.send(ids, target, edit) })
			}
		case len(ids) > 1 || totals.Events == 0:
			line = tally(totals.Events, totals.Failed, totals.Skipped)
		}
		return showResult(line, err)
	})
}

func tally(sent, failed, skipped int) pretty.Line {
	line := pretty.Text(pretty.Plain, "replayed "+pretty.Count(sent, "event")+": ")
	if failed == 0 {
		line = line.Add(pretty.Good, "all accepted")
	} else {
		line = line.Addf(pretty.Bad, "%d not accepted", failed)
	}
	if skipped > 0 {
		line = line.Addf(pretty.Warn, "; %d refused on arrival, and not sent", skipped)
	}
	return line
}

func (m *Model) promptTarget() tea.Cmd {
	ids := m.chosen()
	return m.askTarget(func(m *Model, target string) tea.Cmd { return m.send(ids, target, nil) })
}

func (m *Model) askTarget(send func(m *Model, target string) tea.Cmd) tea.Cmd {
	m.ask(&prompt{
		label: "replay to", hint: "a port, localhost:3000/hooks, a URL, or exec:COMMAND",
		accepted: func(m *Model, target string) (tea.Cmd, error) {
			if err := ops.CheckTarget(target); err != nil {
				return nil, err
			}
			m.lastTarget = target
			return send(m, target), nil
		},
	}, m.lastTarget)
	return nil
}

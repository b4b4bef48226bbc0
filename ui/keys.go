package ui

import (
	tea "charm.land/bubbletea/v2"

	"hookloupe/capture/inspector"
	"hookloupe/replay"
	"hookloupe/ui/pretty"
)

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	move := func(by int) {
		if m.inDetail {
			m.detail.pager.move(by)
		} else {
			m.list.move(by, m.status.Last)
		}
	}
	switch key.String() {
	case "q", "ctrl+c":
		return tea.Quit
	case "j", "down":
		move(1)
	case "k", "up":
		move(-1)
	case "g":
		m.list.goTo(1, m.status.Last)
	case "G":
		m.list.follow()
	case "enter":
		m.inDetail = true
	case "esc":
		m.inDetail = false
	case "r":
		return m.replay()
	}
	return nil
}

func (m *model) footer() pretty.Line {
	return pretty.Text(pretty.Dim, " j/k move   enter open   esc back   r replay   q quit").Cut(m.width)
}

func (m *model) replay() tea.Cmd {
	row := m.list.current()
	if row == nil {
		return nil
	}
	ctx, options, id := m.ctx, m.options, row.ID
	return func() tea.Msg {
		routes, err := options.Routes(ctx)
		if err != nil {
			return report(nil, err)
		}
		senders, err := replay.NewSenders(routes)
		if err != nil {
			return report(nil, err)
		}
		defer senders.Close()
		e, err := inspector.Event(ctx, options.Service, id)
		if err != nil {
			return report(nil, err)
		}
		results, err := inspector.Replay(ctx, options.Service, senders, replay.Job{Event: e})
		if err != nil {
			return report(nil, err)
		}
		return report(pretty.Replayed(&e.Summary, &results[0]), nil)
	}
}

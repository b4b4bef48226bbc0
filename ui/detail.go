package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"hookloupe/capture/inspector"
	"hookloupe/storage/event"
	"hookloupe/ui/pretty"
)

// detailPane shows the event under the list's cursor.
type detailPane struct {
	event   *event.Event
	pager   pager
	loading bool
}

type pager struct {
	lines              []pretty.Line
	top, width, height int
}

func (p *pager) resize(width, height int) { p.width, p.height = width, height }

func (p *pager) move(by int) { p.top = max(min(p.top+by, len(p.lines)-p.height), 0) }

func (m *model) loadDetail() tea.Cmd {
	d, row := &m.detail, m.list.current()
	if row == nil || d.loading || d.event != nil && d.event.ID == row.ID && d.event.Attempts >= row.Attempts {
		return nil
	}
	d.loading = true
	ctx, options, summary := m.ctx, m.options, *row
	return func() tea.Msg {
		e, err := inspector.Event(ctx, options.Service, summary.ID)
		if err != nil {
			e = &event.Event{Summary: summary}
		}
		shown := *e
		if !options.Reveal {
			shown = e.Masked()
		}
		gap := []pretty.Line{nil}
		lines := slices.Concat(pretty.Facts(&shown), gap, pretty.Headers(shown.Headers), gap, pretty.Body(shown.Body), pretty.Deliveries(&shown))
		return change(func(m *model) tea.Cmd {
			m.detail.loading, m.detail.event, m.detail.pager.lines, m.detail.pager.top = false, e, lines, 0
			return nil
		})
	}
}

func (m *model) detailFrame(int) frame {
	d := &m.detail
	f := frame{focused: m.inDetail}
	if d.event != nil {
		f.title = pretty.Textf(pretty.Title, "#%d", d.event.ID)
		for _, line := range d.pager.lines[d.pager.top:min(d.pager.top+d.pager.height, len(d.pager.lines))] {
			f.content = append(f.content, pretty.Space(1).Join(line))
		}
	}
	return f
}

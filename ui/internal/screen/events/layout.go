package events

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"hookloupe/ui/internal/widget"
	"hookloupe/ui/pretty"
)

const (
	// From this width on the list and the detail are shown side by side.
	twoPaneWidth = 100
	// Beside each other, neither pane is narrower than this.
	minListWidth, minDetailWidth = 52, 44
	// fixedRows is the rows outside a pane's content: the status line, two
	// borders, the message line and the keys.
	fixedRows = 5
)

// paneWidths gives the outer widths of the list and the detail; 0 is hidden. Side by
// side, the list takes what it needs, and gives way while the detail has the focus.
func (m *Model) paneWidths() (list, detail int) {
	switch {
	case m.list.timeline != nil && !m.inDetail:
		return m.width, 0
	case m.width >= twoPaneWidth && len(m.list.rows) > 0:
		most := min(m.width*3/5, m.width-minDetailWidth)
		if m.inDetail {
			most = m.width * 2 / 5
		}
		list = max(min(m.list.needs, most), minListWidth)
		return list, m.width - list
	case m.inDetail:
		return 0, m.width
	default:
		return m.width, 0
	}
}

func (m *Model) paneHeight() int { return max(m.height-fixedRows, 1) }

// arrange sets the panes' sizes.
func (m *Model) arrange() {
	m.inDetail = m.inDetail && len(m.list.rows) > 0
	m.list.resize(m.paneHeight(), widget.NoteHeight(m.listNote()))
	if m.width >= twoPaneWidth {
		_, needed := m.table(m.now()).share(m.width)
		m.list.needs = max(m.list.needs, needed+2)
	}
	_, detail := m.paneWidths()
	if detail == 0 {
		detail = m.width
	}
	m.resizeDetail(detail-4, m.paneHeight()-widget.NoteHeight(m.detailNote()))
	if m.viewer != nil {
		m.viewer.text.Resize(m.width-4, m.paneHeight())
	}
}

// View implements tea.Model.
func (m *Model) View() tea.View { return widget.FullScreen(m.theme, m.lines()) }

func (m *Model) lines() []pretty.Line {
	if m.width < widget.MinWidth || m.height < widget.MinHeight {
		return widget.TooSmall(m.width)
	}
	now := m.now()
	lines := append([]pretty.Line{m.statusLine()}, m.panes(now)...)
	switch {
	case m.question != nil:
		return append(
			lines, pretty.Text(pretty.Warn, " "+m.question.text).Cut(m.width),
			widget.Hint("y", "yes").Join(widget.Hint("any other key", "no")).Cut(m.width),
		)
	case m.prompt != nil:
		return append(lines, m.prompt.input.Message().Cut(m.width), m.prompt.input.Line(m.width))
	default:
		return append(lines, m.messageLine(now).Cut(m.width), m.footer())
	}
}

func (m *Model) panes(now time.Time) []pretty.Line {
	if m.viewer != nil {
		return m.viewer.frame(now).Draw(m.width, m.paneHeight())
	}
	listWidth, detailWidth := m.paneWidths()
	lines := make([]pretty.Line, m.paneHeight()+2)
	if listWidth > 0 {
		copy(lines, m.listFrame(listWidth-2, now).Draw(listWidth, m.paneHeight()))
	}
	if detailWidth > 0 {
		for i, line := range m.detailFrame(detailWidth).Draw(detailWidth, m.paneHeight()) {
			lines[i] = lines[i].Join(line)
		}
	}
	return lines
}

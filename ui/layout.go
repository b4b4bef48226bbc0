package ui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"hookloupe/ui/pretty"
)

const (
	// From this width on the list and the detail stand side by side.
	twoPanes = 100
	// Below this there is no room to work in.
	minWidth, minHeight = 24, 7
	// chrome is the rows outside a pane's content: the status line, two
	// borders, the message line and the keys.
	chrome = 5
)

// paneWidths gives the outer widths of the list and the detail; 0 is hidden.
func (m *model) paneWidths() (list, detail int) {
	switch {
	case m.width >= twoPanes && len(m.list.rows) > 0:
		list = min(max(m.width*45/100, 52), 76)
		return list, m.width - list
	case m.inDetail:
		return 0, m.width
	default:
		return m.width, 0
	}
}

func (m *model) paneHeight() int { return max(m.height-chrome, 1) }

// arrange tells the panes their sizes.
func (m *model) arrange() {
	m.inDetail = m.inDetail && len(m.list.rows) > 0
	m.list.resize(m.paneHeight())
	_, detail := m.paneWidths()
	if detail == 0 {
		detail = m.width
	}
	m.detail.pager.resize(detail-4, m.paneHeight())
	if m.viewer != nil {
		m.viewer.resize(m.width-4, m.paneHeight())
	}
}

func (m *model) View() tea.View { return screen(m.theme, m.lines()) }

func screen(theme *pretty.Theme, lines []pretty.Line) tea.View {
	view := tea.NewView(theme.Render(lines...))
	view.AltScreen, view.MouseMode = true, tea.MouseModeCellMotion
	return view
}

func (m *model) lines() []pretty.Line {
	if m.width < minWidth || m.height < minHeight {
		return []pretty.Line{pretty.Text(pretty.Warn, "too small; q quits").Cut(m.width)}
	}
	now := time.Now()
	lines := append([]pretty.Line{m.statusLine()}, m.panes(now)...)
	switch {
	case m.question != nil:
		return append(lines, pretty.Text(pretty.Warn, " "+m.question.text).Cut(m.width), hint("y", "yes").Join(hint("any other key", "no")).Cut(m.width))
	case m.prompt != nil:
		return append(lines, m.prompt.message().Cut(m.width), m.prompt.line(m.width))
	default:
		return append(lines, m.messageLine(now).Cut(m.width), m.footer())
	}
}

func (m *model) panes(now time.Time) []pretty.Line {
	if m.viewer != nil {
		return m.viewer.frame().draw(m.width, m.paneHeight())
	}
	listWidth, detailWidth := m.paneWidths()
	lines := make([]pretty.Line, m.paneHeight()+2)
	if listWidth > 0 {
		copy(lines, m.listFrame(listWidth-2, now).draw(listWidth, m.paneHeight()))
	}
	if detailWidth > 0 {
		for i, line := range m.detailFrame(detailWidth).draw(detailWidth, m.paneHeight()) {
			lines[i] = lines[i].Join(line)
		}
	}
	return lines
}

// frame is a pane's border and content.
type frame struct {
	title, corner      pretty.Line // in the top border, left and right
	footnote, position pretty.Line // in the bottom border
	content            []pretty.Line
	focused            bool
}

func (f frame) draw(width, height int) []pretty.Line {
	role := pretty.Dim
	if f.focused {
		role = pretty.Accent
	}
	side := pretty.Text(role, "│")
	lines := []pretty.Line{border(role, "╭", f.title, f.corner, "╮", width)}
	for i := range height {
		var row pretty.Line
		if i < len(f.content) {
			row = f.content[i]
		}
		lines = append(lines, side.Join(row.Fit(width-2), side))
	}
	return append(lines, border(role, "╰", f.footnote, f.position, "╯", width))
}

func border(role pretty.Role, open string, left, right pretty.Line, end string, width int) pretty.Line {
	padded := func(label pretty.Line, room int) pretty.Line {
		if len(label) == 0 || room < 4 {
			return nil
		}
		return pretty.Space(1).Join(label.Cut(room-2), pretty.Space(1))
	}
	right = padded(right, (width-2)/2)
	left = padded(left, width-2-right.Width())
	return pretty.Text(role, open).Join(left, pretty.Repeat(role, "─", width-2-left.Width()-right.Width()), right).Add(role, end)
}

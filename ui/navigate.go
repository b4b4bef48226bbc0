package ui

import (
	tea "charm.land/bubbletea/v2"

	"hookloupe/storage/event"
	"hookloupe/ui/pretty"
)

// pager returns the one that has the keys, or nil for the list.
func (m *model) pager() *pager {
	switch {
	case m.viewer != nil:
		return &m.viewer.pager
	case m.inDetail:
		return &m.detail.pager
	default:
		return nil
	}
}

func (m *model) move(by int) tea.Cmd {
	if p := m.pager(); p != nil {
		p.move(by)
	} else {
		m.list.move(by, m.status.Last)
	}
	return nil
}

func (m *model) turnPage(by int) tea.Cmd {
	rows := by * max(m.paneHeight()-1, 1)
	if p := m.pager(); p != nil {
		p.scroll(rows)
		return nil
	}
	return m.move(rows)
}

func (m *model) toStart() tea.Cmd {
	if p := m.pager(); p != nil {
		p.goTo(0)
	} else if m.list.current() != nil {
		m.list.goTo(1, m.status.Last)
	}
	return nil
}

func (m *model) toEnd() tea.Cmd {
	if p := m.pager(); p != nil {
		p.end()
	} else {
		m.list.follow()
	}
	return nil
}

func (m *model) toOriginal() tea.Cmd {
	m.search = nil // which could hide it
	m.list.goTo(m.list.current().DuplicateOf, m.status.Last)
	return nil
}

func (m *model) switchPane() tea.Cmd {
	m.focusDetail(!m.inDetail)
	return nil
}

// focusDetail moves the keys. An open event stays put while new ones arrive.
func (m *model) focusDetail(detail bool) {
	if m.inDetail = detail; detail {
		m.list.leave(m.status.Last)
	}
}

// back undoes the innermost thing that is going on.
func (m *model) back() tea.Cmd {
	switch p := m.pager(); {
	case p != nil && p.search != "":
		p.search = ""
	case m.viewer != nil:
		m.closeViewer()
	case m.inDetail:
		m.inDetail = false
	case len(m.jobs) > 0:
		m.jobs[len(m.jobs)-1].cancel()
	case m.search != nil && m.search.scanning():
		m.search.stopped = true
	case len(m.marks) > 0:
		clear(m.marks)
	case m.search != nil:
		m.search, m.list.stale = nil, true
	}
	return nil
}

func (m *model) togglePrivate() tea.Cmd {
	m.private, m.list.stale = !m.private, true
	m.detail.pager.doc, m.detail.showing = nil, subject{} // nothing unmasked stays up while the masked form loads
	if m.private {
		m.sayf(pretty.Plain, "masking credentials and personal data; * shows them again")
	} else {
		m.sayf(pretty.Plain, "no longer masking personal data")
	}
	if m.polling.pane != nil {
		m.polling.pane.setPrivate(m.private)
	}
	if m.viewer != nil && m.viewer.comparison != nil {
		m.viewer.pager.doc = nil
		return m.showComparison(*m.viewer.comparison)
	}
	return nil
}

func (m *model) quit() tea.Cmd { return tea.Quit }

func (m *model) click(at tea.Mouse) {
	list, detail := m.paneWidths()
	row := at.Y - 2 // below the status line and a border
	if m.viewer != nil || len(m.list.rows) == 0 || row < -1 || row >= m.paneHeight() {
		return
	}
	m.focusDetail(at.X >= list)
	switch {
	case !m.inDetail && row >= 0 && m.list.top+row < len(m.list.rows):
		m.list.leave(m.status.Last)
		m.list.move(m.list.top+row-m.list.cursor, m.status.Last)
	case m.inDetail && row < 0:
		_, ends := m.tabTitle(detail)
		for i := len(ends) - 1; i >= 0 && at.X-list < ends[i]; i-- {
			m.detail.tab = tab(i)
		}
	case m.inDetail && !m.detail.pager.plain && m.detail.pager.top+row == m.detail.pager.cursor:
		m.fold()
	case m.inDetail && !m.detail.pager.plain:
		m.detail.pager.goTo(m.detail.pager.top + row)
	}
}

// wheel scrolls the pane under the pointer.
func (m *model) wheel(at tea.Mouse) {
	by := map[tea.MouseButton]int{tea.MouseWheelUp: -1, tea.MouseWheelDown: 1}[at.Button]
	switch list, _ := m.paneWidths(); {
	case by == 0:
	case m.viewer != nil:
		m.viewer.pager.scroll(3 * by)
	case at.X >= list:
		m.detail.pager.scroll(3 * by)
	default:
		m.list.move(by, m.status.Last)
	}
}

// The reasons why a key cannot work now.

func reason(blocked bool, text string) string {
	if blocked {
		return text
	}
	return ""
}

func noEvent(m *model) string { return reason(m.list.current() == nil, "there is no event to work on") }

func noRepeat(m *model) string {
	return reason(m.list.current() == nil || m.list.current().DuplicateOf == 0, "this event is not a repeat")
}

func noFind(m *model) string { return reason(m.pager().search == "", "/ starts a search") }

func noFolds(m *model) string {
	return reason(m.detail.tab != bodyTab || m.detail.view != pretty.Formatted, "only a formatted body folds")
}

func noMatches(m *model) string {
	if m.search != nil && m.search.scanning() {
		return "the search is still running; esc stops it"
	}
	return reason(m.search == nil || m.search.len() == 0, "a marks what a filter found; / starts one")
}

func notListening(m *model) string { return reason(!m.status.Listening, "nothing is listening") }

func nothingQueued(m *model) string { return reason(len(m.status.Queued) == 0, "nothing is queued") }

func nothingFailed(m *model) string {
	return reason(m.status.Counts[event.Failed] == 0, "no event has failed")
}

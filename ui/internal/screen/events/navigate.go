package events

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"hookloupe/storage/event"
	"hookloupe/ui/internal/widget"
	"hookloupe/ui/pretty"
)

// pager returns the pager that has the focus, or nil for the list.
func (m *Model) pager() *widget.Pager {
	switch {
	case m.viewer != nil:
		return &m.viewer.text.Pager
	case m.inDetail:
		return &m.detail.pager
	default:
		return nil
	}
}

func (m *Model) move(by int) tea.Cmd {
	if p := m.pager(); p != nil {
		p.Move(by)
	} else {
		m.list.move(by, m.status.Last)
	}
	return nil
}

func (m *Model) scrollPage(by int) tea.Cmd {
	rows := by * max(m.paneHeight()-1, 1)
	if p := m.pager(); p != nil {
		p.Scroll(rows)
		return nil
	}
	return m.move(rows)
}

func (m *Model) toStart() tea.Cmd {
	if p := m.pager(); p != nil {
		m.detail.seeking.stop()
		p.GoTo(0)
	} else if m.story != nil {
		m.list.move(-len(m.list.rows), m.status.Last)
	} else if m.list.current() != nil {
		m.list.goTo(1, m.status.Last)
	}
	return nil
}

func (m *Model) toEnd() tea.Cmd {
	end := func(p *widget.Pager) bool { p.End(); return true }
	if p := m.pager(); p == nil {
		m.list.follow()
	} else if !m.seekLater(p, seek{doing: "going to the end", move: end}) {
		end(p)
	}
	return nil
}

func (m *Model) toOriginal() tea.Cmd {
	original := m.list.current().DuplicateOf
	if m.story != nil && !slices.Contains(m.listed(), original) {
		m.closeStory()
	}
	m.search = nil // which could hide it
	m.list.goTo(original, m.status.Last)
	return nil
}

// open focuses the detail. For an event that went wrong it turns to the tab that says why,
// unless the user is looking at a tab of their own choice.
func (m *Model) open() tea.Cmd {
	d := &m.detail
	if _, width := m.paneWidths(); m.currentCause() != nil && (width == 0 || d.tab == bodyTab) {
		d.tab, d.returnTo = m.tabForCause(), new(d.tab)
	}
	m.focusDetail(true)
	return nil
}

func (m *Model) switchPane() tea.Cmd {
	m.focusDetail(!m.inDetail)
	return nil
}

// focusDetail moves the focus. An open event stays open while new ones arrive.
func (m *Model) focusDetail(detail bool) {
	m.inDetail = detail
	if detail {
		m.list.stopFollowing(m.status.Last)
	} else if m.detail.returnTo != nil {
		m.detail.choose(*m.detail.returnTo)
	}
}

// back closes or stops the innermost search, viewer, job, marking, filter or story.
func (m *Model) back() tea.Cmd {
	switch p := m.pager(); {
	case p != nil && p.Search != "":
		p.Search = ""
		m.detail.seeking.stop()
	case m.viewer != nil:
		m.closeViewer()
	case m.inDetail:
		m.focusDetail(false)
	case len(m.jobs) > 0:
		m.jobs[len(m.jobs)-1].cancel()
	case m.search != nil && m.search.scanning():
		m.search.stopped = true
	case len(m.marks) > 0:
		clear(m.marks)
	case m.search != nil:
		m.search = nil
		m.list.reload()
	case m.story != nil && m.story.filter != "":
		_ = m.setFilter("") // an empty filter is valid
	case m.story != nil:
		m.closeStory()
	}
	return nil
}

func (m *Model) togglePrivate() tea.Cmd {
	m.private = !m.private
	m.list.reload()
	// Nothing unmasked may stay on the screen while the masked form loads.
	m.list.causes = nil
	m.list.hideChanges()
	m.detail.pager.Doc = nil
	m.detail.showing = detailContent{}
	if m.private {
		m.sayf(pretty.Plain, "masking credentials and personal data; * shows them again")
	} else {
		m.sayf(pretty.Plain, "no longer masking personal data")
	}
	if m.polling.pane != nil {
		m.polling.pane.SetPrivate(m.private)
	}
	if m.private && m.viewer != nil && m.viewer.cannotMask {
		m.closeViewer()
	}
	if m.viewer != nil && m.viewer.comparison != nil {
		m.viewer.text.Doc = nil
		return m.recompare(m.viewer.comparison.attempt)
	}
	return nil
}

func (m *Model) quit() tea.Cmd { return tea.Quit }

func (m *Model) click(at tea.Mouse) {
	list, detail := m.paneWidths()
	row := at.Y - 2 // below the status line and a border
	if m.viewer != nil || len(m.list.rows) == 0 || row < -1 || row >= m.paneHeight() {
		return
	}
	if row >= 0 && at.X >= list {
		if row -= widget.NoteHeight(m.detailNote()); row < 0 {
			m.open()
			return
		}
	}
	m.focusDetail(at.X >= list)
	switch {
	case !m.inDetail && row >= 0 && row < m.list.height-m.list.covered && m.list.top+row < len(m.list.rows):
		m.list.stopFollowing(m.status.Last)
		m.list.move(m.list.top+row-m.list.cursor, m.status.Last)
	case m.inDetail && row < 0:
		_, ends := m.tabTitle(detail)
		for i := len(ends) - 1; i >= 0 && at.X-list < ends[i]; i-- {
			m.detail.choose(tab(i))
		}
	case m.inDetail && !m.detail.pager.Plain && m.detail.pager.Top+row == m.detail.pager.Cursor:
		m.fold()
	case m.inDetail && !m.detail.pager.Plain:
		m.detail.pager.GoTo(m.detail.pager.Top + row)
	}
}

// wheel scrolls the pane under the pointer.
func (m *Model) wheel(at tea.Mouse) {
	by := widget.WheelDirection(at.Button)
	switch list, _ := m.paneWidths(); {
	case by == 0:
	case m.viewer != nil:
		m.viewer.text.Scroll(3 * by)
	case at.X >= list:
		m.detail.pager.Scroll(3 * by)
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

func noEvent(m *Model) string { return reason(m.list.current() == nil, "there is no event to work on") }

func notDuplicate(m *Model) string {
	return reason(m.list.current() == nil || m.list.current().DuplicateOf == 0, "this event is not a duplicate")
}

func noFind(m *Model) string { return reason(m.pager().Search == "", "/ starts a search") }

func noFolds(m *Model) string {
	return reason(m.detail.tab != bodyTab || m.detail.view != pretty.Formatted, "only a formatted body folds")
}

func noMatches(m *Model) string {
	if m.search != nil && m.search.scanning() {
		return "the search is still running; esc stops it"
	}
	return reason(m.story == nil && (m.search == nil || m.search.len() == 0), "a marks what a filter found; / starts one")
}

func notListening(m *Model) string { return reason(!m.status.Listening, "nothing is listening") }

func nothingQueued(m *Model) string { return reason(len(m.status.Queued) == 0, "nothing is queued") }

func nothingToRetry(m *Model) string {
	backingOff := slices.ContainsFunc(m.list.rows, func(s event.Summary) bool { return s.NextRetry().After(m.now()) })
	return reason(m.status.Counts[event.Failed] == 0 && !backingOff, "no event has failed")
}

func nothingStranded(m *Model) string {
	return reason(m.stranded() == nil, "no backlog waits for a target that is gone or down")
}

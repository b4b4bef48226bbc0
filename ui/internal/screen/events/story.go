package events

import (
	"cmp"
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"hookloupe/storage/event"
	"hookloupe/storage/story"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/internal/report"
	"hookloupe/ui/internal/widget"
	"hookloupe/ui/pretty"
)

// storyView is the story that the list shows in place of all events.
type storyView struct {
	root   story.Root
	filter string

	// The list that esc returns to.
	search    *search
	marks     map[event.ID]bool
	cursor    event.ID
	following bool
	seen      event.ID
}

func noStory(m *Model) string {
	return cmp.Or(noEvent(m), reason(m.story != nil, "this is its story; esc goes back"),
		reason(m.list.current() != nil && m.list.current().Subject.Name == "", "this event has no subject, so it is in no story"))
}

func (m *Model) openStory() tea.Cmd {
	id, session := m.list.current().ID, m.session()
	return m.startOpening("finding the story", func(ctx context.Context, _ *job) change {
		root, err := session.StoryRoot(ctx, id)
		if err != nil {
			return showResult(nil, err)
		}
		return func(m *Model) tea.Cmd {
			if m.story == nil {
				m.story = &storyView{root: root, search: m.search, marks: m.marks, cursor: id, following: m.list.following, seen: m.list.seen}
				// Marks outside the story would be replayed or deleted unseen.
				m.search, m.marks = nil, map[event.ID]bool{}
				m.focusDetail(false)
				m.list.goTo(id, m.status.Last)
			}
			return nil
		}
	})
}

func (m *Model) closeStory() {
	s := m.story
	m.list.fetching.stop()
	m.story, m.search, m.marks = nil, s.search, s.marks
	if m.search != nil { // events may have been deleted meanwhile
		m.search.again = m.newSearch(m.search.text, m.search.volatile)
	}
	m.list.goTo(s.cursor, m.status.Last)
	m.list.seen = s.seen
	if s.following {
		m.list.follow()
	}
}

// fetch returns the function that reads the story as it is now. shown is the timeline on the screen, or nil.
func (s *storyView) fetch(ctx context.Context, session *ops.Session, shown *ops.Timeline) func() (window, error) {
	root, filter := s.root, s.filter
	return func() (window, error) {
		selection, err := session.SelectStory(ctx, root, filter)
		if err != nil {
			return window{}, err
		}
		timeline, err := selection.Timeline(ctx)
		if err != nil {
			return window{}, err
		}
		w := window{rows: timeline.Rows(), timeline: timeline, atStart: true, atEnd: true}
		return w, selection.ReadChanges(ctx, timeline, shown)
	}
}

// hideChanges removes the values of an open story from the screen, until it is read again.
func (l *listPane) hideChanges() {
	if l.timeline != nil {
		l.timeline = l.timeline.WithoutChanges()
	}
}

func (m *Model) storyFrame(width int, now time.Time) widget.Frame {
	l := &m.list
	f := widget.Frame{Focused: !m.inDetail, Title: report.StoryTitle(l.timeline), Footnote: m.listFootnote(), Position: report.StoryRefused(l.timeline)}
	if filter := m.filterText(); filter != "" {
		f.Title = f.Title.Add(pretty.Warn, "  /"+filter)
	}
	if !m.inDetail {
		f.Corner = report.StoryTotals(l.timeline, width/2-2)
	}
	if len(l.rows) == 0 {
		f.Content = widget.Centered([]pretty.Line{
			pretty.Text(pretty.Bold, "No events of this story to show."), nil, pretty.Text(pretty.Dim, "esc goes back."),
		}, width, l.height)
		return f
	}
	table := report.NewStory(l.timeline, width-gutterWidth-1, now)
	var rows []pretty.Line
	for i := l.top; i < min(l.top+l.height, len(l.rows)); i++ {
		var summary pretty.Line
		if c := m.causeOf(&l.rows[i]); c != nil {
			summary = pretty.Text(c.role, c.Summary)
		}
		rows = append(rows, table.Row(i, summary))
	}
	m.fillList(&f, rows, width)
	return f
}

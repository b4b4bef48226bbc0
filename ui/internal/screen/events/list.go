package events

import (
	"cmp"
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"hookloupe/storage/event"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/pretty"
)

// listPane holds a window of rows around the cursor, never the whole list.
type listPane struct {
	rows        []event.Summary // oldest first
	cursor, top int             // positions in rows
	causes      map[event.ID]*cause
	timeline    *ops.Timeline // as in window
	// height is the pane's, of which the current row's cause covers the last rows.
	height, covered int
	// needs is the outer width that the widest rows so far needed. It only grows, so that
	// the panes stay put while the list scrolls.
	needs int
	// atStart and atEnd say that nothing lies beyond the window on that side.
	atStart, atEnd bool

	// following keeps the cursor on the newest event; seen is the newest when
	// the user moved away.
	following bool
	seen      event.ID
	// jump, if set, is the id that the next window should put the cursor on.
	jump event.ID

	loaded, loading, stale bool
	fetching               latest
	// moves counts the moves to rows that may not be loaded, and shown is its
	// value when the present window was asked for.
	moves, shown int
}

// behind reports whether the cursor is not yet where the user has sent it.
func (l *listPane) behind() bool { return !l.loaded || l.shown != l.moves }

// reload asks for a window that the next key has to wait for.
func (l *listPane) reload() {
	l.moves++
	l.stale = true
}

func (l *listPane) current() *event.Summary {
	if len(l.rows) == 0 {
		return nil
	}
	return &l.rows[l.cursor]
}

// margin is how many rows are kept on each side of the cursor.
func (l *listPane) margin() int { return 3*l.height + 20 }

func (l *listPane) resize(height, covered int) {
	l.stale = l.stale || height > l.height
	if height != l.height {
		l.top = min(l.top, len(l.rows)-height)
	}
	l.height, l.covered = height, covered
	// The rows do not move back when a cause closes, or they would jump at every step.
	l.top = max(min(l.top, l.cursor), l.cursor-(height-covered)+1, 0)
}

func (l *listPane) move(by int, newest event.ID) {
	if len(l.rows) == 0 || l.following && by > 0 {
		return
	}
	l.stopFollowing(newest)
	l.cursor = min(max(l.cursor+by, 0), len(l.rows)-1)
	nearStart := l.cursor < 2*l.height
	nearEnd := len(l.rows)-l.cursor < 2*l.height
	l.stale = l.stale || nearStart && !l.atStart || nearEnd && !l.atEnd
	if l.cursor < l.height && !l.atStart || len(l.rows)-l.cursor <= l.height && !l.atEnd {
		l.reload() // one more page would pass the window's edge
	}
}

// stopFollowing keeps the cursor where it is when new events arrive.
func (l *listPane) stopFollowing(newest event.ID) {
	if l.following {
		l.following = false
		l.seen = newest
	}
}

func (l *listPane) goTo(id, newest event.ID) {
	l.stopFollowing(newest)
	l.jump = id
	l.reload()
}

func (l *listPane) follow() {
	l.following = true
	l.jump = 0
	l.reload()
	l.cursor = max(len(l.rows)-1, 0)
}

// anchor is the id that the window should lie around; 0 for the newest.
func (l *listPane) anchor() event.ID {
	if l.following || len(l.rows) == 0 {
		return l.jump
	}
	return cmp.Or(l.jump, l.current().ID)
}

// window is the rows around an anchor.
type window struct {
	anchor         event.ID
	rows           []event.Summary
	causes         map[event.ID]*cause
	atStart, atEnd bool
	// timeline is set if the rows are a whole story, in the provider's order.
	timeline *ops.Timeline
}

// setWindow replaces the rows, and keeps the cursor's row where it is on the screen.
func (l *listPane) setWindow(w window) {
	anchor := l.anchor()
	fromTop := l.cursor - l.top
	blank := 0 // rows below the last, which a cause has left
	if l.top > 0 {
		blank = max(l.top+l.height-len(l.rows), 0)
	}
	if anchor != w.anchor && w.timeline == nil { // the user moved meanwhile
		l.stale = true
		if anchor == 0 || len(w.rows) == 0 || anchor < w.rows[0].ID || anchor > w.rows[len(w.rows)-1].ID {
			return
		}
	}
	cursor := l.cursor
	l.rows = w.rows
	l.timeline = w.timeline
	l.causes = w.causes
	l.atStart = w.atStart
	l.atEnd = w.atEnd
	l.jump = 0
	l.loaded = true
	l.cursor = len(l.rows) - 1
	if anchor != 0 && w.timeline != nil {
		if at := slices.IndexFunc(l.rows, func(s event.Summary) bool { return s.ID == anchor }); at >= 0 {
			cursor = at
		}
		l.cursor = min(cursor, l.cursor)
	} else if anchor != 0 {
		at, _ := slices.BinarySearchFunc(l.rows, anchor, func(s event.Summary, id event.ID) int { return cmp.Compare(s.ID, id) })
		l.cursor = min(at, l.cursor)
	}
	l.cursor = max(l.cursor, 0)
	l.top = min(l.cursor-fromTop, len(l.rows)-l.height+blank)
	if l.following {
		l.top = l.cursor - l.height + 1
	}
}

// loadRows fetches a new window when the old one is stale, one at a time.
func (m *Model) loadRows() tea.Cmd {
	l := &m.list
	if l.loading || l.loaded && !l.stale {
		return nil
	}
	l.loading = true
	l.stale = false
	ctx := l.fetching.next(m.ctx)
	session := m.session()
	anchor := l.anchor()
	margin := l.margin()
	moves := l.moves
	fetch := func() (window, error) { return fetchWindow(ctx, session, anchor, margin) }
	story := m.story
	if story != nil {
		fetch = story.fetch(ctx, session, l.timeline)
	}
	if s := m.search; s != nil {
		at := s.len()
		if anchor != 0 {
			at = s.upTo(anchor)
		}
		from := max(at-margin, 0)
		to := min(at+margin, s.len())
		w := window{anchor: anchor, atStart: from == 0, atEnd: to == s.len()}
		ids := s.ids(from, to)
		if len(ids) == 0 && s.scanning() && s.at == s.last && time.Since(s.started) < maxJobWait/2 {
			l.loading, l.stale = false, true // keep the old rows until the first page is in, or typing would flicker
			return nil
		}
		fetch = func() (_ window, err error) {
			w.rows, err = session.Rows(ctx, ids)
			return w, err
		}
	}
	return func() tea.Msg {
		w, err := fetch()
		var causesErr error
		if err == nil {
			w.causes, causesErr = readCauses(ctx, session, w.rows)
		}
		return change(func(m *Model) tea.Cmd {
			m.list.loading = false
			if session.View() != m.session().View() || story != m.story || ctx.Err() != nil { // the user pressed * or esc, or typed a filter
				return nil
			}
			m.list.shown = moves
			if causesErr != nil {
				m.sayf(pretty.Bad, "%v", causesErr)
			}
			if err != nil {
				m.list.loaded = true
				m.sayf(pretty.Bad, "%v", err)
				return nil
			}
			m.list.setWindow(w)
			return nil
		})
	}
}

func fetchWindow(ctx context.Context, session *ops.Session, anchor event.ID, margin int) (window, error) {
	before, after, err := session.RowsAround(ctx, anchor, margin)
	return window{anchor: anchor, rows: append(before, after...), atStart: len(before) < margin, atEnd: len(after) < margin}, err
}

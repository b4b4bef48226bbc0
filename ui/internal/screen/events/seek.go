package events

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"hookloupe/ui/internal/widget"
	"hookloupe/ui/pretty"
)

// seek is a move in a large body. It may have to read all of that, so it is made as a job,
// on a copy of the pager.
type seek struct {
	doing string
	from  widget.Pager
	// move reports whether it found its place. If not, missed is called, unless it is nil.
	move   func(*widget.Pager) bool
	missed func(*Model)
}

// farRows is how far into a large body the cursor can be for a resize to lay it out at once.
const farRows = 20_000

// seekLater reports whether p shows a large body, and if so leaves the move to startSeek.
func (m *Model) seekLater(p *widget.Pager, s seek) bool {
	if p != &m.detail.pager || !pretty.IsLarge(p.Doc) {
		return false
	}
	s.from = *p
	m.detail.seek = &s
	return true
}

// startSeek starts the move that was asked for last, and stops the one before it.
func (m *Model) startSeek() tea.Cmd {
	d := &m.detail
	s := d.seek
	if d.seek = nil; s == nil {
		return nil
	}
	wanted, shown, moved := d.seeking.next(m.ctx), d.pager.Doc, s.from
	ctx, cancel := context.WithCancel(wanted)
	var done func()
	moved.Doc, done = pretty.Detach(ctx, moved.Doc)
	return m.startOpening(s.doing, func(job context.Context, _ *job) change {
		defer cancel()
		defer context.AfterFunc(job, cancel)()
		found := s.move(&moved)
		done()
		return func(m *Model) tea.Cmd {
			switch {
			case wanted.Err() != nil || d.pager.Doc != shown:
			case found:
				moved.Search = d.pager.Search
				d.pager = moved
			case s.missed != nil:
				s.missed(m)
			}
			return nil
		}
	})
}

// resizeDetail sets the detail's size. Far into a large body, it shows the start until a
// seek has found the cursor's row again.
func (m *Model) resizeDetail(width, height int) {
	p := &m.detail.pager
	relayout := func(p *widget.Pager) bool { p.Resize(width, height); return true }
	if max(width, 1) != p.Width && p.Cursor > farRows && m.seekLater(p, seek{doing: "laying out", move: relayout}) {
		var done func()
		p.Doc, done = pretty.Detach(m.ctx, p.Doc) // the seek starts from the present layout
		done()
		p.GoTo(0)
	}
	relayout(p)
}

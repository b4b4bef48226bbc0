package events

import (
	"time"

	"github.com/dustin/go-humanize"

	"hookloupe/ui/internal/widget"
	"hookloupe/ui/pretty"
)

func (m *Model) listFrame(width int, now time.Time) widget.Frame {
	l := &m.list
	if l.timeline != nil {
		return m.storyFrame(width, now)
	}
	f := widget.Frame{Focused: !m.inDetail, Title: m.listTitle(), Footnote: m.listFootnote()}
	if len(l.rows) == 0 {
		if s := m.search; s != nil && !s.scanning() {
			f.Content = widget.Centered(
				[]pretty.Line{
					pretty.Text(pretty.Bold, "Nothing matches."), nil,
					pretty.Text(pretty.Dim, "/ changes the filter, and esc clears it."),
				},
				width, l.height,
			)
		} else if l.loaded && s == nil {
			f.Content = m.welcome(width)
		}
		return f
	}
	unseen := int64(m.status.Last) - int64(l.seen)
	if m.search != nil {
		unseen = int64(m.search.len() - m.search.upTo(l.seen))
	}
	if !l.following && unseen > 0 {
		f.Position = pretty.Textf(pretty.Warn, "↓ %s new", humanize.Comma(unseen)).Add(pretty.Dim, " · G follows")
	} else if l.following && m.status.Listening {
		f.Position = pretty.Text(pretty.Dim, "following")
	}
	m.fillList(&f, m.table(now).lines(width), width)
	return f
}

// fillList gives a frame the rows in view, with their gutters, and the current row's cause.
func (m *Model) fillList(f *widget.Frame, rows []pretty.Line, width int) {
	l := &m.list
	for i, cells := range rows {
		row := m.gutter(l.top + i).Join(cells)
		if l.top+i == l.cursor && !m.inDetail {
			row = row.Fit(width).As(pretty.Selected)
		}
		f.Content = append(f.Content, row)
	}
	if f.Note = m.listNote(); f.Note != nil {
		f.NoteTitle = pretty.Textf(pretty.Title, "#%d ", l.current().ID)
		if c := m.currentCause(); c != nil {
			f.NoteTitle = f.NoteTitle.Add(pretty.Dim, string(c.Cause))
		}
	}
}

// table is the rows in view.
func (m *Model) table(now time.Time) *table {
	l := &m.list
	var rows []row
	for i := l.top; i < min(l.top+l.height, len(l.rows)); i++ {
		rows = append(rows, row{Summary: &l.rows[i], cause: m.causeOf(&l.rows[i]), now: now})
	}
	return newTable(rows)
}

func (m *Model) listTitle() pretty.Line {
	title := pretty.Text(pretty.Title, "Events ")
	total := humanize.Comma(m.status.Counts.Total())
	if m.search == nil {
		return title.Add(pretty.Dim, total)
	}
	return title.Add(pretty.Bold, humanize.Comma(int64(m.search.len()))).Add(pretty.Dim, " of "+total+"  ").
		Add(pretty.Warn, "/"+m.search.text)
}

func (m *Model) listFootnote() pretty.Line {
	switch s := m.search; {
	case s != nil && s.scanning() && (s.at != s.last || time.Since(s.started) >= maxJobWait/2):
		return pretty.Bar(float64(s.percent())/100, 10).Addf(pretty.Plain, " %d%%", s.percent()).Add(pretty.Dim, " · esc stops")
	case s != nil && s.stopped:
		return pretty.Textf(pretty.Warn, "stopped at %d%%", s.percent())
	case len(m.marks) > 0:
		return pretty.Textf(pretty.Warn, "%s marked", humanize.Comma(int64(len(m.marks)))).Add(pretty.Dim, " · esc clears")
	default:
		return nil
	}
}

// gutter shows the cursor or the line from a duplicate to its original, then the mark or
// the sign of a note.
func (m *Model) gutter(at int) pretty.Line {
	l := &m.list
	mark := pretty.NoteSign(l.rows[at].Note).Fit(1)
	if m.marks[l.rows[at].ID] {
		mark = pretty.Text(pretty.Warn, "•")
	}
	switch id, original := l.rows[at].ID, l.current().DuplicateOf; {
	case at == l.cursor:
		return pretty.Text(pretty.Accent, "▸").Join(mark)
	case l.timeline != nil: // a repeat is next to its original
		return pretty.Space(1).Join(mark)
	case id == original:
		return pretty.Text(pretty.Accent, "┌").Join(mark)
	case original != 0 && id > original && at < l.cursor:
		return pretty.Text(pretty.Accent, "│").Join(mark)
	default:
		return pretty.Space(1).Join(mark)
	}
}

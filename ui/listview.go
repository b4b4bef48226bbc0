package ui

import (
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"hookloupe/capture/tunnel"
	"hookloupe/storage/event"
	"hookloupe/ui/pretty"
	"hookloupe/verify"
)

func (m *model) listFrame(width int, now time.Time) frame {
	l := &m.list
	f := frame{focused: !m.inDetail, title: pretty.Text(pretty.Title, "Events").Add(pretty.Dim, " "+humanize.Comma(m.status.Counts.Total()))}
	if len(l.rows) == 0 {
		if l.loaded {
			f.content = m.welcome(width)
		}
		return f
	}
	if fresh := int64(m.status.Last) - int64(l.seen); !l.following && fresh > 0 {
		f.position = pretty.Textf(pretty.Warn, "↓ %s new", humanize.Comma(fresh)).Add(pretty.Dim, " · G follows")
	} else if l.following && m.status.Listening {
		f.position = pretty.Text(pretty.Dim, "following")
	}
	visible := l.rows[l.top:min(l.top+l.height, len(l.rows))]
	columns := measure(visible, width, now)
	for i := range visible {
		row, gutter := columns.row(&visible[i], now), pretty.Space(1)
		if l.top+i == l.cursor {
			gutter = pretty.Text(pretty.Accent, "▸")
		}
		if row = gutter.Join(row); l.top+i == l.cursor && !m.inDetail {
			row = row.Fit(width).As(pretty.Selected)
		}
		f.content = append(f.content, row)
	}
	return f
}

// columns are the widths of a list's cells; 0 leaves one out.
type columns struct{ id, clock, provider, what, path, verdict, outcome int }

// measure shares out the width among what the visible rows hold.
func measure(rows []event.Summary, width int, now time.Time) columns {
	c := columns{id: len(strconv.Itoa(int(rows[len(rows)-1].ID))), clock: 8, verdict: 1, outcome: 10}
	longest := 0
	for i := range rows {
		c.provider = max(c.provider, min(len(rows[i].Provider), width/6))
		c.outcome = max(c.outcome, pretty.Outcome(&rows[i], now).Width())
		longest = max(longest, pretty.What(&rows[i]).Width())
	}
	if width < 44 {
		c.clock, c.provider = 0, 0
	}
	rest := func() int {
		room := width - 2 // the gutter and a margin
		for _, cell := range []int{c.id, c.clock, c.provider, c.verdict, c.outcome} {
			if cell > 0 {
				room -= cell + 1
			}
		}
		return room
	}
	if rest()-longest >= 10 {
		c.verdict = 11
	}
	if c.what = rest(); c.what-longest > 12 {
		c.what, c.path = longest+1, c.what-longest-2
	}
	return c
}

func (c columns) row(s *event.Summary, now time.Time) pretty.Line {
	verdict, what := pretty.VerdictMark(s.Verdict), pretty.What(s)
	if c.verdict > 1 {
		verdict = pretty.Verdict(s.Verdict)
	}
	if s.State == event.Duplicate {
		what = what.As(pretty.Dim)
	}
	var path pretty.Line
	if s.Type != "" {
		path = pretty.Text(pretty.Dim, verify.SplitURL(s.URL).Path)
	}
	line := pretty.Text(pretty.Dim, strconv.Itoa(int(s.ID))).Right(c.id)
	for _, cell := range []struct {
		text  pretty.Line
		width int
	}{
		{pretty.Text(pretty.Dim, pretty.Clock(s.ReceivedAt, now)), c.clock}, {pretty.Text(pretty.Accent, s.Provider), c.provider},
		{what, c.what}, {path, c.path}, {verdict, c.verdict}, {pretty.Outcome(s, now), c.outcome},
	} {
		if cell.width > 0 {
			line = line.Join(pretty.Space(1), cell.text.Fit(cell.width))
		}
	}
	return line
}

// welcome teaches what to do with an empty list.
func (m *model) welcome(width int) []pretty.Line {
	text := []pretty.Line{
		pretty.Text(pretty.Bold, "No events here yet."), nil,
		pretty.Text(pretty.Plain, "Start ").Add(pretty.Accent, "hookloupe listen").Add(pretty.Plain, " on this database, and they appear as they arrive."),
	}
	if m.status.Listening {
		text = []pretty.Line{
			pretty.Text(pretty.Bold, "Waiting for the first webhook."), nil,
			pretty.Text(pretty.Plain, "Point your provider at"), nil,
			pretty.Text(pretty.Title, "    "+m.status.URL()), nil,
			pretty.Text(pretty.Plain, "or try it from another terminal:"), nil,
			pretty.Text(pretty.Accent, "    curl "+m.status.LocalURL+`/hello -d '{"type":"greeting"}'`),
		}
		if t := m.status.Tunnel; t.Reason != "" && t.Phase != tunnel.Online {
			text = append(text, nil, pretty.Text(pretty.Dim, t.Reason))
		}
	}
	return centered(text, width, m.paneHeight())
}

// centered sets a block of text in the middle of a pane.
func centered(text []pretty.Line, width, height int) []pretty.Line {
	var rows []pretty.Line
	widest := 0
	for _, line := range text {
		for _, row := range line.Wrap(min(width-2, 76), 0) {
			rows, widest = append(rows, row), max(widest, row.Width())
		}
	}
	lines := make([]pretty.Line, max(height-len(rows), 0)*2/5)
	for _, row := range rows {
		lines = append(lines, pretty.Space((width-widest)/2).Join(row))
	}
	return lines
}

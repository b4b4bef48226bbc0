package diff

import (
	"bytes"
	"encoding/json"
	"math/big"
	"strings"
	"unicode/utf8"

	"hookloupe/ui/pretty"
)

const (
	sideBySide = 110  // the minimum width for showing both values in one row
	maxRows    = 5000 // Lines starts no further change after this many rows
	maxShown   = 1000 // bytes of one value or path
	lead       = 60   // bytes shown before a long value's first difference
)

// Lines renders the result for a terminal, without the Summary. No line is wider than
// width, where 0 is no limit.
func (r *Result) Lines(width int) []pretty.Line {
	var lines, notes []pretty.Line
	t := r.measure(width)
	for i, change := range r.Changes {
		if len(lines) >= maxRows {
			remaining := pretty.Count(len(r.Changes)-i+r.Unlisted, "further change")
			notes = wrap(pretty.Textf(pretty.Warn, "%s not shown; 'hookloupe diff --json' lists more.", remaining), width, 0)
			break
		}
		lines = append(lines, t.lines(change)...)
	}
	for _, note := range r.Notes {
		notes = append(notes, wrap(pretty.Text(pretty.Warn, "! "+note), width, 2)...)
	}
	if r.Hidden > 0 {
		notes = append(notes, wrap(pretty.Text(pretty.Dim, pretty.Count(r.Hidden, "change")+" hidden"), width, 0)...)
	}
	if len(lines) > 0 && len(notes) > 0 {
		lines = append(lines, nil)
	}
	return append(lines, notes...)
}

// table holds the column widths of a diff. In a wide table each change is a row of
// path, old value and new value. In a narrow one, before is 0.
type table struct{ width, path, before int }

func (r *Result) measure(width int) table {
	t := table{width: width}
	if width < sideBySide {
		return t
	}
	for _, c := range r.Changes[:min(len(r.Changes), maxRows)] {
		t.path = max(t.path, c.title().Width())
		t.before = max(t.before, len(c.From)+2)
	}
	t.path = min(t.path, width*2/5)
	t.before = min(max(t.before, 8), (width-t.path-6)/2)
	return t
}

func (t table) lines(c Change) []pretty.Line {
	from, to := stringView(c.From), stringView(c.To)
	differs := sharedPrefix(from, to)
	side := func(role pretty.Role, sign, value string) pretty.Line {
		if value == "" {
			return nil
		}
		return pretty.Text(role, sign).Join(excerpt(role, value, differs))
	}
	left, right := side(pretty.Bad, "- ", from), side(pretty.Good, "+ ", to)
	if t.before > 0 {
		return t.row(wrap(c.title(), t.path, 4), wrap(left, t.before, 2), wrap(right, t.width-t.path-t.before-6, 2))
	}
	joined, stacked := c.title(), wrap(c.title(), t.width, 4)
	for _, value := range []pretty.Line{left, right} {
		if value != nil {
			joined = joined.Join(pretty.Space(2), value)
			stacked = append(stacked, wrap(pretty.Space(2).Join(value), t.width, 4)...)
		}
	}
	if joined.Width() <= t.width {
		return []pretty.Line{joined}
	}
	return stacked
}

func (t table) row(path, before, after []pretty.Line) []pretty.Line {
	rows := make([]pretty.Line, max(len(path), len(before), len(after)))
	cell := func(lines []pretty.Line, i int) pretty.Line {
		if i < len(lines) {
			return lines[i]
		}
		return nil
	}
	for i := range rows {
		separator := pretty.Text(pretty.Dim, " │ ")
		rows[i] = cell(path, i).Fit(t.path).Join(separator, cell(before, i).Fit(t.before), separator, cell(after, i))
	}
	return rows
}

func (c Change) title() pretty.Line {
	title := pretty.Text(pretty.Warn, "~ ")
	switch c.Kind {
	case Added:
		title = pretty.Text(pretty.Good, "+ ")
	case Removed:
		title = pretty.Text(pretty.Bad, "- ")
	}
	title = title.Join(excerpt(pretty.Key, c.Path, 0))
	if remark := c.remark(); remark != "" {
		title = title.Add(pretty.Dim, "  "+remark)
	}
	return title
}

// remark says in words what the two values alone may not show.
func (c Change) remark() string {
	from, to := typeOf(string(c.From[:min(1, len(c.From))])), typeOf(string(c.To[:min(1, len(c.To))]))
	switch {
	case c.Kind != Changed:
		return string(c.Kind)
	case from != to:
		return from + " became " + to
	case bytes.Equal(c.From, c.To):
		return "changed; --reveal shows how"
	case from == "number" && sameNumber(c.From, c.To):
		return "the same number, spelled differently"
	default:
		return ""
	}
}

func sameNumber(a, b json.RawMessage) bool {
	exact := func(raw json.RawMessage) *big.Rat {
		if e := bytes.IndexAny(raw, "eE"); len(raw) > 100 || e >= 0 && len(raw)-e > 5 {
			return nil // too large to work out
		}
		n, _ := new(big.Rat).SetString(string(raw))
		return n
	}
	x, y := exact(a), exact(b)
	return x != nil && y != nil && x.Cmp(y) == 0
}

// excerpt returns text or, if it is long, the part around the given byte offset.
func excerpt(role pretty.Role, text string, around int) pretty.Line {
	if len(text) <= maxShown {
		return pretty.Text(role, text)
	}
	boundary := func(i int) int {
		for i > 0 && i < len(text) && !utf8.RuneStart(text[i]) {
			i--
		}
		return i
	}
	start := boundary(max(around-lead, 0))
	end := boundary(min(start+maxShown, len(text)))
	var line pretty.Line
	if start > 0 {
		line = pretty.Textf(pretty.Dim, "(%s before) …", pretty.Size(start))
	}
	line = line.Add(role, strings.Clone(text[start:end]))
	if end < len(text) {
		line = line.Addf(pretty.Dim, "… (%s more)", pretty.Size(len(text)-end))
	}
	return line
}

func wrap(line pretty.Line, width, indent int) []pretty.Line {
	if width <= 0 {
		return []pretty.Line{line}
	}
	rows := line.Wrap(width, indent)
	for i, row := range rows {
		rows[i] = row.Cut(width) // a character can be wider than a very narrow row
	}
	return rows
}

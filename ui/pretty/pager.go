package pretty

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"
	"strings"
)

// A pager saves a mark (a reader to resume from) after this many pieces or bytes, whichever comes first.
const (
	piecesPerMark = 128
	bytesPerMark  = 4 * pieceSize
	// The marks get further apart after each denseMarks, so that millions of rows take little memory.
	denseMarks = 2048
)

// place is a position that does not depend on width or folds: a section, the start
// of a line in its text, and a byte offset in that line as it is shown.
type place struct{ section, line, offset int }

func (a place) before(b place) bool {
	return cmp.Or(a.section-b.section, a.line-b.line, a.offset-b.offset) < 0
}

// reader is a cursor that cuts lines into rows.
type reader struct {
	cursor
	row     int  // the number of the next row
	pending Line // read, and not yet in a row
	offset  int  // of pending in its line
	indent  int  // of the line's later rows
}

// place is where the next row starts.
func (r *reader) place() place {
	switch {
	case r.midLine || len(r.pending) > 0:
		return place{r.section, r.line, r.offset}
	case r.done:
		return place{r.section + 1, 0, 0}
	}
	return place{r.section, r.pos, 0}
}

func (r *reader) clone() reader {
	clone := *r
	clone.pending = slices.Clone(r.pending)
	return clone
}

// pager is the Doc of a list of sections. It keeps no rows, only marks from
// which they can be read again, up to the furthest row requested so far.
type pager struct {
	sections []section
	width    int
	folds    folds
	marks    []reader
	pieces   int  // read beyond the last mark
	buffer   Line // shared by all readers; only one uses it at a time
	// ctx is nil unless the pager is detached.
	ctx context.Context
}

func newPager(sections []section) *pager {
	return &pager{sections: sections, marks: []reader{{}}}
}

// LinesDoc is the Doc of already formatted lines, which wrap with a hanging indent.
func LinesDoc(lines []Line) Doc {
	sections := make([]section, len(lines))
	for i, line := range lines {
		sections[i].label = line
	}
	return newPager(sections)
}

// next moves r over a row, which it stores in row unless that is nil.
func (p *pager) next(r *reader, row *Line) bool {
	if p.interrupted() {
		return false
	}
	if !r.midLine && len(r.pending) == 0 {
		r.offset = 0
		if !p.fill(r) {
			return false
		}
		r.indent = p.indent(r)
	}
	room, margin := math.MaxInt, 0
	if p.width > 0 {
		if r.offset > 0 {
			margin = hanging(r.indent, p.width)
		}
		room = p.width - margin
	}
	for p.width == 0 && r.midLine {
		r.pending, _ = r.read(p.sections, &p.folds, r.pending)
	}
	size, whole := r.pending.rowSize(room)
	for whole && r.midLine {
		p.fill(r)
		size, whole = r.pending.rowSize(room)
	}
	if row != nil {
		*row = r.pending.row(size, margin, p.width)
	}
	r.pending = r.pending.drop(size)
	r.offset += size
	r.row++
	return true
}

// fill reads one more piece. It also saves marks, since little pending text has to be copied here.
func (p *pager) fill(r *reader) bool {
	if last := &p.marks[len(p.marks)-1]; r.row > last.row {
		p.pieces++
		if spacing := 1 + len(p.marks)/denseMarks; p.pieces >= spacing*piecesPerMark || r.pos-last.pos >= spacing*bytesPerMark {
			p.marks = append(p.marks, r.clone())
			p.pieces = 0
		}
	}
	var ok bool
	p.buffer, ok = r.read(p.sections, &p.folds, append(p.buffer[:0], r.pending...))
	r.pending = p.buffer
	return ok
}

func (p *pager) indent(r *reader) int {
	s := &p.sections[r.section]
	if len(r.pending) == 0 || s.label == nil && (s.syntax == plainText || s.syntax == rawText) {
		return 0
	}
	first := r.pending[0].text
	if first == blanks[:min(len(first), len(blanks))] {
		return len(first) + 2
	}
	return len(first) - len(strings.TrimLeft(first, " ")) + 2
}

// resume returns a reader at the last mark for which past returns false.
func (p *pager) resume(past func(*reader) bool) reader {
	i := sort.Search(len(p.marks), func(i int) bool { return past(&p.marks[i]) })
	return p.marks[max(i-1, 0)].clone()
}

// seek returns a reader before row, or at the end.
func (p *pager) seek(row int) reader {
	r := p.resume(func(mark *reader) bool { return mark.row > row })
	for r.row < row && p.next(&r, nil) {
		continue
	}
	return r
}

// readerAfter returns a reader that has just read row, and whether there is one.
func (p *pager) readerAfter(row int) (reader, bool) {
	r := p.seek(row)
	ok := row >= 0 && p.next(&r, nil)
	return r, ok
}

// rowAt returns the row that shows a place.
func (p *pager) rowAt(at place) int {
	r := p.resume(func(mark *reader) bool { return at.before(mark.place()) })
	for !at.before(r.place()) && p.next(&r, nil) {
		continue
	}
	return max(r.row-1, 0)
}

// invalidate drops the marks that a change at a place makes stale.
func (p *pager) invalidate(at place) {
	stale := sort.Search(len(p.marks), func(i int) bool { return !p.marks[i].place().before(at) })
	p.marks = p.marks[:max(stale, 1)]
}

func (p *pager) Layout(width, keep int) int {
	width = max(width, 0)
	if width == p.width {
		return keep
	}
	r := p.seek(keep)
	at := r.place()
	p.width = width
	p.invalidate(place{})
	if at == (place{}) {
		return 0
	}
	return p.rowAt(at)
}

func (p *pager) Rows(from, count int) []Line {
	var rows []Line
	var row Line
	for r := p.seek(from); len(rows) < count && p.next(&r, &row); {
		rows = append(rows, row)
	}
	return rows
}

func (p *pager) Last() int { return max(p.seek(math.MaxInt).row-1, 0) }

func (p *pager) Percent(row int) int {
	r, ok := p.readerAfter(max(row, 0))
	if !ok || r.place().section == len(p.sections) {
		return 100
	}
	read, total := 0, 0
	for i := range p.sections {
		if i == r.section {
			read = total + max(r.pos-r.pending.size(), 0)
		}
		total += len(p.sections[i].text) + 1
	}
	return 100 * read / total
}

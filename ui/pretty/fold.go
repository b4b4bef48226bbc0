package pretty

import (
	"strconv"

	"github.com/tidwall/gjson"
)

// folds says which containers are folded. A nil one folds nothing.
type folds struct {
	all     bool           // all below the top level
	chosen  map[place]bool // exceptions, by opening line
	extents map[place]extent
}

// extent is where a container ends, and how many members it has.
type extent struct{ end, members int }

func (f *folds) folded(section int, c *container) bool {
	if folded, ok := f.chosen[place{section, c.line, 0}]; ok {
		return folded
	}
	return f.all && c.parent != nil
}

func (f *folds) set(section int, c *container, folded bool) {
	if f.chosen == nil {
		f.chosen = map[place]bool{}
	}
	f.chosen[place{section, c.line, 0}] = folded
}

// hides reports whether c, whose members start at pos, is folded and has an end.
func (f *folds) hides(section int, c *container, text string, pos int) (extent, bool) {
	if f == nil || !f.folded(section, c) {
		return extent{}, false
	}
	key := place{section, c.line, 0}
	e, known := f.extents[key]
	if !known {
		// Only large containers are cached. A small one is quick to measure again.
		if e = measure(text, pos); e.end == 0 || e.end-pos > 4*pieceSize {
			if f.extents == nil {
				f.extents = map[place]extent{}
			}
			f.extents[key] = e
		}
	}
	return e, e.end > 0
}

// measure finds the end of the container whose members start at pos; 0 if it has none.
func measure(text string, pos int) extent {
	for depth, members := 1, 1; pos < len(text); pos++ {
		switch text[pos] {
		case '"':
			pos = stringEnd(text, pos) - 1
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth == 0 {
				return extent{pos + 1, members}
			}
		case ',':
			if depth == 1 {
				members++
			}
		}
	}
	return extent{}
}

// stringEnd returns the end of the JSON string that opens at pos.
func stringEnd(text string, pos int) int {
	for pos++; pos < len(text) && text[pos] != '"'; pos++ {
		if text[pos] == '\\' {
			pos++
		}
	}
	return min(pos+1, len(text))
}

func (p *pager) Fold(row int) int {
	r, ok := p.readerAfter(row)
	target := r.json.edge
	if target == nil {
		target = r.json.inside
	}
	if !ok || target == nil || r.broken {
		return row
	}
	p.folds.set(r.section, target, !p.folds.folded(r.section, target))
	opening := place{r.section, target.line, 0}
	p.invalidate(opening)
	return p.rowAt(opening)
}

func (p *pager) FoldAll(folded bool) {
	p.folds.all = folded
	p.folds.chosen = nil
	p.invalidate(place{})
}

// reveal unfolds every container that hides the line that c has just read.
func (p *pager) reveal(c *cursor) {
	inside := c.json.inside
	if edge := c.json.edge; edge != nil && edge.line == c.line {
		inside = edge.parent // an opening line shows, folded or not
	} else if edge != nil {
		inside = edge
	}
	for ; inside != nil; inside = inside.parent {
		if p.folds.folded(c.section, inside) {
			p.folds.set(c.section, inside, false)
			p.invalidate(place{c.section, inside.line, 0})
		}
	}
}

func (p *pager) Path(row int) string {
	r, ok := p.readerAfter(row)
	if !ok || r.broken {
		return ""
	}
	s := &p.sections[r.section]
	inside, at, path := r.json.inside, r.json.step, ""
	if edge := r.json.edge; edge != nil {
		inside, at = edge.parent, edge.step
	}
	for ; inside != nil; inside, at = inside.parent, inside.step {
		if inside.array {
			path = "." + strconv.Itoa(at.number-1) + path
		} else {
			path = "." + gjson.Parse(s.text[at.key:stringEnd(s.text, at.key)]).Str + path
		}
	}
	if s.path == "" || s.path+path == "body" {
		return ""
	}
	return s.path + path
}

package report

import (
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/pretty"
)

// maxLanes bounds the rail's width. Further objects share the last lane.
const maxLanes = 6

// rail is the graph beside a timeline. Each object has a lane, which branches from that of
// the nearest object above it that has appeared, and ends when the object is last needed.
type rail struct {
	*ops.Timeline
	objects []railObject
	lanes   int
}

type railObject struct {
	// first and last are rows. They are -1 until the object appears.
	first, last int
	// parent is the object whose lane this one's branches from.
	parent      int
	lane, depth int
}

func newRail(t *ops.Timeline) *rail {
	r := &rail{Timeline: t, objects: make([]railObject, len(t.Above)), lanes: 1}
	for i := 1; i < len(r.objects); i++ {
		r.objects[i] = railObject{first: -1, last: -1}
	}
	var appeared []*railObject
	for row := range t.Steps {
		object := t.Steps[row].Object
		o := &r.objects[object]
		if o.first < 0 {
			for o.parent = t.Above[object]; r.objects[o.parent].first < 0; {
				o.parent = t.Above[o.parent]
			}
			parent := &r.objects[o.parent]
			o.first, o.depth, parent.last = row, parent.depth+1, row
			appeared = append(appeared, o)
		}
		o.last = row
	}
	var freeFrom [maxLanes]int
	for _, o := range appeared {
		o.lane = min(r.objects[o.parent].lane+1, maxLanes-1)
		for o.lane < maxLanes-1 && freeFrom[o.lane] > o.first {
			o.lane++
		}
		freeFrom[o.lane] = max(freeFrom[o.lane], o.last+1)
		r.lanes = max(r.lanes, o.lane+1)
	}
	return r
}

func (r *rail) width() int { return 2*r.lanes - 1 }

// role is an object's colour, which follows its depth. Green, orange and red are for results.
func (r *rail) role(object int) pretty.Role {
	return [...]pretty.Role{pretty.Accent, pretty.Literal, pretty.Plain}[r.objects[object].depth%3]
}

// The directions in which a line leaves a cell.
const (
	up = 1 << iota
	down
	left
	right
)

var railGlyphs = [16]string{" ", "│", "│", "│", "─", "╯", "╮", "┤", "─", "╰", "╭", "├", "─", "┴", "┬", "┼"}

type railCell struct {
	lines int
	role  pretty.Role
}

// row draws the rail beside a step.
func (r *rail) row(row int) pretty.Line {
	cells := r.cells(func(o *railObject) (lines int) {
		if o.first < row && row <= o.last {
			lines |= up
		}
		if o.first <= row && row < o.last {
			lines |= down
		}
		return lines
	})
	step := &r.Steps[row]
	if o := &r.objects[step.Object]; step.Object != 0 && o.first == row {
		from := 2 * r.objects[o.parent].lane
		for i := from; i < 2*o.lane; i++ {
			cells[i].lines |= right
			cells[i+1].lines |= left
			if cells[i+1].lines&(up|down) == 0 {
				cells[i+1].role = r.role(step.Object)
			}
		}
		cells[from].role = r.role(o.parent)
	}
	node, at := "●", 2*r.objects[step.Object].lane
	if step.RepeatOf != 0 {
		node = "○"
	}
	return drawCells(cells[:at]).Add(r.role(step.Object), node).Join(drawCells(cells[at+1:]))
}

// below draws the rail between a step and the next.
func (r *rail) below(row int) pretty.Line {
	return drawCells(r.cells(func(o *railObject) int {
		if o.first <= row && row < o.last {
			return up | down
		}
		return 0
	}))
}

func (r *rail) cells(vertical func(*railObject) int) []railCell {
	cells := make([]railCell, r.width())
	for i := range r.objects {
		if lines := vertical(&r.objects[i]); lines != 0 {
			cell := &cells[2*r.objects[i].lane]
			cell.lines, cell.role = cell.lines|lines, r.role(i)
		}
	}
	return cells
}

func drawCells(cells []railCell) (line pretty.Line) {
	for _, cell := range cells {
		line = line.Add(cell.role, railGlyphs[cell.lines])
	}
	return line
}

package report

import (
	"slices"

	"hookloupe/ui/internal/ops"
	"hookloupe/ui/pretty"
)

// maxLanes bounds the rail's width. Further objects share the last lane.
const maxLanes = 6

// rail is the graph beside a timeline. Each object has a lane, which branches from the
// lane of the object that it hangs from, and ends when the object is last needed.
type rail struct {
	*ops.Timeline
	objects []railObject
	lanes   int
}

type railObject struct {
	// first and last are rows. They are -1 until the object has a lane.
	first, last int
	lane, depth int
}

func newRail(t *ops.Timeline) *rail {
	r := &rail{Timeline: t, objects: make([]railObject, len(t.Above)), lanes: 1}
	for i := 1; i < len(r.objects); i++ {
		r.objects[i] = railObject{first: -1, last: -1, depth: r.objects[t.Above[i]].depth + 1}
	}
	var opened []int // in the order in which their lanes begin
	for row := range t.Steps {
		object, n := t.Steps[row].Object, len(opened)
		for ; r.objects[object].first < 0; object = t.Above[object] {
			r.objects[object].first, r.objects[object].last = row, row
			opened = slices.Insert(opened, n, object)
		}
		r.objects[object].last = row
	}
	var freeFrom [maxLanes]int
	for _, i := range opened {
		o := &r.objects[i]
		o.lane = min(r.objects[t.Above[i]].lane+1, maxLanes-1)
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
	for object := step.Object; object != 0 && r.objects[object].first == row; object = r.Above[object] {
		from, to := 2*r.objects[r.Above[object]].lane, 2*r.objects[object].lane
		for i := from; i < to; i++ {
			cells[i].lines |= right
			cells[i+1].lines |= left
			if cells[i+1].lines&(up|down) == 0 {
				cells[i+1].role = r.role(object)
			}
		}
		cells[from].role = r.role(r.Above[object])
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

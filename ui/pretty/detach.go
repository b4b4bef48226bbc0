package pretty

import (
	"context"
	"maps"
	"slices"
)

// largeDoc is the size from which reading a whole Doc takes longer than a few frames.
const largeDoc = 1 << 20

// IsLarge reports whether doc's Last, Find and Layout can take too long for a screen to wait.
func IsLarge(doc Doc) bool {
	size := 0
	switch doc := doc.(type) {
	case *hexDoc:
		size = len(doc.data)
	case *pager:
		for i := range doc.sections {
			size += len(doc.sections[i].text)
		}
	}
	return size > largeDoc
}

// Detach returns a copy of a large doc that another goroutine may use. Until stop is called,
// the copy ends wherever it is being read when ctx ends; it must then be discarded.
func Detach(ctx context.Context, doc Doc) (detached Doc, stop func()) {
	p, ok := doc.(*pager)
	if !ok {
		return new(*doc.(*hexDoc)), func() {}
	}
	clone := &pager{sections: p.sections, width: p.width, marks: slices.Clone(p.marks), pieces: p.pieces, ctx: ctx}
	clone.folds = folds{all: p.folds.all, chosen: maps.Clone(p.folds.chosen), extents: maps.Clone(p.folds.extents)}
	return clone, func() { clone.ctx = nil }
}

func (p *pager) interrupted() bool { return p.ctx != nil && p.ctx.Err() != nil }

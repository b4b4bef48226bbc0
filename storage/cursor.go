package storage

import "hookloupe/storage/event"

// summaryCursor iterates over the summaries that a query's bounds or ids allow.
type summaryCursor struct {
	next  func() (event.ID, []byte)
	id    event.ID // 0 at the end
	value []byte   // nil where a listed id does not exist
}

func newCursor(next func() (event.ID, []byte)) *summaryCursor {
	c := &summaryCursor{next: next}
	c.step()
	return c
}

func (t *txn) cursor(q Query) *summaryCursor {
	if q.IDs != nil {
		return t.cursorForIDs(q.IDs, q.Backward)
	}
	return newCursor(t.newScan(q).next)
}

func (t *txn) cursorForIDs(ids []event.ID, backward bool) *summaryCursor {
	var previous event.ID
	return newCursor(func() (event.ID, []byte) {
		for len(ids) > 0 {
			var id event.ID
			if backward {
				id = ids[len(ids)-1]
				ids = ids[:len(ids)-1]
			} else {
				id, ids = ids[0], ids[1:]
			}
			if id != 0 && id != previous {
				previous = id
				return id, t.summaryOf(id)
			}
		}
		return 0, nil
	})
}

// chainCursors iterates over the events of first, and then over those of second.
func chainCursors(first, second *summaryCursor) *summaryCursor {
	return newCursor(func() (event.ID, []byte) {
		if first.valid() {
			return first.take()
		}
		return second.take()
	})
}

// take returns the current summary, or nothing at the end, and moves on.
func (c *summaryCursor) take() (id event.ID, value []byte) {
	if c.valid() {
		id, value = c.id, c.value
		c.step()
	}
	return id, value
}

func (c *summaryCursor) step() { c.id, c.value = c.next() }

func (c *summaryCursor) valid() bool { return c.id != 0 }

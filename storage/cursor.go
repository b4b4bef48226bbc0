package storage

import (
	"math"

	"hookloupe/storage/event"
)

// summaryCursor iterates over the summaries that a query's bounds or ids allow.
type summaryCursor struct {
	from, to event.ID
	next     func() (key, value []byte)
	id       event.ID // 0 at the end
	value    []byte   // nil where a listed id does not exist
}

func (t *txn) cursor(q Query) *summaryCursor {
	if q.IDs != nil {
		return t.cursorForIDs(q.IDs, q.Backward)
	}
	if q.To == 0 || q.To > math.MaxInt64 {
		q.To = math.MaxInt64
	}
	summaries := t.summaries.Cursor()
	c := &summaryCursor{from: q.From, to: q.To, next: summaries.Next}
	if !q.Backward {
		c.set(summaries.Seek(idKey(q.From)))
		return c
	}
	c.next = summaries.Prev
	if after, _ := summaries.Seek(idKey(q.To + 1)); after == nil {
		c.set(summaries.Last())
	} else {
		c.step()
	}
	return c
}

func (t *txn) cursorForIDs(ids []event.ID, backward bool) *summaryCursor {
	c := &summaryCursor{to: math.MaxUint64}
	c.next = func() (key, value []byte) {
		for len(ids) > 0 {
			var id event.ID
			if backward {
				id = ids[len(ids)-1]
				ids = ids[:len(ids)-1]
			} else {
				id, ids = ids[0], ids[1:]
			}
			if id != 0 && id != c.id {
				return idKey(id), t.summaries.Get(idKey(id))
			}
		}
		return nil, nil
	}
	c.step()
	return c
}

// chainCursors iterates over the events of first, and then over those of second.
func chainCursors(first, second *summaryCursor) *summaryCursor {
	c := &summaryCursor{to: math.MaxUint64}
	c.next = func() (key, value []byte) {
		if first.valid() {
			return first.take()
		}
		return second.take()
	}
	c.step()
	return c
}

// take returns the current summary, or nothing at the end, and moves on.
func (c *summaryCursor) take() (key, value []byte) {
	if c.valid() {
		key, value = idKey(c.id), c.value
		c.step()
	}
	return key, value
}

func (c *summaryCursor) set(key, value []byte) {
	c.id = event.ID(number(key))
	c.value = value
}

func (c *summaryCursor) step() { c.set(c.next()) }

func (c *summaryCursor) valid() bool { return c.id != 0 && c.id >= c.from && c.id <= c.to }

package storage

import (
	"math"

	"hookloupe/storage/event"
)

// walk moves over the summaries that a query's bounds or ids allow.
type walk struct {
	from, to event.ID
	next     func() (key, value []byte)
	id       event.ID // 0 at the end
	value    []byte   // nil where a listed id does not exist
}

func (t *txn) walk(q Query) *walk {
	if q.IDs != nil {
		return t.walkIDs(q.IDs, q.Backward)
	}
	if q.To == 0 || q.To > math.MaxInt64 {
		q.To = math.MaxInt64
	}
	c := t.summaries.Cursor()
	w := &walk{from: q.From, to: q.To, next: c.Next}
	if !q.Backward {
		w.at(c.Seek(idKey(q.From)))
		return w
	}
	w.next = c.Prev
	if after, _ := c.Seek(idKey(q.To + 1)); after == nil {
		w.at(c.Last())
	} else {
		w.step()
	}
	return w
}

func (t *txn) walkIDs(ids []event.ID, backward bool) *walk {
	w := &walk{to: math.MaxUint64}
	w.next = func() (key, value []byte) {
		for len(ids) > 0 {
			var id event.ID
			if backward {
				id, ids = ids[len(ids)-1], ids[:len(ids)-1]
			} else {
				id, ids = ids[0], ids[1:]
			}
			if id != 0 && id != w.id {
				return idKey(id), t.summaries.Get(idKey(id))
			}
		}
		return nil, nil
	}
	w.step()
	return w
}

func (w *walk) at(key, value []byte) { w.id, w.value = event.ID(number(key)), value }

func (w *walk) step() { w.at(w.next()) }

func (w *walk) valid() bool { return w.id != 0 && w.id >= w.from && w.id <= w.to }

package storage

import (
	"math"

	bolt "go.etcd.io/bbolt"

	"hookloupe/storage/event"
)

// idCursor is a cursor over a bucket whose keys are ids. It survives a damaged page or key.
type idCursor struct {
	bucket *bucket
	cursor *bolt.Cursor
	// id is 0 at the end, and where failed is set.
	id     event.ID
	value  []byte
	failed bool
}

func newIDCursor(b *bucket) idCursor { return idCursor{bucket: b, cursor: b.Cursor()} }

func (c *idCursor) catchFault() {
	if recover() != nil {
		c.id, c.value, c.failed = 0, nil, true
	}
}

func (c *idCursor) set(key, value []byte) {
	c.id, c.value, c.failed = event.ID(number(key)), value, key != nil && (len(key) != idSize || number(key) == 0)
	if c.failed {
		c.id = 0
	}
}

// idSize is the length of an idKey.
const idSize = 8

func (c *idCursor) step(backward bool) {
	defer c.catchFault()
	if backward {
		c.set(c.cursor.Prev())
	} else {
		c.set(c.cursor.Next())
	}
}

// seek moves to id, or else to the nearest id in the direction.
func (c *idCursor) seek(id event.ID, backward bool) {
	defer c.catchFault()
	key, value := c.cursor.Seek(idKey(id))
	switch {
	case !backward || event.ID(number(key)) == id:
		c.set(key, value)
	case key == nil:
		c.set(c.cursor.Last())
	default:
		c.set(c.cursor.Prev())
	}
}

// valueOf returns the value that putValue stored under id, or unreadable if it cannot be
// found. It is quickest for a neighbour of the id before.
func (c *idCursor) valueOf(id event.ID) []byte {
	if c.id != 0 && (c.id+1 == id || c.id-1 == id) {
		c.step(id < c.id)
	}
	if c.id != id {
		c.seek(id, false)
	}
	switch {
	case c.id != id:
		return unreadable
	case c.value == nil:
		return valueOf(c.bucket, idKey(id))
	}
	return c.value
}

// summaryScan visits the summaries from..to in order.
//
// A gap in the ids is usually a deletion, but a damaged page or key looks the same. So at
// each gap the scan asks the requests bucket, which has the same keys.
type summaryScan struct {
	summaries, requests idCursor
	backward, started   bool
	// want is the id that comes next, unless there is a gap.
	from, to, want event.ID
	// last is the highest id that was given out. A higher key is probably damaged.
	last event.ID
}

func (t *txn) newScan(q Query) *summaryScan {
	if q.To == 0 || q.To > math.MaxInt64 {
		q.To = math.MaxInt64
	}
	s := &summaryScan{summaries: newIDCursor(t.summaries), requests: newIDCursor(t.requests), backward: q.Backward}
	s.from, s.to, s.last = max(q.From, 1), q.To, event.ID(t.summaries.Sequence())
	if s.want = s.from; q.Backward {
		s.want = s.to
	}
	return s
}

// next returns the next event, whose value may be unreadable, or 0 at the end.
func (s *summaryScan) next() (id event.ID, value []byte) {
	if !s.ahead(s.want) {
		return 0, nil
	}
	if s.started && !s.summaries.failed {
		s.summaries.step(s.backward)
	} else {
		s.summaries.seek(s.want, s.backward)
	}
	s.started = true
	if id, value = s.summaries.id, s.summaries.value; id != s.want {
		id, value = s.crossGap()
	}
	switch {
	case id == 0:
		s.want = 0
		return 0, nil
	case s.backward:
		s.want = id - 1
	default:
		s.want = id + 1
	}
	if value == nil {
		value = unreadable
	}
	return id, value
}

// ahead reports whether the scan has yet to pass id.
func (s *summaryScan) ahead(id event.ID) bool {
	return s.from <= id && id <= s.to && !s.before(id, s.want)
}

func (s *summaryScan) before(a, b event.ID) bool { return a != b && (a < b) != s.backward }

// crossGap returns the next event, where the summaries' cursor is not at the wanted id.
func (s *summaryScan) crossGap() (event.ID, []byte) {
	s.requests.seek(s.want, s.backward)
	found, witness := s.summaries.id, s.requests.id
	switch {
	case s.ahead(witness) && witness <= s.last && witness != found && (!s.ahead(found) || s.before(witness, found) || !s.intact()):
		return witness, s.summaries.valueOf(witness)
	case s.ahead(found) && (found <= s.last || s.intact()):
		return found, s.summaries.value
	case s.summaries.failed && s.requests.failed && s.ahead(min(s.want, s.last)):
		return min(s.want, s.last), unreadable // nothing says whether it was deleted
	}
	return 0, nil
}

// intact reports whether the summary under the cursor can be read, and belongs to its key.
func (s *summaryScan) intact() bool {
	_, err := decodeState(s.summaries.id, s.summaries.value)
	return err == nil
}

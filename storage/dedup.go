package storage

import (
	"bytes"
	"maps"
	"slices"
	"time"

	"hookloupe/storage/event"
)

// Key is a hashed dedup key. The zero Key matches nothing.
type Key [16]byte

// Dedup identifies the earlier event that a request would be a duplicate of.
type Dedup struct {
	Key Key
	// Window limits the time between the original and a duplicate; zero is no limit.
	Window time.Duration
	// Rule says what the key is made of, for a duplicate's reason: "same id evt_1".
	Rule string
	// CountOnly uses the key only to count the sender's attempts: no request is a duplicate.
	CountOnly bool
	// Former, if set, is the key under which an earlier release stored such a request. It is
	// only looked up.
	Former *Dedup
}

// recentKeys holds the keys of the events after keyIndexed.
//
// Keys are random, so each one put into the index would rewrite a page of its
// own. Instead a key is committed inside its event's record, and moves to the
// index in bulk. This map is only a cache of those records.
type recentKeys map[Key]event.ID

// indexEvery is the number of events between two such moves. It also bounds
// the records to read after a start.
const indexEvery = 1 << 15

// indexStep is the number of keys that one commit moves. All at once would
// rewrite most of the index, in memory that grows with the file.
const indexStep = 1 << 10

// keyMove is a move of recent keys to the index that is in progress. After a crash it
// starts again from the beginning.
type keyMove struct {
	upTo      event.ID
	remaining []Key // sorted, so that a step touches only one range of the index
}

func (t *txn) recent() (recentKeys, error) {
	if t.store.recent != nil {
		return t.store.recent, nil
	}
	recent := recentKeys{}
	var rec record
	for c := t.cursor(Query{From: event.ID(t.counter(keyIndexed)) + 1}); c.valid(); c.step() {
		// A damaged event loses its key, so that a repeat of it is delivered.
		if rec.decode(c.id, c.value) == nil && rec.key != (Key{}) {
			recent[rec.key] = rec.ID
		}
	}
	t.store.recent = recent
	return recent, nil
}

// original returns the event that rec is a duplicate of, or nil.
func (t *txn) original(rec *record, dedup Dedup) (*record, error) {
	if dedup.Key == (Key{}) {
		return nil, nil
	}
	recent, err := t.recent()
	if err != nil {
		return nil, err
	}
	id, ok := recent[dedup.Key]
	if !ok {
		id = event.ID(number(smallValueOf(t.tx.Bucket(bucketKeys), dedup.Key[:])))
	}
	var original *record
	if id != 0 {
		original, err = t.record(id)
	}
	if original == nil && err == nil && dedup.Former != nil {
		return t.original(rec, *dedup.Former)
	}
	if original != nil && dedup.Window > 0 && rec.ReceivedAt.Sub(original.ReceivedAt).Abs() > dedup.Window {
		return nil, err
	}
	return original, err
}

// registerKey makes rec the original for later events that have this key.
func (t *txn) registerKey(rec *record, key Key) error {
	rec.key = key
	if key == (Key{}) {
		return nil
	}
	if int64(rec.ID) <= t.counter(keyIndexed) || rec.ID <= t.store.move.upTo {
		delete(t.store.recent, key)
		return t.tx.Bucket(bucketKeys).Put(rec.key[:], idKey(rec.ID))
	}
	recent, err := t.recent()
	if err == nil {
		recent[key] = rec.ID
	}
	return err
}

// releaseKey frees the key of an event that is being deleted. In the index it is left for the sweep.
func (t *txn) releaseKey(rec *record) {
	if t.store.recent[rec.key] == rec.ID {
		delete(t.store.recent, rec.key)
	} else if rec.key != (Key{}) {
		t.keysReleased++
		t.count(keyReleased, max(int64(rec.ID)-t.counter(keyReleased), 0))
	}
}

// indexKeys moves some of the recent keys into the index, once there are enough.
func (t *txn) indexKeys() error {
	move := &t.store.move
	last := t.summaries.Sequence()
	if move.upTo == 0 && int64(last)-t.counter(keyIndexed) < indexEvery {
		return nil
	}
	recent, err := t.recent()
	if err != nil {
		return err
	}
	if move.upTo == 0 {
		sorted := slices.SortedFunc(maps.Keys(recent), func(a, b Key) int { return bytes.Compare(a[:], b[:]) })
		*move = keyMove{upTo: event.ID(last), remaining: sorted}
	}
	keys := t.tx.Bucket(bucketKeys)
	step := move.remaining[:min(len(move.remaining), indexStep)]
	for _, key := range step {
		if id := recent[key]; id != 0 && id <= move.upTo { // otherwise it has since been released or registered again
			if err := keys.Put(key[:], idKey(id)); err != nil {
				return err
			}
			delete(recent, key)
		}
	}
	move.remaining = move.remaining[len(step):]
	if len(move.remaining) == 0 {
		t.count(keyIndexed, int64(move.upTo)-t.counter(keyIndexed))
		*move = keyMove{}
	}
	return nil
}

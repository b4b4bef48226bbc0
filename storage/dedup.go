package storage

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"time"

	"hookloupe/storage/event"
)

// Key is a hashed dedup key. The zero Key matches nothing.
type Key [16]byte

// Dedup says which earlier event a request would be a repeat of.
type Dedup struct {
	Key Key
	// Window limits how far apart the two may be; zero is no limit.
	Window time.Duration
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

// keyMove is a move that is under way. One that a crash cuts short starts again.
type keyMove struct {
	upTo event.ID
	left []Key // sorted, so that a step stays within one stretch of the index
}

func (t *txn) recent() (recentKeys, error) {
	if t.store.recent != nil {
		return t.store.recent, nil
	}
	recent := recentKeys{}
	var rec record
	c := t.summaries.Cursor()
	for k, v := c.Seek(bytesOf(uint64(t.counter(keyIndexed)) + 1)); k != nil; k, v = c.Next() {
		if err := rec.decode(event.ID(number(k)), v); err != nil {
			return nil, err
		}
		if rec.key != (Key{}) {
			recent[rec.key] = rec.ID
		}
	}
	t.store.recent = recent
	return recent, nil
}

// original returns the event that rec repeats, or nil.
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
		id = event.ID(number(t.tx.Bucket(bucketKeys).Get(dedup.Key[:])))
	}
	if id == 0 {
		return nil, nil
	}
	original, err := t.record(id)
	if original != nil && dedup.Window > 0 && rec.ReceivedAt.Sub(original.ReceivedAt).Abs() > dedup.Window {
		return nil, err
	}
	return original, err
}

func repeatOf(id event.ID) string { return fmt.Sprintf("repeat of %d", id) }

func (r *record) markDuplicate(original *record) {
	r.State, r.DuplicateOf, r.Legs = event.Duplicate, original.ID, nil
	r.Reason = repeatOf(original.ID)
	if r.checksum != original.checksum || r.Size != original.Size {
		r.Reason += event.OtherBody
	}
}

func (t *txn) claim(rec *record, key Key) error {
	if rec.key = key; key == (Key{}) {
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

// release frees the key of an event that is being deleted.
func (t *txn) release(rec *record) error {
	if t.store.recent[rec.key] == rec.ID {
		delete(t.store.recent, rec.key)
	}
	if keys := t.tx.Bucket(bucketKeys); event.ID(number(keys.Get(rec.key[:]))) == rec.ID {
		return keys.Delete(rec.key[:])
	}
	return nil
}

// indexKeys moves some of the recent keys into the index, once there are enough.
func (t *txn) indexKeys() error {
	move, last := &t.store.move, t.summaries.Sequence()
	if move.upTo == 0 && int64(last)-t.counter(keyIndexed) < indexEvery {
		return nil
	}
	recent, err := t.recent()
	if err != nil {
		return err
	}
	if move.upTo == 0 {
		*move = keyMove{event.ID(last), slices.SortedFunc(maps.Keys(recent), func(a, b Key) int { return bytes.Compare(a[:], b[:]) })}
	}
	keys, step := t.tx.Bucket(bucketKeys), move.left[:min(len(move.left), indexStep)]
	for _, key := range step {
		if id := recent[key]; id != 0 && id <= move.upTo { // else it was released, or claimed again, since
			if err := keys.Put(key[:], idKey(id)); err != nil {
				return err
			}
			delete(recent, key)
		}
	}
	if move.left = move.left[len(step):]; len(move.left) == 0 {
		t.count(keyIndexed, int64(move.upTo)-t.counter(keyIndexed))
		*move = keyMove{}
	}
	return nil
}

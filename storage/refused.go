package storage

import (
	"bytes"
	"errors"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

// refusedLimits bound the number and the total size of stored refused requests.
type refusedLimits struct{ count, bytes int64 }

var defaultRefusedLimits = refusedLimits{count: 10_000, bytes: 256 << 20}

// refusedClasses is the number of groups that refusedKey has.
const refusedClasses = 3

// refusedKey sorts refused events in eviction order: first those without a signature
// to diagnose, then the others, and last those with a note, each group oldest first.
func refusedKey(rec *record) []byte {
	class := byte(0)
	if rec.Note != "" {
		class = 2
	} else if rec.Verdict == verify.Invalid || rec.Verdict == verify.Expired {
		class = 1
	}
	return append([]byte{class}, idKey(rec.ID)...)
}

// refusedSize is what e counts towards the limit on bytes.
func refusedSize(e *event.Event) int64 {
	size := int64(len(e.Body) + len(e.URL))
	for _, h := range e.Headers {
		size += int64(len(h.Name) + len(h.Value))
	}
	return size
}

// addRefused adds rec to the refused bucket, after evicting as many refused events as
// the limits require.
func (t *txn) addRefused(rec *record, e *event.Event) error {
	size := refusedSize(e)
	refused := t.tx.Bucket(bucketRefused)
	limits := t.store.limits
	for evicted := []byte(nil); t.counter(keyRefusedCount) >= limits.count || t.counter(keyRefusedBytes)+size > limits.bytes; {
		oldest, _ := refused.Cursor().First()
		if oldest == nil || bytes.Equal(oldest, evicted) { // a key that damage put out of order cannot be deleted
			break
		}
		evicted = bytes.Clone(oldest)
		if err := t.evict(evicted); err != nil {
			return err
		}
	}
	return t.putRefused(rec, size)
}

func (t *txn) putRefused(rec *record, size int64) error {
	t.count(keyRefusedCount, 1)
	t.count(keyRefusedBytes, size)
	return t.tx.Bucket(bucketRefused).Put(refusedKey(rec), bytesOf(uint64(size)))
}

// evict deletes an entry of the refused bucket, with its event. A damaged key may name an
// event that was accepted, which stays.
func (t *txn) evict(key []byte) error {
	id := event.ID(number(key[1:]))
	if state, err := decodeState(id, t.summaryOf(id)); err != nil || state == event.Refused {
		if _, err := t.removeByID(id); err != nil {
			return err
		}
	}
	return t.removeRefusedKey(key)
}

func (t *txn) removeRefused(rec *record) error { return t.removeRefusedKey(refusedKey(rec)) }

func (t *txn) removeRefusedKey(key []byte) error {
	refused := t.tx.Bucket(bucketRefused)
	size := refused.Get(key)
	if size == nil {
		return nil
	}
	t.count(keyRefusedCount, -1)
	t.count(keyRefusedBytes, -int64(number(size)))
	return refused.Delete(key)
}

// Admit accepts an event that this store holds as refused. It writes the new verdict,
// the dedup key and the queue entries in one commit, and reports whether the event was
// still refused.
func (s *Store) Admit(a *Arrival) (bool, error) {
	n, err := s.updateEach([]event.ID{a.Event.ID}, func(t *txn, rec *record) (bool, error) {
		// An imported event is not in the refused bucket.
		if rec.State != event.Refused || t.tx.Bucket(bucketRefused).Get(refusedKey(rec)) == nil {
			return false, nil
		}
		if err := t.removeRefused(rec); err != nil {
			return false, err
		}
		rec.Verdict, rec.Authentic, rec.Reason = a.Event.Verdict, a.Event.Authentic, a.Event.Reason
		rec.noAttempt = true
		if err := t.accept(rec, a.Claim); err != nil {
			return false, err
		}
		return true, errors.Join(t.noteAdmission(rec.ID), t.save(rec, event.Refused))
	})
	return n == 1, err
}

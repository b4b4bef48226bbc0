package storage

import (
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// refusedLimits bound what strangers can make us keep.
type refusedLimits struct{ count, bytes int64 }

var defaultRefusedLimits = refusedLimits{count: 10_000, bytes: 256 << 20}

// refusedKey sorts refused events in the order in which they go: those with
// no signature to study first, then by age.
func refusedKey(rec *record) []byte {
	class := byte(0)
	if rec.Verdict == verify.Invalid || rec.Verdict == verify.Expired {
		class = 1
	}
	return append([]byte{class}, idKey(rec.ID)...)
}

// keepRefused makes room for rec among the refused events, and lists it there.
func (t *txn) keepRefused(rec *record, e *event.Event) error {
	size := int64(len(e.Body) + len(e.URL))
	for _, h := range e.Headers {
		size += int64(len(h.Name) + len(h.Value))
	}
	refused, limits := t.tx.Bucket(bucketRefused), t.store.limits
	for t.counter(keyRefusedCount) >= limits.count || t.counter(keyRefusedBytes)+size > limits.bytes {
		oldest, _ := refused.Cursor().First()
		if oldest == nil {
			break
		}
		gone, err := t.record(event.ID(number(oldest[1:])))
		if err != nil || gone == nil {
			return errCorrupt
		}
		if err := t.remove(gone); err != nil {
			return err
		}
	}
	t.count(keyRefusedCount, 1)
	t.count(keyRefusedBytes, size)
	return refused.Put(refusedKey(rec), bytesOf(uint64(size)))
}

func (t *txn) forgetRefused(rec *record) error {
	refused := t.tx.Bucket(bucketRefused)
	size := refused.Get(refusedKey(rec))
	if size == nil {
		return nil
	}
	t.count(keyRefusedCount, -1)
	t.count(keyRefusedBytes, -int64(number(size)))
	return refused.Delete(refusedKey(rec))
}

// Admit gives an event that was refused here its new judgement, with its dedup
// key and queue entries, in one commit. It reports whether it was still refused.
func (s *Store) Admit(a *Arrival) (bool, error) {
	n, err := s.each([]event.ID{a.Event.ID}, func(t *txn, rec *record) (bool, error) {
		if rec.State != event.Refused || t.tx.Bucket(bucketRefused).Get(refusedKey(rec)) == nil { // an imported one is not listed
			return false, nil
		}
		if err := t.forgetRefused(rec); err != nil {
			return false, err
		}
		rec.Verdict, rec.Reason = a.Event.Verdict, a.Event.Reason
		if err := t.accept(rec, a.Claim); err != nil {
			return false, err
		}
		return true, t.save(rec, event.Refused)
	})
	return n == 1, err
}

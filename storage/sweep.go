package storage

import "bytes"

// A deleted event's dedup key stays in the index, where it names no event and so matches nothing.
// Keys are random, so deleting each one would rewrite a page of its own. Instead, deleting events
// advances a sweep that goes round the index in order.

const (
	// sweepPerDeletion is the number of keys that the sweep checks for each deleted event. While
	// events come and go, it keeps the unused keys to about a fifth of the index.
	sweepPerDeletion = 3
	// sweepStep is the number of keys that one commit of a whole sweep checks.
	sweepStep = 8192
)

// sweepKeys checks the next n keys of the index, or the rest of it, and deletes those of deleted events.
func (t *txn) sweepKeys(n int) error {
	if n == 0 {
		return nil
	}
	next, err := t.sweepFrom(t.meta.Get(keySwept), n)
	if err != nil {
		return err
	}
	return t.meta.Put(keySwept, next)
}

// sweepFrom checks up to n keys, and returns the one after them, or nil at the index's end.
func (t *txn) sweepFrom(start []byte, n int) (next []byte, err error) {
	keys, summaries := t.tx.Bucket(bucketKeys), t.summaries.Cursor()
	oldest, _ := summaries.First()
	released := uint64(t.counter(keyReleased))
	var unused [][]byte
	c := keys.Cursor()
	key, id := c.Seek(start)
	for ; key != nil && n > 0; key, id = c.Next() {
		n--
		// Events are mostly deleted oldest first, so few ids need to be looked up.
		found := oldest
		if number(id) > released {
			continue
		} else if bytes.Compare(id, oldest) > 0 {
			found, _ = summaries.Seek(id)
		}
		if !bytes.Equal(found, id) {
			unused = append(unused, key)
		}
	}
	next = bytes.Clone(key)
	for _, key := range unused {
		if err := keys.Delete(key); err != nil {
			return nil, err
		}
	}
	return next, nil
}

// sweepAllKeys deletes every unused key, in commits small enough not to delay capture.
func (s *Store) sweepAllKeys() error {
	for start := []byte{}; start != nil; {
		if err := s.update(0, func(t *txn) (err error) {
			start, err = t.sweepFrom(start, sweepStep)
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

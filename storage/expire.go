package storage

import (
	"sync"
	"time"

	"hookloupe/storage/event"
)

// ageBlock is the number of ids that share one entry of ages.
const ageBlock = 1024

// ages lets Expire skip the blocks of ids that hold nothing old. Imports put
// old events after new ones, so it cannot just stop at the first young event.
// The first Expire reads every summary to fill it.
type ages struct {
	sync.Mutex
	// oldest has, for each block that can gain no more events, a time before
	// which none of its events was received.
	oldest []time.Time
}

// never is the age of a block without events: later than any that is stored.
var never = time.Unix(1<<41, 0)

// Expire deletes the events received before the given time, except those that
// a target still has queued, and returns how many went.
func (s *Store) Expire(before time.Time) (int, error) {
	s.ages.Lock()
	defer s.ages.Unlock()
	var last uint64
	if err := s.view(func(t *txn) error { last = t.summaries.Sequence(); return nil }); err != nil {
		return 0, err
	}
	expired := func(rec *record) bool { return rec.ReceivedAt.Before(before) && !rec.Waiting() }
	deleted := 0
	for block := 0; uint64(block)*ageBlock < last; block++ {
		known := block < len(s.ages.oldest)
		if known && !s.ages.oldest[block].Before(before) {
			continue
		}
		ids, oldest, err := s.survey(block, expired)
		if err != nil {
			return deleted, err
		}
		// The commit asks again: a retry may have queued an event since.
		n, err := s.deleteIf(ids, expired)
		if deleted += n; err != nil {
			return deleted, err
		}
		if n < len(ids) {
			oldest = time.Time{}
		}
		if known {
			s.ages.oldest[block] = oldest
		} else if uint64(block+1)*ageBlock <= last {
			s.ages.oldest = append(s.ages.oldest, oldest)
		}
	}
	return deleted, nil
}

// survey lists a block's expired events, and finds the oldest of the others.
func (s *Store) survey(block int, expired func(*record) bool) (ids []event.ID, oldest time.Time, err error) {
	oldest = never
	err = s.view(func(t *txn) error {
		var rec record
		start := event.ID(block) * ageBlock
		for w := t.walk(Query{From: start + 1, To: start + ageBlock}); w.valid(); w.step() {
			if err := rec.decode(w.id, w.value); err != nil {
				return err
			}
			if expired(&rec) {
				ids = append(ids, rec.ID)
			} else if rec.ReceivedAt.Before(oldest) {
				oldest = rec.ReceivedAt
			}
		}
		return nil
	})
	return ids, oldest, err
}

package storage

import (
	"errors"
	"sync"
	"time"

	"hookloupe/storage/event"
)

// ageBlock is the number of ids that share one entry of the ageIndex.
const ageBlock = 1024

// ageIndex lets Expire skip the blocks of ids that hold nothing old. Imports put
// old events after new ones, so it cannot just stop at the first recent event.
// The first Expire reads every summary to fill it.
type ageIndex struct {
	sync.Mutex
	// oldest has, for each block that can gain no more events, a time before
	// which none of its events was received.
	oldest []time.Time
}

// never is the age of a block without events: later than any that is stored.
var never = time.Unix(1<<41, 0)

// Expire deletes the events received before the given time, except those that
// have a note or that a target still has queued, and returns how many it deleted.
func (s *Store) Expire(before time.Time) (int, error) {
	s.ages.Lock()
	defer s.ages.Unlock()
	var last uint64
	if err := s.view(func(t *txn) error {
		last = t.summaries.Sequence()
		return nil
	}); err != nil {
		return 0, err
	}
	expired := func(rec *record) bool { return rec.ReceivedAt.Before(before) && !rec.Waiting() && rec.Note == "" }
	deleted := 0
	var damage error
	for block := 0; uint64(block)*ageBlock < last; block++ {
		known := block < len(s.ages.oldest)
		if known && !s.ages.oldest[block].Before(before) {
			continue
		}
		ids, oldest, err := s.scanBlock(block, expired)
		if err != nil {
			return deleted, err
		}
		// The commit tests each event again, since it may have been queued or given a note after the scan.
		n, err := s.deleteIf(ids, expired)
		deleted += n
		switch {
		case errors.Is(err, ErrDamaged):
			// A lost page would fail the commit again, and with it the arrivals that share it.
			damage, oldest = err, never
		case err != nil:
			return deleted, err
		case n < len(ids):
			oldest = time.Time{}
		}
		if known {
			s.ages.oldest[block] = oldest
		} else if uint64(block+1)*ageBlock <= last {
			s.ages.oldest = append(s.ages.oldest, oldest)
		}
	}
	return deleted, damage
}

// scanBlock lists a block's expired events, and finds the oldest of the others.
func (s *Store) scanBlock(block int, expired func(*record) bool) (ids []event.ID, oldest time.Time, err error) {
	oldest = never
	err = s.view(func(t *txn) error {
		var rec record
		t.readAhead()
		start := event.ID(block) * ageBlock
		for c := t.cursor(Query{From: start + 1, To: start + ageBlock}); c.valid(); c.step() {
			if rec.decode(c.id, c.value) != nil {
				t.noteDamage(c.id) // it stays, since it may be recent or have a note
				continue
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

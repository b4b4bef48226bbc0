package storage

import (
	"errors"
	"time"

	bolt "go.etcd.io/bbolt"
)

const (
	// One commit takes at most this many writes, and stops taking more at this size.
	maxBatch      = 1024
	maxBatchBytes = 16 << 20

	// A patient write waits this long for company, or until it has this many.
	patientWait  = 20 * time.Millisecond
	patientBatch = 128

	// The file grows by a sixteenth at a time, within these bounds.
	minGrowth = 256 << 10
	maxGrowth = 16 << 20
)

var errNotWritable = errors.New("the database is closed")

// write is one change for the writer. An error from apply fails the whole
// commit, so it is only for faults of the file.
type write struct {
	size int
	// patient is set where nobody waits for the commit.
	patient bool
	apply   func(*txn) error
	// done runs on the writer after the commit, and must not block.
	done func(error)
}

func (s *Store) submit(w write) {
	s.closing.RLock()
	defer s.closing.RUnlock()
	if s.closed || s.writes == nil {
		w.done(errNotWritable)
		return
	}
	s.writes <- w
}

// update returns once apply's changes are on disk.
func (s *Store) update(size int, apply func(*txn) error) error {
	done := make(chan error, 1)
	s.submit(write{size: size, apply: apply, done: func(err error) { done <- err }})
	return <-done
}

// writer commits whatever is waiting, again and again: a lone write waits for
// nobody, and under load many share one sync.
func (s *Store) writer() {
	defer close(s.stopped)
	var batch []write
	for first := range s.writes {
		batch = s.gather(append(batch[:0], first))
		err := s.commit(batch)
		for _, w := range batch {
			w.done(err)
		}
		clear(batch)
	}
	// Commands open the file for one commit, and would begin the same move for ever.
	for s.move.upTo != 0 {
		_ = s.commit(nil) // a failure ends the move, and loses nothing
	}
}

// gather adds the writes that can share the first one's commit.
func (s *Store) gather(batch []write) []write {
	size, patient := batch[0].size, batch[0].patient
	var timeUp <-chan time.Time
	if patient {
		timeUp = time.After(patientWait)
	}
	for size < maxBatchBytes && len(batch) < maxBatch && (len(s.writes) > 0 || patient && len(batch) < patientBatch) {
		select {
		case next, open := <-s.writes:
			if !open {
				return batch
			}
			batch, size, patient = append(batch, next), size+next.size, patient && next.patient
		case <-timeUp:
			patient = false
		}
	}
	return batch
}

func (s *Store) commit(batch []write) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.swap.RLock()
	defer s.swap.RUnlock()
	var t *txn
	err := s.guard(func() error {
		return s.db.Update(func(tx *bolt.Tx) error {
			s.db.AllocSize = int(min(max(tx.Size()/16, minGrowth), maxGrowth))
			if len(batch) == 1 { // a burst would only write everything twice
				s.spare.fill(tx)
			}
			t = newTxn(s, tx)
			for _, w := range batch {
				if err := w.apply(t); err != nil {
					return err
				}
			}
			return errors.Join(t.indexKeys(), t.flushCounters())
		})
	})
	if err != nil {
		s.recent, s.move = nil, keyMove{} // they may hold claims that were rolled back
		return err
	}
	if s.options.Committed != nil {
		for _, summary := range t.added {
			s.options.Committed(summary)
		}
	}
	return nil
}

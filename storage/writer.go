package storage

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	bolt "go.etcd.io/bbolt"

	"hookloupe/storage/event"
)

const (
	// One commit takes at most this many writes, and stops taking more at this size.
	maxBatch      = 1024
	maxBatchBytes = 16 << 20

	// A deferrable write waits this long to share a commit, or until the batch has this
	// many writes.
	deferrableWait  = 20 * time.Millisecond
	deferrableBatch = 128

	// The file grows by a sixteenth at a time, within these bounds.
	minGrowth = 256 << 10
	maxGrowth = 16 << 20
)

var errNotWritable = errors.New("the database is closed")

// write is one change for the writer. An error from apply fails the whole
// commit, so it is only for a file that is damaged or cannot be written.
type write struct {
	size int
	// deferrable is set where nobody waits for the commit.
	deferrable bool
	apply      func(*txn) error
	// done runs on the writer after the commit, and must not block.
	done func(error)
}

func (s *Store) submit(w write) {
	s.closing.RLock()
	defer s.closing.RUnlock()
	if s.closed.Load() || s.writes == nil {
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

// writer commits the pending writes in batches until the store is closed. A single
// write is committed at once, and under load many writes share one sync.
func (s *Store) writer() {
	defer close(s.stopped)
	watch := time.NewTicker(watchInterval)
	defer watch.Stop()
	var batch []write
	for first, open := s.nextWrite(watch.C); open; first, open = s.nextWrite(watch.C) {
		batch = s.collectBatch(append(batch[:0], first))
		began := time.Now()
		err := s.commit(batch)
		s.pacer.committed(batch, began)
		for _, w := range batch {
			w.done(err)
		}
		clear(batch)
	}
	// Finish a key move that is in progress. A command opens the file for only one commit,
	// so otherwise every command would restart the same move.
	for s.move.upTo != 0 {
		_ = s.commit(nil) // a failure ends the move, and loses nothing
	}
	s.watchFile()
}

// nextWrite waits for a write, and checks on the file meanwhile. open is false once the store is closed.
func (s *Store) nextWrite(watch <-chan time.Time) (w write, open bool) {
	for {
		select {
		case w, open = <-s.writes:
			return w, open
		case <-watch:
			s.watchFile()
		}
	}
}

// collectBatch adds the writes that can share the first one's commit.
func (s *Store) collectBatch(batch []write) []write {
	batch = s.takeWrites(batch, 0, 0)
	if awaited(batch) == 0 {
		return s.takeWrites(batch, deferrableBatch, deferrableWait)
	}
	wanted, wait := s.pacer.wanted(batch)
	return s.takeWrites(batch, wanted, wait)
}

// takeWrites adds the pending writes to batch, and waits for more until it has the number
// wanted. A batch that nobody waits for stops waiting as soon as someone does.
func (s *Store) takeWrites(batch []write, wanted int, wait time.Duration) []write {
	size, deferrable := 0, awaited(batch) == 0
	for _, w := range batch {
		size += w.size
	}
	var timeUp <-chan time.Time
	if wait <= 0 {
		wanted = 0
	} else if len(batch) < wanted {
		timeUp = time.After(wait)
	}
	for size < maxBatchBytes && len(batch) < maxBatch && (len(s.writes) > 0 || len(batch) < wanted) {
		select {
		case next, open := <-s.writes:
			if !open {
				return batch
			}
			batch = append(batch, next)
			size += next.size
			if deferrable && !next.deferrable {
				wanted = 0
			}
		case <-timeUp:
			wanted = 0
		}
	}
	return batch
}

// commit returns nil only if the batch is on disk, in a file that has a name.
func (s *Store) commit(batch []write) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	var added []event.Summary
	err := s.rescue(s.held.check())
	if err == nil {
		added, err = s.transact(batch)
		lost := s.held.committed()
		if errors.Is(lost, errOverwritten) {
			err = fmt.Errorf("%s %w during the commit", s.name(), lost)
		}
		err = cmp.Or(s.rescue(lost), err)
	}
	if err != nil {
		// Both may hold keys that were rolled back.
		s.recent = nil
		s.move = keyMove{}
		return cmp.Or(s.remap(), err)
	}
	s.commits.notify()
	if s.options.Committed != nil {
		for _, summary := range added {
			s.options.Committed(summary)
		}
	}
	return nil
}

// transact applies the batch in one transaction, and returns the events that it added.
func (s *Store) transact(batch []write) (added []event.Summary, err error) {
	s.swap.RLock()
	defer s.swap.RUnlock()
	err = s.guard(func() error {
		return s.db.Update(func(tx *bolt.Tx) error {
			s.db.AllocSize = int(min(max(tx.Size()/16, minGrowth), maxGrowth))
			if len(batch) == 1 { // in a burst, zeroing would write every page twice
				s.preallocator.fill(tx)
			}
			t := newTxn(s, tx)
			t.added = make([]event.Summary, 0, awaited(batch))
			for _, w := range batch {
				if err := w.apply(t); err != nil {
					return err
				}
			}
			added, s.last = t.added, lastCommit{tx.ID(), t.summaries.Sequence()}
			t.recountStates()
			return errors.Join(t.indexKeys(), t.sweepKeys(sweepPerDeletion*t.keysReleased), t.dropEmptyBlocks(), t.flushChanges(), t.flushCounters())
		})
	})
	return added, err
}

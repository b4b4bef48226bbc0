package storage

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	bolt "go.etcd.io/bbolt"
)

const (
	// The file grows by a sixteenth at a time, within these bounds.
	minGrowth = 256 << 10
	maxGrowth = 16 << 20
	// Each growth costs a sync, so a burst raises the lower bound.
	minBurstGrowth = 8 << 20
)

var errNotWritable = errors.New("the database is closed")

// write is one change for the writer. An error from apply fails the whole
// commit, so it is only for a file that is damaged or cannot be written.
type write struct {
	size int
	// deferrable is set where nobody waits for the commit.
	deferrable bool
	// blocking is set where the caller does nothing else until the commit, as a sender's request does.
	blocking bool
	apply    func(*txn) error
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
	s.submit(write{size: size, blocking: true, apply: apply, done: func(err error) { done <- err }})
	return <-done
}

// writer commits the pending writes in batches until the store is closed. A single
// write is committed at once, and under load many writes share one sync.
func (s *Store) writer() {
	defer close(s.stopped)
	watch := time.NewTicker(watchInterval)
	defer watch.Stop()
	b := &batch{pending: s.writes}
	for first, open := s.nextWrite(watch.C); open; first, open = s.nextWrite(watch.C) {
		b.start(first)
		b.finish(s.commit(b))
	}
	// Finish a key move that is in progress. A command opens the file for only one commit,
	// so otherwise every command would restart the same move.
	for s.move.upTo != 0 {
		_ = s.commit(b) // a failure ends the move, and loses nothing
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

// commit returns nil only if the batch is on disk, in a file that has a name.
func (s *Store) commit(b *batch) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	err := s.rescue(s.held.check())
	if err == nil {
		err = s.transact(b)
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
		for _, summary := range b.added {
			s.options.Committed(summary)
		}
	}
	return nil
}

// transact applies the batch in one transaction.
func (s *Store) transact(b *batch) error {
	s.swap.RLock()
	defer s.swap.RUnlock()
	return s.guard(func() error {
		return s.db.Update(func(tx *bolt.Tx) error {
			s.db.AllocSize = int(min(max(tx.Size()/16, minGrowth), maxGrowth))
			if b.isBurst() {
				s.db.AllocSize = max(s.db.AllocSize, minBurstGrowth)
			}
			if b.isLone() { // in a burst, zeroing would write every page twice
				s.preallocator.fill(tx)
			}
			t := newTxn(s, tx)
			t.added = b.added
			for w := range b.all {
				if err := w.apply(t); err != nil {
					return err
				}
			}
			b.added, s.last = t.added, lastCommit{tx.ID(), t.summaries.Sequence()}
			t.recountStates()
			return errors.Join(t.indexKeys(), t.sweepKeys(sweepPerDeletion*t.keysReleased), t.dropEmptyBlocks(), t.flushChanges(), t.flushCounters())
		})
	})
}

package storage

import (
	"context"
	"slices"
	"sync"
	"time"

	"hookloupe/storage/event"
	"hookloupe/storage/filter"
)

// skimPause follows a skim of new commits. Without it, each commit of a burst would cost one.
const skimPause = 20 * time.Millisecond

// feedWaiters are the followers that have read everything. One goroutine skims the new
// summaries for all of them, so that an idle follower costs only its filter's test.
// The writer never takes the lock.
type feedWaiters struct {
	sync.Mutex
	all []*feedWaiter
	// changed tells the goroutine that a waiter came or left. It is nil while none runs.
	changed chan struct{}
}

type feedWaiter struct {
	filter *filter.Filter
	cursor FeedCursor
	// news is set if the follower has to read for itself, and woken is then closed.
	news  bool
	woken chan struct{}
}

// AwaitFeed waits until Feed may have news for q, or ctx ends. q's cursor must be that of a page
// from this store without More. It returns that cursor, moved past events that are no news.
func (s *Store) AwaitFeed(ctx context.Context, q FeedQuery) (FeedCursor, error) {
	f, err := filter.Parse(q.Filter, time.Now())
	if err != nil || ctx.Err() != nil {
		return q.Cursor, err
	}
	w := &feedWaiter{filter: f, cursor: q.Cursor, woken: make(chan struct{})}
	s.changeWaiters(func(all []*feedWaiter) []*feedWaiter { return append(all, w) })
	select {
	case <-w.woken:
	case <-ctx.Done():
		s.changeWaiters(func(all []*feedWaiter) []*feedWaiter {
			return slices.DeleteFunc(all, func(other *feedWaiter) bool { return other == w })
		})
	}
	return w.cursor, nil
}

func (s *Store) changeWaiters(change func([]*feedWaiter) []*feedWaiter) {
	s.waiters.Lock()
	defer s.waiters.Unlock()
	s.waiters.all = change(s.waiters.all)
	if s.waiters.changed == nil {
		s.waiters.changed = make(chan struct{}, 1)
		go s.serveWaiters(s.waiters.changed)
		return
	}
	select {
	case s.waiters.changed <- struct{}{}:
	default:
	}
}

// serveWaiters runs until nobody waits.
func (s *Store) serveWaiters(changed <-chan struct{}) {
	var previous <-chan struct{}
	for {
		committed := s.NextCommit()
		s.wakeWaiters()
		if committed != previous { // without a commit, the skim was only for a new waiter
			time.Sleep(skimPause)
		}
		if s.retire() {
			return
		}
		select {
		case <-committed:
		case <-changed:
		}
		previous = committed
	}
}

// retire reports whether nobody waits. If so, the next waiter starts another goroutine.
func (s *Store) retire() bool {
	s.waiters.Lock()
	defer s.waiters.Unlock()
	if len(s.waiters.all) == 0 {
		s.waiters.changed = nil
	}
	return s.waiters.changed == nil
}

// wakeWaiters wakes those that may have news.
func (s *Store) wakeWaiters() {
	s.waiters.Lock()
	defer s.waiters.Unlock()
	err := s.view(func(t *txn) error { return t.skim(s.waiters.all) })
	s.waiters.all = slices.DeleteFunc(s.waiters.all, func(w *feedWaiter) bool {
		wake := w.news || err != nil // its own read reports the error
		if wake {
			close(w.woken)
		}
		return wake
	})
}

// skim decodes each new summary once. It sets news for the waiters that one matches, or whose
// cursors would pass a deletion, damage or an admission, and moves the others' cursors to the end.
func (t *txn) skim(waiters []*feedWaiter) error {
	var admitted uint64
	if admissions := t.tx.Bucket(bucketAdmissions); admissions != nil {
		admitted = admissions.Sequence()
	}
	last := event.ID(t.summaries.Sequence())
	after, needsSubject := last, false
	for _, w := range waiters {
		w.news = w.cursor.Admissions != admitted
		after, needsSubject = min(after, w.cursor.After), needsSubject || w.filter.NeedsSubject()
	}
	var rec record
	summaries := t.cursor(Query{From: after + 1})
	for id := after + 1; id <= last; id++ {
		deleted := summaries.id != id
		if !deleted {
			err := rec.decode(id, summaries.value)
			if err == nil && needsSubject {
				err = t.loadSubject(&rec)
			}
			deleted = err != nil // either is news
			summaries.step()
		}
		quiet := false
		for _, w := range waiters {
			if !w.news && id > w.cursor.After {
				w.news = deleted || isFed(&rec) && w.filter.MatchSummary(&rec.Summary)
			}
			quiet = quiet || !w.news
		}
		if !quiet {
			return nil
		}
	}
	for _, w := range waiters {
		if !w.news && w.cursor.After < last {
			w.cursor.After, w.cursor.Anchor, w.cursor.AnchorAt = last, rec.ID, rec.ReceivedAt
		}
	}
	return nil
}

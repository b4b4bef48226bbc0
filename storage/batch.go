package storage

import (
	"time"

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

	// From minBurst senders on, a commit waits for more of them, for maxBurstWait at most.
	minBurst     = 12
	maxBurstWait = 5 * time.Millisecond
)

// batch gathers the writes of one commit after another.
//
// A commit writes some ten pages and syncs twice, however few events it has, and in a burst
// the processor time for that is taken from the requests. The senders that the last commit
// released are about to send again. So the next one waits for most of them, and leaves the
// others to keep the processors busy while it syncs.
type batch struct {
	pending <-chan write
	writes  []write
	size    int
	awaited int             // the writes that are not deferrable
	senders int             // the blocking writes
	added   []event.Summary // the events that the writes have stored

	// The batch waits until it has the writes wanted, or until the deadline.
	wanted   int
	deadline time.Time
	fullAt   time.Time
}

// start begins a new batch, with first and the writes that are pending.
func (b *batch) start(first write) {
	released := b.senders
	b.size, b.awaited, b.senders, b.wanted, b.fullAt = 0, 0, 0, 0, time.Now()
	b.add(first)
	b.take(0, time.Time{})
	if b.awaited == 0 {
		b.take(deferrableBatch, time.Now().Add(deferrableWait))
	} else if senders := released + b.senders; senders >= minBurst {
		b.wanted = senders * 4 / 5
	}
}

// all yields the writes. In a burst it waits for more of them, a few at a time, so that
// the earlier ones are applied meanwhile.
func (b *batch) all(yield func(write) bool) {
	const few = 6
	for i := 0; i < len(b.writes) && yield(b.writes[i]); i++ {
		if i == len(b.writes)-1 && len(b.writes) < b.wanted {
			b.take(min(b.wanted, len(b.writes)+few), b.deadline)
		}
	}
	b.fullAt = time.Now()
}

func (b *batch) isBurst() bool { return b.wanted > 0 }

// isLone reports whether the batch has one write, and will get no more.
func (b *batch) isLone() bool { return len(b.writes) == 1 && !b.isBurst() }

// finish reports the commit's result to each write.
func (b *batch) finish(err error) {
	// The quicker a commit is, the less a wait for it is worth.
	b.deadline = time.Now().Add(min(3*time.Since(b.fullAt), maxBurstWait))
	for _, w := range b.writes {
		w.done(err)
	}
	clear(b.writes)
	clear(b.added)
	b.writes, b.added = b.writes[:0], b.added[:0]
}

func (b *batch) add(w write) {
	b.writes = append(b.writes, w)
	b.size += w.size
	if !w.deferrable {
		b.awaited++
	}
	if w.blocking {
		b.senders++
	}
}

// take adds the pending writes, and waits until there are as many as wanted. A batch that
// nobody waits for stops waiting as soon as someone does.
func (b *batch) take(wanted int, deadline time.Time) {
	var timeUp <-chan time.Time
	if wait := time.Until(deadline); wait > 0 && len(b.writes) < wanted {
		timeUp = time.After(wait)
	}
	for b.size < maxBatchBytes && len(b.writes) < maxBatch && (len(b.pending) > 0 || timeUp != nil && len(b.writes) < wanted) {
		select {
		case next, open := <-b.pending:
			if !open {
				return
			}
			if b.awaited == 0 && !next.deferrable {
				timeUp = nil
			}
			b.add(next)
		case <-timeUp:
			timeUp = nil
		}
	}
}

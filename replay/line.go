package replay

import (
	"container/heap"
	"slices"
	"time"

	"hookloupe/storage/event"
)

// line is a worker's view of its queue: a cursor over the stored entries, and
// the retries that wait. Retries wait on the monotonic clock, so setting the
// wall clock neither hurries nor strands them.
type line struct {
	fetch  func(after event.ID) ([]event.ID, error)
	cursor event.ID
	ready  []event.ID // in arrival order
	// held is every entry that is ready, in flight, unrecorded or waiting to retry.
	held    map[event.ID]bool
	retries retryHeap
	// passed is set when a rewound cursor stepped over a held entry, which may
	// have been queued anew by the time it is done.
	passed map[event.ID]bool
}

// next takes the entry to try now, or gives 0. first is false for a retry. With
// early set, a retry that is not due yet is better than nothing.
func (l *line) next(early bool) (id event.ID, first bool, err error) {
	if due, ok := l.nextRetry(); ok && !due.After(time.Now()) {
		return heap.Pop(&l.retries).(retry).id, false, nil
	}
	if err := l.refill(); err != nil {
		return 0, false, err
	}
	switch {
	case len(l.ready) > 0:
		id, l.ready = l.ready[0], l.ready[1:]
		return id, true, nil
	case early && len(l.retries) > 0:
		return heap.Pop(&l.retries).(retry).id, false, nil
	default:
		return 0, false, nil
	}
}

func (l *line) refill() error {
	for len(l.ready) == 0 {
		ids, err := l.fetch(l.cursor)
		if len(ids) == 0 {
			return err
		}
		l.cursor = ids[len(ids)-1]
		for _, id := range ids {
			if l.held[id] {
				l.passed[id] = true
			} else {
				l.held[id], l.ready = true, append(l.ready, id)
			}
		}
	}
	return nil
}

// rewind starts again at the oldest entry.
func (l *line) rewind() {
	for _, id := range l.ready {
		delete(l.held, id)
	}
	l.cursor, l.ready = 0, nil
	if l.passed == nil {
		l.passed = map[event.ID]bool{}
	}
}

// putBack returns an entry that was never sent to its place.
func (l *line) putBack(id event.ID) {
	if id > l.cursor { // the cursor was rewound meanwhile, and will find it
		delete(l.held, id)
		return
	}
	at, _ := slices.BinarySearch(l.ready, id)
	l.ready = slices.Insert(l.ready, at, id)
}

func (l *line) retryAt(id event.ID, due time.Time) { heap.Push(&l.retries, retry{id, due}) }

// done lets go of an entry that left the queue.
func (l *line) done(id event.ID) {
	if l.passed[id] {
		delete(l.passed, id)
		l.putBack(id) // to be looked at once more
		return
	}
	delete(l.held, id)
}

func (l *line) nextRetry() (time.Time, bool) {
	if len(l.retries) == 0 {
		return time.Time{}, false
	}
	return l.retries[0].due, true
}

type retry struct {
	id  event.ID
	due time.Time
}

type retryHeap []retry

func (h retryHeap) Len() int           { return len(h) }
func (h retryHeap) Less(i, j int) bool { return h[i].due.Before(h[j].due) }
func (h retryHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *retryHeap) Push(x any)        { *h = append(*h, x.(retry)) }

func (h *retryHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

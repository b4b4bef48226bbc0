package replay

import (
	"container/heap"
	"slices"
	"time"

	"hookloupe/storage/event"
)

// queueCursor is a worker's position in its stored queue, together with the
// entries that wait for a retry. Retries use the monotonic clock, so a change of
// the wall clock does not move them.
type queueCursor struct {
	fetch    func(after event.ID) ([]event.ID, error)
	position event.ID   // the last id that was fetched
	ready    []event.ID // in arrival order
	// held is every entry that is ready, in flight, unrecorded or waiting for a retry.
	// It keeps a rewind from loading an entry twice.
	held    map[event.ID]bool
	retries retryHeap
	// skipped is the entries that were held during a rewind, or met again while held.
	// They may have changed in the store meanwhile, so release reads them once more.
	skipped map[event.ID]bool
}

// next takes the entry to attempt now, or returns 0. fromQueue is false if it was
// waiting for a retry. If early is set and no other entry is ready, next takes the
// soonest retry before it is due.
func (c *queueCursor) next(early bool) (id event.ID, fromQueue bool, err error) {
	if due, ok := c.nextRetry(); ok && !due.After(time.Now()) {
		return heap.Pop(&c.retries).(retry).id, false, nil
	}
	if err := c.refill(); err != nil {
		return 0, false, err
	}
	switch {
	case len(c.ready) > 0:
		id, c.ready = c.ready[0], c.ready[1:]
		return id, true, nil
	case early && len(c.retries) > 0:
		return heap.Pop(&c.retries).(retry).id, false, nil
	default:
		return 0, false, nil
	}
}

// refill reads stored entries until one is ready or none is left.
func (c *queueCursor) refill() error {
	for len(c.ready) == 0 {
		ids, err := c.fetch(c.position)
		if len(ids) == 0 {
			return err
		}
		c.position = ids[len(ids)-1]
		for _, id := range ids {
			if c.held[id] {
				c.skipped[id] = true
			} else {
				c.held[id] = true
				c.ready = append(c.ready, id)
			}
		}
	}
	return nil
}

// rewind starts again at the oldest entry. The entries that wait for a retry are read
// again too, since their stored due time may have changed.
func (c *queueCursor) rewind() {
	for _, id := range c.ready {
		delete(c.held, id)
	}
	for _, r := range c.retries {
		delete(c.held, r.id)
	}
	c.position = 0
	c.ready = nil
	c.retries = nil
	for id := range c.held {
		c.skipped[id] = true
	}
}

// take takes one entry out of turn, unless it is in flight or waits for a retry.
func (c *queueCursor) take(id event.ID) bool {
	if at, found := slices.BinarySearch(c.ready, id); found {
		c.ready = slices.Delete(c.ready, at, at+1)
		return true
	}
	if c.held[id] {
		return false
	}
	c.held[id] = true
	return true
}

// putBack returns an entry that was not sent to its place in arrival order.
func (c *queueCursor) putBack(id event.ID) {
	if id > c.position { // after a rewind, refill will load it again
		delete(c.held, id)
		return
	}
	at, _ := slices.BinarySearch(c.ready, id)
	c.ready = slices.Insert(c.ready, at, id)
}

// retryAt holds an entry back until due.
func (c *queueCursor) retryAt(id event.ID, due time.Time) {
	delete(c.skipped, id)
	heap.Push(&c.retries, retry{id, due})
}

// retryAfterCommit is retryAt for an outcome that has just been committed. If there was
// a rewind meanwhile, the stored due time may be another, so the entry is read again.
func (c *queueCursor) retryAfterCommit(id event.ID, due time.Time) {
	if c.skipped[id] {
		c.release(id)
		return
	}
	c.retryAt(id, due)
}

// release forgets an entry that has left the stored queue.
func (c *queueCursor) release(id event.ID) {
	if c.skipped[id] {
		delete(c.skipped, id)
		c.putBack(id)
		return
	}
	delete(c.held, id)
}

func (c *queueCursor) nextRetry() (time.Time, bool) {
	if len(c.retries) == 0 {
		return time.Time{}, false
	}
	return c.retries[0].due, true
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

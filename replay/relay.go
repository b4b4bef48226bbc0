package replay

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"hookloupe/storage/event"
)

// maxRelayed is how much of an answer can be passed on to a waiting sender.
const maxRelayed = 32 << 20

// relay connects senders who wait for the handler's own answer to the workers.
type relay struct {
	used    atomic.Bool
	stopped chan struct{}

	mu      sync.Mutex
	waiters map[event.ID][]*waiter
}

type waiter struct {
	target string
	answer chan *event.Delivery // nil for no answer
}

// keep is how much of an answer a worker must read.
func (r *relay) keep() int {
	if r.used.Load() {
		return maxRelayed
	}
	return MaxKept
}

// ExpectRelay says that Await will be used. Call it before Run.
func (d *Dispatcher) ExpectRelay() { d.relay.used.Store(true) }

// Await returns the latest answer of target to the event, waiting for the
// first if need be. It gives nil if the handler cannot be reached, gave no
// answer, or ctx ended.
func (d *Dispatcher) Await(ctx context.Context, id event.ID, target string) *event.Delivery {
	w := &waiter{target: target, answer: make(chan *event.Delivery, 1)}
	d.relay.add(id, w)
	defer d.relay.remove(id, w)
	// Workers answer after their commit, so an answer is in the store or still to come.
	e, err := d.store.Event(id)
	if err != nil || e == nil || e.Leg(target) == nil {
		return nil
	}
	for _, delivery := range slices.Backward(e.Deliveries) {
		if delivery.Target == target && delivery.Trigger != event.ByEdit && len(w.answer) == 0 {
			return answerOrNil(&delivery)
		}
	}
	select {
	case answer := <-w.answer:
		return answerOrNil(answer)
	case <-ctx.Done():
	case <-d.relay.stopped:
		if len(w.answer) > 0 {
			return answerOrNil(<-w.answer)
		}
	}
	return nil
}

func answerOrNil(d *event.Delivery) *event.Delivery {
	if d == nil || d.Error != "" {
		return nil
	}
	return d
}

func (r *relay) add(id event.ID, w *waiter) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.waiters == nil {
		r.waiters = map[event.ID][]*waiter{}
	}
	r.waiters[id] = append(r.waiters[id], w)
}

func (r *relay) remove(id event.ID, w *waiter) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.waiters[id] = slices.DeleteFunc(r.waiters[id], func(other *waiter) bool { return other == w }); len(r.waiters[id]) == 0 {
		delete(r.waiters, id)
	}
}

func (r *relay) answered(id event.ID, d *event.Delivery) {
	r.mu.Lock()
	defer r.mu.Unlock()
	tell(r.waiters[id], d.Target, d)
}

func (r *relay) unreachable(target string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, waiters := range r.waiters {
		tell(waiters, target, nil)
	}
}

func tell(waiters []*waiter, target string, d *event.Delivery) {
	for _, w := range waiters {
		if w.target == target && len(w.answer) == 0 {
			w.answer <- d
		}
	}
}

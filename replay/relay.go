package replay

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"hookloupe/storage/event"
)

// maxRelayed is how much of a handler's response can be passed on to a waiting sender.
const maxRelayed = 32 << 20

// relay passes handlers' responses from the workers to the senders that wait for them.
type relay struct {
	used    atomic.Bool
	stopped chan struct{}

	mu      sync.Mutex
	waiters map[event.ID][]*waiter
}

type waiter struct {
	target   string
	response chan *event.Delivery // nil for no response
}

// ExpectRelay says that Await will be used. Call it before Run.
func (d *Dispatcher) ExpectRelay() { d.relay.used.Store(true) }

// Expedite starts the delivery of a queued event to target now, ahead of the backlog and
// whatever the target's concurrency, so that senders do not wait for each other.
func (d *Dispatcher) Expedite(id event.ID, target string) {
	w := d.worker(target)
	if w == nil || w.publisher != nil {
		return
	}
	select {
	case w.expedite <- id:
		w.notify()
	default: // too many senders are waiting, so this one takes its turn
	}
}

// Await returns the latest response of target to the event, and waits if there is
// none yet. It returns nil if the handler is unreachable or did not respond, or if ctx ends.
func (d *Dispatcher) Await(ctx context.Context, id event.ID, target string) *event.Delivery {
	w := &waiter{target: target, response: make(chan *event.Delivery, 1)}
	d.relay.add(id, w)
	defer d.relay.remove(id, w)
	// Workers notify after their commit, so a response is either stored already or will reach w.
	e, err := d.store.Event(id)
	if err != nil || e == nil {
		return nil
	}
	for _, delivery := range slices.Backward(e.Deliveries) {
		if delivery.Target == target && delivery.Trigger != event.ByEdit && len(w.response) == 0 {
			return responseOrNil(&delivery)
		}
	}
	if e.Leg(target) == nil {
		return nil
	}
	select {
	case response := <-w.response:
		return responseOrNil(response)
	case <-ctx.Done():
	case <-d.relay.stopped:
		if len(w.response) > 0 {
			return responseOrNil(<-w.response)
		}
	}
	return nil
}

func responseOrNil(d *event.Delivery) *event.Delivery {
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
	r.waiters[id] = slices.DeleteFunc(r.waiters[id], func(other *waiter) bool { return other == w })
	if len(r.waiters[id]) == 0 {
		delete(r.waiters, id)
	}
}

func (r *relay) notifyResponse(id event.ID, d *event.Delivery) {
	r.mu.Lock()
	defer r.mu.Unlock()
	notifyWaiters(r.waiters[id], d.Target, d)
}

func (r *relay) notifyUnreachable(target string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, waiters := range r.waiters {
		notifyWaiters(waiters, target, nil)
	}
}

func notifyWaiters(waiters []*waiter, target string, d *event.Delivery) {
	for _, w := range waiters {
		if w.target == target && len(w.response) == 0 {
			w.response <- d
		}
	}
}

package replay

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/semaphore"

	"hookloupe/storage"
	"hookloupe/storage/event"
)

// maxDirect limits the interactive requests that are in flight at once.
const maxDirect = 512

// direct is the state of the deliveries that skip the queue.
type direct struct {
	// A delivery holds one of the slots until its outcome is committed.
	slots *semaphore.Weighted
	ctx   context.Context
	abort context.CancelFunc
}

func (d *direct) init() {
	d.slots = semaphore.NewWeighted(maxDirect)
	d.ctx, d.abort = context.WithCancel(context.Background())
}

// Direct is the result of SendNow.
type Direct struct {
	// Response is nil if the handler gave none.
	Response *event.Delivery
	// Queued is set if the event is now in the target's queue, on disk.
	Queued bool
}

// SendNow delivers a stored interactive request to one of its route's targets, ahead of
// the queue and even while that is paused. The delivery is never retried. Only if the
// target cannot be reached and canWait is set, the event is queued like any other.
//
// The channel gets one result. The delivery continues if nobody reads it, so that the
// handler's response is stored even when the sender has stopped waiting.
func (d *Dispatcher) SendNow(e *event.Event, target string, canWait bool) <-chan Direct {
	result := make(chan Direct, 1)
	hasSlot := d.direct.slots.TryAcquire(1)
	go func() {
		var res Result
		if hasSlot {
			defer d.direct.slots.Release(1)
			res = d.attemptNow(e, target)
		} else {
			res.Error, res.Unreachable = fmt.Sprintf("not sent: %d interactive requests are in flight", maxDirect), true
			res.Trigger = event.ByInteraction
			res.stamp(time.Now(), target)
		}
		outcome := directOutcome(e.ID, &res, canWait)
		outcome.Headers = e.Headers
		if outcome.State != event.Queued {
			result <- Direct{Response: responseOrNil(&res.Delivery)}
			d.commitDirect(e, outcome)
			return
		}
		queued := d.commitDirect(e, outcome)
		d.Rescan()
		result <- Direct{Queued: queued}
	}()
	return result
}

func (d *Dispatcher) attemptNow(e *event.Event, target string) Result {
	sender := d.senders.For(e.URL)
	m, res := prepare(sender.Verifier(), Job{Event: e}, time.Now())
	m.attempt = 1
	m.relayed = true
	res.Trigger = event.ByInteraction
	res = d.send(d.direct.ctx, sender, target, m, res)
	if res.Unreachable {
		d.worker(target).setHealth(Down, res.Error)
	} else {
		d.worker(target).setHealth(Up, "")
	}
	return res
}

func directOutcome(id event.ID, res *Result, canWait bool) storage.Outcome {
	// No sender waits for this commit, unless the event is queued by it.
	o := storage.Outcome{ID: id, Delivery: storedPart(res.Delivery), State: event.Delivered, Patient: true}
	switch {
	case res.Unreachable && canWait:
		o.State, o.Reason, o.Patient = event.Queued, res.Error, false
	case !res.OK():
		o.State = event.Failed
		o.Reason = fmt.Sprintf("%s; an interactive request is never retried, but 'hookloupe replay %d' sends it", failureReason(res), id)
	}
	return o
}

func (d *Dispatcher) commitDirect(e *event.Event, outcome storage.Outcome) bool {
	committed := make(chan error, 1)
	d.store.Record(outcome, func(err error) { committed <- err })
	if err := <-committed; err != nil {
		d.hooks.Fault(err)
		return false
	}
	d.hooks.Attempted(e.Summary, outcome)
	return true
}

// WaitForDirect returns once no delivery of SendNow is in flight. Call it when no more can start.
func (d *Dispatcher) WaitForDirect() {
	_ = d.direct.slots.Acquire(context.Background(), maxDirect) // only a cancelled context fails
	d.direct.slots.Release(maxDirect)
}

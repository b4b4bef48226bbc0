package replay

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"hookloupe/storage"
	"hookloupe/storage/event"
)

const (
	// probeEvery is the pause between tries at a target that is down.
	probeEvery = 500 * time.Millisecond
	// maxUnrecorded bounds the attempts whose outcome is not on disk yet.
	// Waiting for each sync would hold delivery to the speed of the disk; the
	// price is that a crash can repeat this many.
	maxUnrecorded = 256
)

// worker delivers one target's queue. Only run touches its plain fields.
type worker struct {
	dispatcher  *Dispatcher
	target      string
	fallback    *Sender // for an event whose own route no longer has this target
	concurrency int

	wake   chan struct{}
	rescan atomic.Bool
	steps  atomic.Int32
	state  atomic.Pointer[TargetState]

	// publisher is set for a broker, which gets what is gathered as one batch.
	publisher *brokerTransport
	gathered  batch
	room      atomic.Int64 // the most load that it may have

	line       line
	finished   chan *attempt
	recorded   chan *attempt
	inFlight   int
	unrecorded int
	unsaved    []*attempt // outcomes that the store could not take
	holdUntil  time.Time  // no new attempt before this
}

// attempt follows one try from its start to its commit.
type attempt struct {
	summary event.Summary
	tries   int // this one included
	options Options
	result  Result
	outcome storage.Outcome
	due     time.Time // outcome.Due on the monotonic clock
	err     error
}

func newWorker(d *Dispatcher, fallback *Sender, target string) *worker {
	w := &worker{dispatcher: d, target: target, fallback: fallback, concurrency: 1, wake: make(chan struct{}, 1)}
	w.line = line{held: map[event.ID]bool{}, fetch: func(after event.ID) ([]event.ID, error) {
		return d.store.Queued(target, after, 256)
	}}
	if w.publisher, _ = fallback.target(target).transport.(*brokerTransport); w.publisher != nil {
		w.concurrency = 2 * publishBatch // one batch is gathered while another is out
		w.room.Store(firstBatch)
	}
	w.state.Store(&TargetState{Name: target, Health: Untried})
	return w
}

func (w *worker) nudge() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

func (w *worker) run(stop, abort context.Context) {
	w.finished = make(chan *attempt, w.concurrency)
	w.recorded = make(chan *attempt, maxUnrecorded+w.concurrency)
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	for stop.Err() == nil {
		w.startAttempts(abort)
		timer.Reset(w.nextAlarm())
		select {
		case <-stop.Done():
		case <-w.wake:
		case <-timer.C:
		case a := <-w.finished:
			w.judge(abort, a)
		case a := <-w.recorded:
			w.settle(a)
		}
	}
	w.dropGathered()
	for w.inFlight > 0 {
		w.judge(abort, <-w.finished)
	}
	for w.unrecorded > len(w.unsaved) {
		w.settle(<-w.recorded)
	}
}

// nextAlarm is how long nothing can change on its own.
func (w *worker) nextAlarm() time.Duration {
	if wait := time.Until(w.holdUntil); wait > 0 {
		return wait
	}
	if due, ok := w.line.nextRetry(); ok && w.hasRoom() && !w.dispatcher.paused.Load() {
		return time.Until(due)
	}
	return time.Second // also covers a hold that ended a moment ago
}

func (w *worker) hasRoom() bool {
	limit := w.concurrency
	if w.state.Load().Health == Down {
		limit = 1
	}
	if w.publisher != nil && !w.canGather() {
		return false
	}
	return w.inFlight < limit && w.unrecorded < maxUnrecorded
}

func (w *worker) startAttempts(abort context.Context) {
	if time.Now().Before(w.holdUntil) {
		return
	}
	for _, a := range w.unsaved {
		w.record(a)
	}
	w.unsaved = nil
	if w.rescan.Swap(false) {
		w.line.rewind()
	}
	if w.dispatcher.paused.Load() {
		w.dropGathered()
	}
	defer w.publishGathered(abort)
	for w.hasRoom() {
		stepping := w.dispatcher.paused.Load()
		if stepping && w.steps.Load() <= 0 {
			return
		}
		id, first, err := w.line.next(stepping)
		if err != nil {
			w.fault(err)
			return
		}
		if id == 0 {
			w.steps.Store(0)
			return
		}
		if w.start(abort, id, first) && stepping && w.steps.Add(-1) < 0 {
			w.steps.Add(1) // a resume cleared the count meanwhile; a debt would swallow the next step
		}
	}
}

// start begins an attempt, unless the entry is gone or not due.
func (w *worker) start(abort context.Context, id event.ID, first bool) bool {
	e, err := w.dispatcher.store.Event(id)
	if err != nil {
		// One unreadable event must not block those behind it.
		w.dispatcher.hooks.Fault(err)
		w.line.retryAt(id, time.Now().Add(time.Minute))
		return false
	}
	if e == nil || e.Leg(w.target) == nil || e.Leg(w.target).State != event.Queued {
		w.line.done(id)
		return false
	}
	leg := e.Leg(w.target)
	if wait := waitLeft(e, leg); first && wait > 0 { // a retry from before the restart
		w.line.retryAt(id, time.Now().Add(wait))
		return false
	}
	signer := w.dispatcher.senders.For(e.URL)
	sender := signer
	if signer == nil || signer.target(w.target) == nil {
		sender = w.fallback
	}
	if signer == nil {
		signer = sender
	}
	a := &attempt{summary: e.Summary, tries: leg.Attempts + 1, options: sender.Route.Options}
	w.inFlight++
	if w.publisher != nil {
		w.gathered.add(a, e)
		return true
	}
	go func() {
		m, res := prepare(signer.Verifier(), Job{Event: e}, time.Now())
		m.attempt, m.keep, res.Trigger = a.tries, w.dispatcher.relay.keep(), event.ByQueue
		a.result = sender.send(abort, sender.target(w.target), m, res)
		w.finished <- a
	}()
	return true
}

// waitLeft is the rest of the wait for a stored retry. It is never more than the
// whole wait was, however far the clock has been set back since.
func waitLeft(e *event.Event, leg *event.Leg) time.Duration {
	for _, d := range slices.Backward(e.Deliveries) {
		if d.Target == leg.Target && d.Trigger == event.ByQueue {
			return min(time.Until(leg.Due), leg.Due.Sub(d.At))
		}
	}
	return 0
}

// judge decides what an attempt means for its entry.
func (w *worker) judge(abort context.Context, a *attempt) {
	w.inFlight--
	res := &a.result
	switch {
	case abort.Err() != nil && !res.OK():
		return
	case res.Unreachable:
		w.setHealth(Down, res.Error)
		w.line.putBack(a.summary.ID)
		w.dropGathered() // it must not overtake this one
		w.holdUntil = time.Now().Add(probeEvery)
		w.dispatcher.relay.unreachable(w.target)
		return
	}
	w.setHealth(Up, "")
	a.outcome = storage.Outcome{ID: a.summary.ID, Delivery: res.Delivery, State: event.Delivered}
	if len(res.Body) > MaxKept {
		a.outcome.Delivery.Body, a.outcome.Delivery.Truncated = res.Body[:MaxKept], true
	}
	switch {
	case res.OK():
	case res.final:
		a.outcome.State, a.outcome.Reason = event.Failed, failure(res)
	case a.tries >= a.options.MaxAttempts:
		a.outcome.State, a.outcome.Reason = event.Failed, fmt.Sprintf("%s, on attempt %d of %d", failure(res), a.tries, a.options.MaxAttempts)
	default:
		a.due = time.Now().Add(max(Backoff(a.options.RetryBase, a.tries), res.retryAfter))
		a.outcome.State, a.outcome.Due, a.outcome.Reason = event.Queued, a.due, failure(res)
	}
	a.outcome.Patient = res.OK() && len(w.line.ready) > 0 && !w.dispatcher.relay.used.Load()
	w.unrecorded++
	w.record(a)
}

func failure(res *Result) string {
	if res.Error != "" {
		return res.Error
	}
	if location := res.Headers.Get("Location"); res.Status/100 == 3 && location != "" {
		return fmt.Sprintf("the handler answered %d, and providers follow no redirect (to %.200s)", res.Status, event.MaskURL(location))
	}
	return fmt.Sprintf("the handler answered %d", res.Status)
}

func (w *worker) record(a *attempt) {
	w.dispatcher.store.Record(a.outcome, func(err error) {
		a.err = err
		w.recorded <- a // has room for every unrecorded attempt
	})
}

// settle follows the commit of an outcome.
func (w *worker) settle(a *attempt) {
	w.dispatcher.relay.answered(a.summary.ID, &a.result.Delivery)
	if a.err != nil {
		w.unsaved = append(w.unsaved, a)
		w.fault(a.err)
		return
	}
	w.unrecorded--
	if a.outcome.State == event.Queued {
		w.line.retryAt(a.summary.ID, a.due)
	} else {
		w.line.done(a.summary.ID)
	}
	w.dispatcher.hooks.Attempted(a.summary, a.outcome)
}

func (w *worker) fault(err error) {
	w.holdUntil = time.Now().Add(time.Second)
	w.dispatcher.hooks.Fault(err)
}

func (w *worker) setHealth(health Health, reason string) {
	if w.state.Load().Health != health {
		state := TargetState{Name: w.target, Health: health, Since: time.Now(), Reason: reason}
		w.state.Store(&state)
		w.dispatcher.hooks.Health(state)
	}
}

package replay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

const (
	// reconnectInterval is the wait between attempts while a target is down.
	reconnectInterval = 500 * time.Millisecond
	// maxUnrecorded limits the attempts whose outcome is not on disk yet. Waiting
	// for each sync would limit delivery to the speed of the disk. In exchange, up
	// to this many events can be delivered again after a crash.
	maxUnrecorded = 256
	// maxExpedited limits the attempts that run outside the target's concurrency.
	maxExpedited = 256
)

// worker delivers one target's queue. Only the goroutine of run may change the
// fields that are not atomic.
type worker struct {
	dispatcher  *Dispatcher
	target      string
	fallback    *Sender // for an event whose own route no longer has this target
	concurrency int

	wake   chan struct{}
	rescan atomic.Bool
	steps  atomic.Int32
	state  atomic.Pointer[TargetState]
	// expedite receives the events whose senders wait for the response.
	expedite chan event.ID

	// publisher is set if the target is a broker, which receives events in batches.
	publisher  *brokerTransport
	nextBatch  batch
	batchLimit atomic.Int64 // the largest load that nextBatch may have

	queue      queueCursor
	ahead      readAhead
	sends      chan func() // to the idle goroutines of earlier attempts
	finished   chan *attempt
	recorded   chan *attempt
	inFlight   int
	expedited  int // those of inFlight that do not count against the concurrency
	unrecorded int
	unsaved    []*attempt // outcomes whose commit failed, to be recorded again
	holdUntil  time.Time  // no new attempt before this
}

// attempt is one sending of an event, from its start to the commit of its outcome.
type attempt struct {
	summary   event.Summary
	headers   verify.Headers
	expedited bool
	number    int // from 1, since the event was last queued
	options   Options
	result    Result
	outcome   storage.Outcome
	due       time.Time // outcome.Due on the monotonic clock
	err       error
}

func newWorker(d *Dispatcher, fallback *Sender, target string) *worker {
	w := &worker{dispatcher: d, target: target, fallback: fallback, concurrency: 1, wake: make(chan struct{}, 1)}
	w.ahead.store = d.store
	w.expedite = make(chan event.ID, maxExpedited)
	w.queue = queueCursor{
		held:    map[event.ID]bool{},
		skipped: map[event.ID]bool{},
		fetch:   func(after event.ID) ([]event.ID, error) { return d.store.Queued(target, after, 256) },
	}
	if publisher, ok := fallback.target(target).transport.(*brokerTransport); ok {
		w.publisher = publisher
		w.concurrency = 2 * maxBatchLimit // one batch is filled while another is in flight
		w.batchLimit.Store(initialBatchLimit)
	}
	w.state.Store(&TargetState{Name: target, Health: Untried})
	return w
}

func (w *worker) notify() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

func (w *worker) run(stop, abort context.Context) {
	w.sends = make(chan func())
	defer close(w.sends)
	w.finished = make(chan *attempt, w.concurrency)
	w.recorded = make(chan *attempt, maxUnrecorded+w.concurrency+maxExpedited)
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	for stop.Err() == nil {
		w.startAttempts(abort)
		if w.inFlight > 0 && len(w.queue.ready) > 0 {
			w.ahead.read(w.queue.ready[0])
		}
		timer.Reset(w.nextWakeup())
		select {
		case <-stop.Done():
		case <-w.wake:
		case <-timer.C:
		case a := <-w.finished:
			w.handleResult(abort, a)
		case a := <-w.recorded:
			w.handleCommit(a)
		}
	}
	w.cancelNextBatch()
	for w.inFlight > 0 {
		w.handleResult(abort, <-w.finished)
	}
	for w.unrecorded > len(w.unsaved) {
		w.handleCommit(<-w.recorded)
	}
}

// nextWakeup is how long the worker may sleep if nothing notifies it.
func (w *worker) nextWakeup() time.Duration {
	if wait := time.Until(w.holdUntil); wait > 0 {
		return wait
	}
	if due, ok := w.queue.nextRetry(); ok && w.hasCapacity() && !w.dispatcher.paused.Load() {
		return time.Until(due)
	}
	return time.Second // also covers a hold that ended a moment ago
}

func (w *worker) hasCapacity() bool {
	limit := w.concurrency
	if w.state.Load().Health == Down {
		limit = 1
	}
	if w.publisher != nil && !w.canExtendBatch() {
		return false
	}
	return w.inFlight-w.expedited < limit && w.unrecorded < maxUnrecorded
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
		w.queue.rewind()
	}
	if w.dispatcher.paused.Load() {
		w.cancelNextBatch()
	}
	defer w.publishNextBatch(abort)
	w.startExpedited(abort)
	for w.hasCapacity() {
		stepping := w.dispatcher.paused.Load()
		if stepping && w.steps.Load() <= 0 {
			return
		}
		id, fromQueue, err := w.queue.next(stepping)
		if err != nil {
			w.reportStoreError(err)
			return
		}
		if id == 0 {
			// Steps expire when the queue is empty. An unrecorded attempt may still return as a retry.
			if w.unrecorded == 0 {
				w.steps.Store(0)
			}
			return
		}
		started := w.start(abort, id, fromQueue, false)
		if started && stepping {
			w.useStep()
		}
	}
}

// startExpedited starts the events whose senders wait, ahead of the backlog. While the
// queue is paused, they take their turn like any other. A target that was down may be back.
func (w *worker) startExpedited(abort context.Context) {
	for len(w.expedite) > 0 && w.expedited < maxExpedited && w.unrecorded < maxUnrecorded {
		id := <-w.expedite
		if !w.dispatcher.paused.Load() && w.queue.take(id) {
			w.start(abort, id, true, true)
		}
	}
}

// useStep counts one step as taken. A resume may have cleared the count
// meanwhile, and a negative count would cancel the next step.
func (w *worker) useStep() {
	if w.steps.Add(-1) < 0 {
		w.steps.Add(1)
	}
}

// start begins an attempt and returns true, unless the entry is gone or not due.
func (w *worker) start(abort context.Context, id event.ID, fromQueue, expedited bool) bool {
	e, err := w.ahead.take(id)
	if _, damaged := errors.AsType[storage.DamagedError](err); damaged {
		return false // The store has reported it. It stays held, so it is not read again.
	}
	if err != nil {
		// One unreadable event must not block those behind it.
		w.dispatcher.hooks.Fault(err)
		w.queue.retryAt(id, time.Now().Add(time.Minute))
		return false
	}
	if e == nil || e.Leg(w.target) == nil || e.Leg(w.target).State != event.Queued {
		w.queue.release(id)
		return false
	}
	leg := e.Leg(w.target)
	if wait := remainingBackoff(e, leg); fromQueue && wait > 0 { // a retry from before the restart
		w.queue.retryAt(id, time.Now().Add(wait))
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
	a := &attempt{summary: e.Summary, headers: e.Headers, number: leg.Attempts + 1, options: sender.Route.Options, expedited: expedited}
	w.inFlight++
	if expedited {
		w.expedited++
	}
	if w.publisher != nil {
		w.nextBatch.add(a, e)
		return true
	}
	w.sendAsync(func() {
		m, res := prepare(signer.Verifier(), Job{Event: e}, time.Now())
		m.attempt = a.number
		m.relayed = w.dispatcher.relay.used.Load()
		res.Trigger = event.ByQueue
		a.result = w.dispatcher.send(abort, sender, w.target, m, res)
		w.finished <- a
	})
	return true
}

// sendAsync runs send on an idle goroutine, or else on a new one. Growing a new goroutine's
// stack for every attempt would slow a backlog's delivery by a twentieth.
func (w *worker) sendAsync(send func()) {
	select {
	case w.sends <- send:
	default:
		go func() {
			send()
			for next := range w.sends {
				next()
			}
		}()
	}
}

// remainingBackoff is the time until a stored retry is due. It never exceeds the
// original backoff, even if the wall clock has been set back.
func remainingBackoff(e *event.Event, leg *event.Leg) time.Duration {
	for _, d := range slices.Backward(e.Deliveries) {
		if d.Target == leg.Target && d.Trigger == event.ByQueue {
			return min(time.Until(leg.Due), leg.Due.Sub(d.At))
		}
	}
	return 0
}

// handleResult updates the target's health after an attempt and starts the commit
// of its outcome. An attempt that was aborted or did not reach the target is not
// recorded, and its entry stays queued.
func (w *worker) handleResult(abort context.Context, a *attempt) {
	w.inFlight--
	if a.expedited {
		w.expedited--
	}
	res := &a.result
	switch {
	case abort.Err() != nil && !res.OK():
		return
	case res.Unreachable:
		w.setHealth(Down, res.Error)
		w.queue.putBack(a.summary.ID)
		w.cancelNextBatch() // later events must not overtake this one
		w.holdUntil = time.Now().Add(reconnectInterval)
		w.dispatcher.relay.notifyUnreachable(w.target)
		return
	}
	w.setHealth(Up, "")
	a.outcome = storage.Outcome{ID: a.summary.ID, Delivery: storedPart(res.Delivery), State: event.Delivered, Headers: a.headers}
	switch {
	case res.OK():
		// While a backlog drains, the commit may wait to share a sync, unless a sender waits for it.
		a.outcome.Patient = len(w.queue.ready) > 0 && !w.dispatcher.paused.Load() && !w.dispatcher.relay.used.Load()
	case res.final:
		a.outcome.State = event.Failed
		a.outcome.Reason = failureReason(res)
	case a.number >= a.options.MaxAttempts:
		a.outcome.State = event.Failed
		a.outcome.Reason = fmt.Sprintf("%s, on attempt %d of %d", failureReason(res), a.number, a.options.MaxAttempts)
	default:
		a.due = time.Now().Add(max(w.dispatcher.backoff(a.options.RetryBase, a.number), res.retryAfter))
		a.outcome.State = event.Queued
		a.outcome.Due = a.due
		a.outcome.Reason = failureReason(res)
	}
	w.unrecorded++
	w.record(a)
}

// storedPart cuts a response that was read whole, to be relayed, to the size that is kept.
func storedPart(d event.Delivery) event.Delivery {
	if len(d.Body) > MaxKept {
		d.Body = d.Body[:MaxKept]
		d.Truncated = true
	}
	return d
}

func failureReason(res *Result) string {
	if res.Error != "" {
		return res.Error
	}
	if location := res.Headers.Get("Location"); res.Status/100 == 3 && location != "" {
		return fmt.Sprintf("the handler responded with %d, and providers follow no redirect (to %.200s)",
			res.Status, event.MaskURL(location))
	}
	return fmt.Sprintf("the handler responded with %d", res.Status)
}

func (w *worker) record(a *attempt) {
	w.dispatcher.store.Record(a.outcome, func(err error) {
		a.err = err
		w.recorded <- a // has room for every unrecorded attempt
	})
}

// handleCommit runs when the commit of an outcome has ended. It schedules the
// retry or releases the entry. If the commit failed, the outcome is recorded again later.
func (w *worker) handleCommit(a *attempt) {
	w.dispatcher.relay.notifyResponse(a.summary.ID, &a.result.Delivery)
	if a.err != nil {
		w.unsaved = append(w.unsaved, a)
		w.reportStoreError(a.err)
		return
	}
	w.unrecorded--
	if a.outcome.State == event.Queued {
		w.queue.retryAfterCommit(a.summary.ID, a.due)
	} else {
		w.queue.release(a.summary.ID)
	}
	w.dispatcher.hooks.Attempted(a.summary, a.outcome)
}

// reportStoreError reports err and delays further work by a second.
func (w *worker) reportStoreError(err error) {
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

package replay

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"hookloupe/storage"
	"hookloupe/storage/event"
)

// Health says whether the last attempt reached a target.
type Health string

// The kinds of health. Targets are never probed, since some handlers treat a
// bare connection as a request.
const (
	Untried Health = "untried"
	Up      Health = "up"
	Down    Health = "down"
)

// TargetState is a target's health, the time when it last changed, and the reason if it is down.
type TargetState struct {
	Name   string
	Health Health
	Since  time.Time
	Reason string
}

// Hooks notify the caller of what the dispatcher does. They must not block.
type Hooks struct {
	// Attempted is called for each attempt once its outcome is on disk.
	Attempted func(event.Summary, storage.Outcome)
	Health    func(TargetState)
	// Fault is called with each error from the store. The failed work is tried again.
	Fault func(error)
}

// Dispatcher delivers the queued events, with one worker per target.
type Dispatcher struct {
	store   *storage.Store
	senders Senders
	hooks   Hooks
	workers []*worker
	paused  atomic.Bool
	relay   relay
	sending sending
	direct  direct
	// backoff is Backoff. Tests replace it to remove the random jitter.
	backoff func(base time.Duration, failures int) time.Duration
}

// NewDispatcher prepares a worker for each target of senders.
func NewDispatcher(store *storage.Store, senders Senders, hooks Hooks) (*Dispatcher, error) {
	stats, err := store.Stats()
	if err != nil {
		return nil, err
	}
	d := &Dispatcher{store: store, senders: senders, hooks: hooks, backoff: Backoff}
	d.relay.stopped = make(chan struct{})
	d.direct.init()
	d.paused.Store(stats.Paused)
	for _, sender := range senders {
		for _, target := range sender.Targets {
			w := d.worker(target.Name)
			if w == nil {
				w = newWorker(d, sender, target.Name)
				d.workers = append(d.workers, w)
			}
			w.concurrency = max(w.concurrency, sender.Route.Options.Concurrency)
		}
	}
	return d, nil
}

func (d *Dispatcher) worker(target string) *worker {
	for _, w := range d.workers {
		if w.target == target {
			return w
		}
	}
	return nil
}

// Run delivers until stop ends, then finishes the attempts in flight. Ending
// abort cancels those attempts, and their events stay queued.
func (d *Dispatcher) Run(stop, abort context.Context) {
	context.AfterFunc(abort, d.direct.abort)
	var running sync.WaitGroup
	for _, w := range d.workers {
		running.Go(func() { w.run(stop, abort) })
	}
	running.Wait()
	<-stop.Done()
	close(d.relay.stopped)
}

// Wake notifies the workers that new events are queued.
func (d *Dispatcher) Wake() {
	for _, w := range d.workers {
		w.notify()
	}
}

// Rescan makes the workers read their queues from the start. Call it after older
// events have been queued again.
func (d *Dispatcher) Rescan() {
	for _, w := range d.workers {
		w.rescan.Store(true)
		w.notify()
	}
}

// SetPaused pauses or resumes delivery. Attempts in flight continue.
func (d *Dispatcher) SetPaused(paused bool) {
	d.paused.Store(paused)
	for _, w := range d.workers {
		w.steps.Store(0)
		w.notify()
	}
}

// Step pauses the queue, and lets each target make one attempt.
func (d *Dispatcher) Step() {
	d.paused.Store(true)
	for _, w := range d.workers {
		w.steps.Add(1)
		w.notify()
	}
}

// Targets returns the state of each configured target.
func (d *Dispatcher) Targets() []TargetState {
	states := make([]TargetState, len(d.workers))
	for i, w := range d.workers {
		states[i] = *w.state.Load()
		// A target that has accepted the connection is up, however long it takes to respond.
		if since := d.sending.toTarget(w.target); states[i].Health != Up && !since.IsZero() {
			states[i] = TargetState{Name: w.target, Health: Up, Since: since}
		}
	}
	return states
}

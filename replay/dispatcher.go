package replay

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"hookloupe/storage"
	"hookloupe/storage/event"
)

// Health is what the last attempt showed of a target.
type Health string

// The kinds of health. Targets are never probed, since some handlers treat a
// bare connection as a request.
const (
	Untried Health = "untried"
	Up      Health = "up"
	Down    Health = "down"
)

// TargetState is a target's health, since when, and why if it is down.
type TargetState struct {
	Name   string
	Health Health
	Since  time.Time
	Reason string
}

// Hooks tell the owner what the dispatcher does. None may block.
type Hooks struct {
	// Attempted hears of each attempt once it is on disk.
	Attempted func(event.Summary, storage.Outcome)
	Health    func(TargetState)
	// Fault hears of trouble with the store. The work is tried again.
	Fault func(error)
}

// Dispatcher works through the queue, with one worker per target.
type Dispatcher struct {
	store   *storage.Store
	senders Senders
	hooks   Hooks
	workers []*worker
	paused  atomic.Bool
	relay   relay
}

// NewDispatcher prepares a worker for each target of senders.
func NewDispatcher(store *storage.Store, senders Senders, hooks Hooks) (*Dispatcher, error) {
	stats, err := store.Stats()
	if err != nil {
		return nil, err
	}
	d := &Dispatcher{store: store, senders: senders, hooks: hooks, relay: relay{stopped: make(chan struct{})}}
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
// abort cuts those off; they stay queued.
func (d *Dispatcher) Run(stop, abort context.Context) {
	var running sync.WaitGroup
	for _, w := range d.workers {
		running.Go(func() { w.run(stop, abort) })
	}
	running.Wait()
	<-stop.Done()
	close(d.relay.stopped)
}

// Wake says that new events are queued.
func (d *Dispatcher) Wake() {
	for _, w := range d.workers {
		w.nudge()
	}
}

// Rescan says that old events are queued again.
func (d *Dispatcher) Rescan() {
	for _, w := range d.workers {
		w.rescan.Store(true)
		w.nudge()
	}
}

// SetPaused holds or releases the queue. Attempts in flight go on.
func (d *Dispatcher) SetPaused(paused bool) {
	d.paused.Store(paused)
	for _, w := range d.workers {
		w.steps.Store(0)
		w.nudge()
	}
}

// Step pauses the queue, and lets each target make one attempt.
func (d *Dispatcher) Step() {
	d.paused.Store(true)
	for _, w := range d.workers {
		w.steps.Add(1)
		w.nudge()
	}
}

// Targets reports on each configured target.
func (d *Dispatcher) Targets() []TargetState {
	states := make([]TargetState, len(d.workers))
	for i, w := range d.workers {
		states[i] = *w.state.Load()
	}
	return states
}

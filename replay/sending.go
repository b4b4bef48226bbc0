package replay

import (
	"context"
	"sync"
	"time"

	"hookloupe/storage/event"
)

// sending tracks the deliveries that have reached their target and wait for its response.
type sending struct {
	mu      sync.Mutex
	flights map[*message]flight
	changes int
}

type flight struct {
	target string
	since  time.Time
}

// send makes one attempt for the dispatcher, and tracks it while it is in flight.
func (d *Dispatcher) send(ctx context.Context, sender *Sender, target string, m *message, started Result) Result {
	m.started = func() { d.sending.add(m, target) }
	defer d.sending.remove(m)
	return sender.send(ctx, sender.target(target), m, started)
}

func (s *sending) add(m *message, target string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.flights == nil {
		s.flights = map[*message]flight{}
	}
	s.flights[m] = flight{target, time.Now()}
	s.changes++
}

func (s *sending) remove(m *message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, tracked := s.flights[m]; tracked {
		delete(s.flights, m)
		s.changes++
	}
}

// toTarget returns the start of a delivery in flight to target, or the zero time.
func (s *sending) toTarget(target string) time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.flights {
		if f.target == target {
			return f.since
		}
	}
	return time.Time{}
}

// Sending returns the events that are being delivered, each with the start of its oldest
// delivery in flight. revision changes whenever that set does.
func (d *Dispatcher) Sending() (since map[event.ID]time.Time, revision int) {
	s := &d.sending
	s.mu.Lock()
	defer s.mu.Unlock()
	since = make(map[event.ID]time.Time, len(s.flights))
	for m, f := range s.flights {
		if oldest, ok := since[m.event.ID]; !ok || f.since.Before(oldest) {
			since[m.event.ID] = f.since
		}
	}
	return since, s.changes
}

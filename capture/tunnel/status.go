package tunnel

import (
	"errors"
	"sync/atomic"
	"time"
)

// status turns what happens to a tunnel into the States it reports. Only
// origin is safe for concurrent use.
type status struct {
	report func(State)
	last   State
	url    atomic.Pointer[string]
}

// origin returns the URL that was last online, or "" if none has been.
func (s *status) origin() string {
	if url := s.url.Load(); url != nil {
		return *url
	}
	return ""
}

func (s *status) setOrigin(url string) { s.url.Store(&url) }

func (s *status) connecting() { s.enter(State{Phase: Connecting}) }

func (s *status) online() { s.enter(State{Phase: Online, URL: s.origin()}) }

func (s *status) down(reason string) {
	s.enter(State{Phase: Down, URL: s.origin(), Reason: reason})
}

// fail reports Failed and returns the reason as an error.
func (s *status) fail(reason string) error {
	s.enter(State{Phase: Failed, Reason: reason})
	return errors.New(reason)
}

// enter sets next.Since and reports next, unless it equals the last state.
func (s *status) enter(next State) {
	next.Since = s.last.Since
	if next == s.last {
		return
	}
	if next.Phase != s.last.Phase {
		next.Since = time.Now()
	}
	s.last = next
	s.report(next)
}

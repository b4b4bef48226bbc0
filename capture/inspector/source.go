package inspector

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"hookloupe/capture"
	"hookloupe/capture/source"
	"hookloupe/capture/tunnel"
	"hookloupe/replay"
	"hookloupe/storage"
	"hookloupe/verify"
)

const (
	maxSourceBackoff = 30 * time.Second
	// stopTimeout bounds what a source does on exit, such as removing its webhook.
	stopTimeout = 15 * time.Second
)

// runningSource is a source with its state. It is that source's source.Listener.
type runningSource struct {
	source.Source
	in    *Inspector
	state atomic.Pointer[replay.TargetState]
	// warning is what the source last passed to Warn.
	warning atomic.Pointer[string]
	// maxWait caps the wait after an error, and failures counts the errors in a row.
	maxWait  time.Duration
	failures int
}

func (in *Inspector) openSources() error {
	for _, address := range in.config.From {
		s, err := in.openBroker(address)
		if err != nil {
			return err
		}
		in.addSource(s, time.Second)
	}
	for _, s := range in.config.Sources {
		in.addSource(s, maxSourceBackoff)
	}
	return nil
}

func (in *Inspector) addSource(s source.Source, maxWait time.Duration) {
	running := &runningSource{Source: s, in: in, maxWait: maxWait}
	running.state.Store(&replay.TargetState{Name: s.Name(), Health: replay.Untried})
	in.sources = append(in.sources, running)
}

// run runs the source until stop ends, and again after each error.
func (s *runningSource) run(stop, abort context.Context) {
	for stop.Err() == nil {
		err := s.Run(stop, s)
		if stop.Err() != nil {
			break
		}
		s.Warn("")
		s.report(replay.Down, err.Error())
		s.failures++
		select {
		case <-time.After(max(min(replay.Backoff(time.Second, s.failures), s.maxWait), source.RetryAfter(err))):
		case <-stop.Done():
		}
	}
	ctx, cancel := context.WithTimeout(abort, stopTimeout)
	defer cancel()
	if err := s.Stop(ctx, s); err != nil {
		s.Announce(s.Name() + ": " + err.Error())
	}
}

func (s *runningSource) report(health replay.Health, reason string) {
	state := *s.state.Load()
	changed := state.Health != health
	if changed {
		state.Health, state.Since = health, time.Now()
	}
	state.Reason = reason
	s.state.Store(&state)
	if changed && health == replay.Down {
		s.in.monitor.notify(Notice{Warning: sourceWarning(&state)})
	}
}

func sourceWarning(state *replay.TargetState) string {
	return fmt.Sprintf("cannot take events from %s (%s); trying again", state.Name, state.Reason)
}

func (s *runningSource) Up() {
	s.failures = 0
	s.report(replay.Up, "")
}

func (s *runningSource) Bookmark(name string) (storage.Bookmark, error) {
	return s.in.store.Bookmark(name)
}

func (s *runningSource) Commit(events []capture.Fetched, bookmark storage.Bookmark) error {
	return s.in.handler.IngestFetched(events, bookmark)
}

func (s *runningSource) Announce(message string) { s.in.monitor.announce(message) }

func (s *runningSource) Warn(message string) {
	if message == "" {
		s.warning.Store(nil)
		return
	}
	message = s.Name() + ": " + message
	if old := s.warning.Swap(&message); old == nil || *old != message {
		s.in.monitor.notify(Notice{Warning: message})
	}
}

func (s *runningSource) LocalURL() string { return s.in.LocalURL() }

func (s *runningSource) PublicURL() string {
	if state := s.in.monitor.tunnelState(); state.Phase == tunnel.Online {
		return state.URL
	}
	return s.in.config.PublicURL
}

func (s *runningSource) AddSecret(path string, secret verify.Secret) error {
	return s.in.addSecret(s.in.senders.For(path), secret)
}

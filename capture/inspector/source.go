package inspector

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"hookloupe/capture"
	"hookloupe/capture/source"
	"hookloupe/capture/tunnel"
	"hookloupe/replay"
	"hookloupe/replay/broker"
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
	// maxWait caps the wait after an error, and failures counts the errors in a row.
	maxWait  time.Duration
	failures int
}

func (in *Inspector) openSources() error {
	for _, address := range in.config.From {
		b, name, err := broker.Open(address)
		if err != nil {
			return fmt.Errorf("--from: %w", err)
		}
		for _, target := range in.dispatcher.Targets() {
			if target.Name == name {
				return fmt.Errorf("%s is both a source and a target, so events would loop; give each its own stream or queue", name)
			}
		}
		in.addSource(&brokerSource{in: in, broker: b, name: name}, time.Second)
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

// brokerSource reads a broker, which keeps the cursor itself.
type brokerSource struct {
	in     *Inspector
	broker broker.Broker
	name   string
}

func (s *brokerSource) Name() string { return s.name }

func (s *brokerSource) Run(ctx context.Context, l source.Listener) error {
	// The name is the same after a restart, so that unacknowledged messages are redelivered.
	host, _ := os.Hostname()
	reader := fmt.Sprintf("%s-%.4x", host, sha256.Sum256([]byte(s.in.config.DB)))
	err := s.broker.Consume(ctx, reader, func(messages [][]byte) error {
		l.Up()
		if len(messages) == 0 {
			return nil
		}
		unreadable, err := s.in.handler.Ingest(s.name, messages)
		if unreadable > 0 && err == nil {
			l.Announce(fmt.Sprintf("%d from %s cannot be read, and are kept as refused events", unreadable, s.name))
		}
		return err
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	reason, _ := replay.Describe(err)
	return errors.New(reason)
}

func (s *brokerSource) Stop(context.Context, source.Listener) error {
	s.broker.Close()
	return nil
}

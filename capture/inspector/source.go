package inspector

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"hookloupe/replay"
	"hookloupe/replay/broker"
)

// source is a broker that events are taken from.
type source struct {
	broker broker.Broker
	state  atomic.Pointer[replay.TargetState]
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
		s := &source{broker: b}
		s.state.Store(&replay.TargetState{Name: name, Health: replay.Untried})
		in.sources = append(in.sources, s)
	}
	return nil
}

// consume reads a source until ctx ends, and retries a second after any error.
func (in *Inspector) consume(ctx context.Context, s *source) {
	defer s.broker.Close()
	name := s.state.Load().Name
	report := func(health replay.Health, reason string) {
		if s.state.Load().Health != health {
			s.state.Store(&replay.TargetState{Name: name, Health: health, Since: time.Now(), Reason: reason})
			if health == replay.Down {
				in.monitor.notify(Notice{Warning: sourceWarning(s.state.Load())})
			}
		}
	}
	// The name is the same after a restart, so that unacknowledged messages are redelivered.
	host, _ := os.Hostname()
	reader := fmt.Sprintf("%s-%.4x", host, sha256.Sum256([]byte(in.config.DB)))
	for {
		err := s.broker.Consume(ctx, reader, func(messages [][]byte) error {
			report(replay.Up, "")
			if len(messages) == 0 {
				return nil
			}
			unreadable, err := in.handler.Ingest(name, messages)
			if unreadable > 0 && err == nil {
				in.monitor.announce(fmt.Sprintf("%d from %s cannot be read, and are kept as refused events", unreadable, name))
			}
			return err
		})
		if ctx.Err() != nil {
			return
		}
		reason, _ := replay.Describe(err)
		report(replay.Down, reason)
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
		}
	}
}

func sourceWarning(state *replay.TargetState) string {
	return fmt.Sprintf("cannot take events from %s (%s); trying again", state.Name, state.Reason)
}

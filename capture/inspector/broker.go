package inspector

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"time"

	"hookloupe/capture/source"
	"hookloupe/replay"
	"hookloupe/replay/broker"
)

// brokerSource reads a broker, which keeps the cursor itself.
type brokerSource struct {
	in     *Inspector
	broker broker.Broker
	name   string
	// trusted is set if the user takes the verdict in a message for true.
	trusted bool
}

func (in *Inspector) openBroker(address string) (_ *brokerSource, err error) {
	s := &brokerSource{in: in}
	if address, s.trusted, err = broker.CutTrust(address); err == nil {
		s.broker, s.name, err = broker.Open(address)
	}
	if err != nil {
		return nil, fmt.Errorf("--from: %w", err)
	}
	for _, target := range in.dispatcher.Targets() {
		if target.Name == s.name {
			return nil, fmt.Errorf("%s is both a source and a target, so events would loop; give each its own stream or queue", s.name)
		}
	}
	return s, nil
}

func (s *brokerSource) Name() string { return s.name }

func (s *brokerSource) Run(ctx context.Context, l source.Listener) error {
	// The name is the same after a restart, so that unacknowledged messages are redelivered.
	host, _ := os.Hostname()
	reader := fmt.Sprintf("%s-%.4x", host, sha256.Sum256([]byte(s.in.config.DB)))
	var lookedAt time.Time
	err := s.broker.Consume(ctx, reader, func(messages [][]byte) error {
		l.Up()
		if group, ok := s.broker.(broker.Group); ok && time.Since(lookedAt) >= broker.PresenceInterval {
			lookedAt = time.Now()
			others, _ := group.OtherReaders(ctx, reader) // a hosted Redis may refuse XINFO
			l.Warn(sharingWarning(others))
		}
		if len(messages) == 0 {
			return nil
		}
		return s.commit(ctx, l, messages)
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	reason, _ := replay.Describe(err)
	return errors.New(reason)
}

// commit stores the messages, and tries again until it can or ctx ends. Giving them back
// would count as a failed delivery, and a quorum queue or a redrive policy allows only a few.
func (s *brokerSource) commit(ctx context.Context, l source.Listener, messages [][]byte) error {
	ingest := s.in.handler.Ingest
	if s.trusted {
		ingest = s.in.handler.IngestTrusted
	}
	for {
		unreadable, err := ingest(s.name, messages)
		if err == nil {
			if unreadable > 0 {
				l.Announce(fmt.Sprintf("%d from %s cannot be read, and are kept as refused events", unreadable, s.name))
			}
			return nil
		}
		s.in.monitor.setStorageError("events wait in " + s.name + ": " + describeStorageError(err))
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func sharingWarning(others []string) string {
	if len(others) == 0 {
		return ""
	}
	return fmt.Sprintf("another reader (%s) is taking messages from the same group, and each goes to only one of you; "+
		"to get them all, add &group=YOUR_NAME", others[0])
}

func (s *brokerSource) Stop(context.Context, source.Listener) error {
	s.broker.Close()
	return nil
}

package replay

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"time"

	"hookloupe/replay/broker"
	"hookloupe/storage/archive"
	"hookloupe/storage/event"
)

const (
	// A worker publishes up to this many events, or bytes, per round trip. One
	// at a time, a broker that syncs before it confirms could not keep up.
	publishBatch = 128
	publishBytes = 8 << 20
	publishTime  = 30 * time.Second
)

// brokerTransport publishes archive lines.
type brokerTransport struct {
	mu     sync.Mutex
	broker broker.Broker
}

func (t *brokerTransport) close() { t.broker.Close() }

func (t *brokerTransport) send(ctx context.Context, m *message) Result {
	e := *m.event
	e.SetRequest(m.request)
	return t.publish(ctx, []*event.Event{&e})[0]
}

// publish sends each event as it arrived, credentials included: the node that
// reads it verifies it as of that arrival.
func (t *brokerTransport) publish(ctx context.Context, events []*event.Event) []Result {
	messages := make([][]byte, len(events))
	for i, e := range events {
		arrived := *e
		arrived.Deliveries, arrived.Attempts, arrived.Status, arrived.Reason = nil, 0, 0, ""
		line := bytes.NewBuffer(make([]byte, 0, len(e.Body)*5/4+2048))
		_ = archive.NewEncoder(line).Encode(archive.NewLine(&arrived)) // plain data always encodes
		messages[i] = bytes.TrimSuffix(line.Bytes(), []byte("\n"))
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, publishTime)
	defer cancel()
	results := make([]Result, len(events))
	for i, err := range t.broker.Publish(ctx, messages) {
		if err != nil {
			results[i].Error, _ = Describe(err)
			results[i].final = errors.Is(err, broker.ErrRejected)
			results[i].Unreachable = !results[i].final
		}
	}
	return results
}

// publishPending sends the attempts that the worker has gathered as one batch.
func (w *worker) publishPending(abort context.Context) {
	attempts, events := w.gathered, w.gatheredEvents
	if len(attempts) == 0 {
		return
	}
	w.gathered, w.gatheredEvents, w.gatheredBytes = nil, nil, 0
	go func() {
		at := time.Now()
		for i, result := range w.publisher.publish(abort, events) {
			result.stamp(at, w.target)
			result.Trigger = event.ByQueue
			attempts[i].result = result
			w.finished <- attempts[i]
		}
	}()
}

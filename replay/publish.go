package replay

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"hookloupe/replay/broker"
	"hookloupe/storage/archive"
	"hookloupe/storage/event"
)

const (
	// A worker publishes up to maxBatchLimit events per round trip, because a
	// broker that syncs before it confirms is too slow for one at a time. A large
	// event counts once for each eventBytes.
	maxBatchLimit     = 512
	initialBatchLimit = 128
	eventBytes        = 16 << 10
	// A batch is sized to take batchTargetTime at most.
	batchTargetTime = 5 * time.Second
)

// brokerTransport publishes archive lines.
type brokerTransport struct {
	mu     sync.Mutex
	broker broker.Broker
}

func (t *brokerTransport) close() { t.broker.Close() }

func (t *brokerTransport) send(ctx context.Context, m *message) Result {
	e := *m.event
	e.Authentic = e.Authentic && m.request.Equal(e.Request()) // an edited copy did not verify at capture
	e.SetRequest(m.request)
	return t.publish(ctx, [][]byte{brokerMessage(&e)})[0]
}

// brokerMessage is the event as it arrived, credentials included: the node that
// reads it verifies it as of that arrival, or trusts its verdict.
func brokerMessage(e *event.Event) []byte {
	arrived := *e
	arrived.Deliveries = nil
	arrived.Attempts = 0
	arrived.Status = 0
	arrived.Reason = ""
	arrived.Note = ""
	arrived.Verdict = archive.VouchedVerdict(&e.Summary)
	line := bytes.NewBuffer(make([]byte, 0, len(e.Body)*5/4+2048))
	_ = archive.NewEncoder(line).Encode(archive.NewLine(&arrived)) // plain data always encodes
	return bytes.TrimSuffix(line.Bytes(), []byte("\n"))
}

func (t *brokerTransport) publish(ctx context.Context, messages [][]byte) []Result {
	t.mu.Lock()
	defer t.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, broker.PublishTimeout(messages))
	defer cancel()
	results := make([]Result, len(messages))
	for i, err := range t.broker.Publish(ctx, messages) {
		if err != nil {
			results[i].Error, _ = Describe(err)
			results[i].final = errors.Is(err, broker.ErrRejected)
			results[i].Unreachable = !results[i].final
		}
	}
	return results
}

// batch is attempts that go to a broker together.
type batch struct {
	attempts []*attempt
	messages [][]byte
	size     int
}

func (b *batch) add(a *attempt, e *event.Event) {
	message := brokerMessage(e)
	b.attempts = append(b.attempts, a)
	b.messages = append(b.messages, message)
	b.size += len(message)
}

// load is the batch's size in events, where a large event counts as several.
func (b *batch) load() int { return max(len(b.messages), b.size/eventBytes) }

// nextBatchLimit adjusts the limit after a batch of the given load and duration.
// With a fixed limit, every batch on a slow link would time out and be sent again.
func nextBatchLimit(limit, load int, took time.Duration, reached bool) int {
	switch {
	case took > batchTargetTime:
		limit = min(limit, int(time.Duration(load)*batchTargetTime/took))
	case reached:
		limit = max(limit, 2*load)
	}
	return min(max(limit, 1), maxBatchLimit)
}

// batchInFlight reports whether a batch has been published, and its results are not all handled yet.
func (w *worker) batchInFlight() bool { return w.inFlight > len(w.nextBatch.attempts) }

// canExtendBatch reports whether another event may join the next batch. That batch
// is filled while the previous one is in flight, unless delivery is paused.
func (w *worker) canExtendBatch() bool {
	return w.nextBatch.load() < int(w.batchLimit.Load()) && (!w.batchInFlight() || !w.dispatcher.paused.Load())
}

// cancelNextBatch returns the unpublished entries to the queue.
func (w *worker) cancelNextBatch() {
	for _, a := range w.nextBatch.attempts {
		w.inFlight--
		w.queue.putBack(a.summary.ID)
	}
	w.nextBatch = batch{}
}

// publishNextBatch sends the next batch unless one is in flight, which keeps events in order.
func (w *worker) publishNextBatch(abort context.Context) {
	b := w.nextBatch
	if len(b.attempts) == 0 || w.batchInFlight() {
		return
	}
	w.nextBatch = batch{}
	w.notify() // to start filling the next batch
	go func() {
		at := time.Now()
		results := w.publisher.publish(abort, b.messages)
		reached := !slices.ContainsFunc(results, func(r Result) bool { return r.Unreachable })
		w.batchLimit.Store(int64(nextBatchLimit(int(w.batchLimit.Load()), b.load(), time.Since(at), reached)))
		for i, result := range results {
			result.stamp(at, w.target)
			result.Trigger = event.ByQueue
			b.attempts[i].result = result
			w.finished <- b.attempts[i]
		}
	}()
}

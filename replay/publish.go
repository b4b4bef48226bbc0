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
	// A worker publishes up to this many events per round trip, and counts a
	// large one once for each eventBytes. One at a time, a broker that syncs
	// before it confirms could not keep up.
	publishBatch = 512
	firstBatch   = 128
	eventBytes   = 16 << 10
	// A batch is sized to take batchTime at most, and given up after publishTime.
	batchTime   = 5 * time.Second
	publishTime = 30 * time.Second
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
	return t.publish(ctx, [][]byte{brokerMessage(&e)})[0]
}

// brokerMessage is the event as it arrived, credentials included: the node that
// reads it verifies it as of that arrival.
func brokerMessage(e *event.Event) []byte {
	arrived := *e
	arrived.Deliveries, arrived.Attempts, arrived.Status, arrived.Reason = nil, 0, 0, ""
	line := bytes.NewBuffer(make([]byte, 0, len(e.Body)*5/4+2048))
	_ = archive.NewEncoder(line).Encode(archive.NewLine(&arrived)) // plain data always encodes
	return bytes.TrimSuffix(line.Bytes(), []byte("\n"))
}

func (t *brokerTransport) publish(ctx context.Context, messages [][]byte) []Result {
	t.mu.Lock()
	defer t.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, publishTime)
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
	b.attempts, b.messages, b.size = append(b.attempts, a), append(b.messages, message), b.size+len(message)
}

func (b *batch) load() int { return max(len(b.messages), b.size/eventBytes) }

// nextRoom is the load that a batch may have, after one has taken so long. At a
// fixed size, every batch on a slow link would time out and be sent again.
func nextRoom(room, load int, took time.Duration, reached bool) int {
	switch {
	case took > batchTime:
		room = min(room, int(time.Duration(load)*batchTime/took))
	case reached:
		room = max(room, 2*load)
	}
	return min(max(room, 1), publishBatch)
}

// batchIsOut reports whether a batch has been published, and is not yet judged.
func (w *worker) batchIsOut() bool { return w.inFlight > len(w.gathered.attempts) }

// canGather lets the next batch be read and encoded while the broker syncs the
// last, except in a pause, which would take it back.
func (w *worker) canGather() bool {
	return w.gathered.load() < int(w.room.Load()) && (!w.batchIsOut() || !w.dispatcher.paused.Load())
}

// dropGathered returns what is not published yet to the line.
func (w *worker) dropGathered() {
	for _, a := range w.gathered.attempts {
		w.inFlight--
		w.line.putBack(a.summary.ID)
	}
	w.gathered = batch{}
}

// publishGathered sends the batch. One at a time keeps the order.
func (w *worker) publishGathered(abort context.Context) {
	b := w.gathered
	if len(b.attempts) == 0 || w.batchIsOut() {
		return
	}
	w.gathered = batch{}
	w.nudge() // to gather the next
	go func() {
		at := time.Now()
		results := w.publisher.publish(abort, b.messages)
		reached := !slices.ContainsFunc(results, func(r Result) bool { return r.Unreachable })
		w.room.Store(int64(nextRoom(int(w.room.Load()), b.load(), time.Since(at), reached)))
		for i, result := range results {
			result.stamp(at, w.target)
			result.Trigger = event.ByQueue
			b.attempts[i].result = result
			w.finished <- b.attempts[i]
		}
	}()
}

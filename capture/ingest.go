package capture

import (
	"time"

	"hookloupe/storage"
	"hookloupe/storage/archive"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// Ingest verifies, deduplicates and queues a broker's messages in one commit,
// each as of the time when it first arrived. A message that cannot be read as an
// archive line is stored as a refused event of source; unreadable counts those.
func (h *Handler) Ingest(source string, messages [][]byte) (unreadable int, err error) {
	now := time.Now().UTC().Truncate(time.Microsecond)
	arrivals := make([]*storage.Arrival, len(messages))
	for i, message := range messages {
		arrivals[i], err = h.decideMessage(message, now)
		if err != nil {
			e := event.Event{Summary: event.Summary{ReceivedAt: now}}
			e.SetRequest(verify.Request{Method: "MESSAGE", URL: source, Body: message[:min(len(message), MaxBody)]})
			e.State = event.Refused
			e.Verdict = verify.Unchecked
			e.Reason = Label("the message cannot be read: " + err.Error())
			arrivals[i] = &storage.Arrival{Event: e}
			unreadable++
		}
	}
	if _, err := h.store.AppendAll(arrivals); err != nil {
		return unreadable, err
	}
	h.dispatcher.Wake()
	return unreadable, nil
}

// decideMessage parses a message and decides what to store for it. A panic is
// returned as an error, or the broker would redeliver the message after each crash.
func (h *Handler) decideMessage(message []byte, now time.Time) (_ *storage.Arrival, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = panicError(cause)
		}
	}()
	parsed, err := archive.Parse(message)
	if err != nil {
		return nil, err
	}
	// Only the request is used. The verdict and state from another node are not trusted.
	e := event.Event{Summary: event.Summary{ReceivedAt: now}}
	e.SetRequest(parsed.Request())
	e.Remote = parsed.Remote
	if !parsed.ReceivedAt.IsZero() {
		e.ReceivedAt = parsed.ReceivedAt
	}
	e.Hops = parsed.Hops + 1
	d := h.decide(e, true)
	h.warn(d.warning)
	return &d.arrival, nil
}

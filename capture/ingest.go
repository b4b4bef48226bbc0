package capture

import (
	"time"

	"hookloupe/storage"
	"hookloupe/storage/archive"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// Ingest takes a broker's messages through verify, dedup and the queue, in one
// commit, each as of its first arrival. A message that is no archive line is
// kept as a refused event of source; unreadable counts those.
func (h *Handler) Ingest(source string, messages [][]byte) (unreadable int, err error) {
	arrivals, now := make([]*storage.Arrival, len(messages)), time.Now().UTC().Truncate(time.Microsecond)
	for i, message := range messages {
		e := event.Event{Summary: event.Summary{ReceivedAt: now}}
		read, err := archive.Parse(message)
		if err != nil {
			e.SetRequest(verify.Request{Method: "MESSAGE", URL: source, Body: message[:min(len(message), MaxBody)]})
			e.State, e.Verdict, e.Reason = event.Refused, verify.Unchecked, Label("the message cannot be read: "+err.Error())
			arrivals[i] = &storage.Arrival{Event: e}
			unreadable++
			continue
		}
		// Only the request is believed, and nothing of what another node made of it.
		e.SetRequest(read.Request())
		if e.Remote = read.Remote; !read.ReceivedAt.IsZero() {
			e.ReceivedAt = read.ReceivedAt
		}
		arrivals[i] = &h.judge(e).arrival
	}
	if _, err = h.store.AppendAll(arrivals); err == nil {
		h.dispatcher.Wake()
	}
	return unreadable, err
}

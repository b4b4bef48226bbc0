package inspector

import (
	"context"
	"time"

	"hookloupe/replay"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// Explained is why a signature fails, with what other events say about it.
type Explained struct {
	verify.Explanation
	// Compared is set where other events were looked at, and Witness is then
	// one that verifies under the same secrets, or 0.
	Compared bool
	Witness  event.ID
}

// witnessReach is how far before and after an event a witness is sought.
const witnessReach = 200

// Explain checks e under the secrets of its route, and searches for the cause
// of a failure. service, if not nil, supplies other events to compare with.
func Explain(ctx context.Context, service Service, senders replay.Senders, e *event.Event) Explained {
	sender, request, arrived := senders.For(e.URL), e.Request(), e.ReceivedAt
	if arrived.IsZero() {
		arrived = time.Now()
	}
	var others []verify.Secret
	for _, other := range senders {
		others = append(others, other.Verifier().Secrets()...)
	}
	x := Explained{Explanation: sender.Verifier().Explain(&request, arrived, others)}
	if service == nil || x.Verdict != verify.Invalid || x.Proven() {
		return x
	}
	q := storage.Query{From: e.ID - min(e.ID, witnessReach), To: e.ID + witnessReach, Backward: true, Whole: true}
	for other, err := range Events(ctx, service, q) {
		if err != nil {
			return x
		}
		if request := other.Request(); senders.For(other.URL) == sender {
			if res := sender.Verifier().Check(&request, other.ReceivedAt); res.Verdict == verify.Valid && res.Scheme == x.Scheme {
				x.Witness = other.ID
				break
			}
		}
	}
	x.Compared = true
	return x
}

package capture

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"hookloupe/replay"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// replyTime bounds how long a sender can take to read its reply.
const replyTime = time.Minute

func plain(status int, text string) verify.Reply {
	return verify.Reply{Status: status, Body: []byte(text + "\n"), Headers: verify.Headers{{Name: "Content-Type", Value: "text/plain; charset=utf-8"}}}
}

func unavailable(text string) verify.Reply {
	reply := plain(http.StatusServiceUnavailable, text)
	reply.Headers.Set("Retry-After", "5")
	return reply
}

// over lays the user's wishes over what the provider expects.
func (r Reply) over(expected verify.Reply) verify.Reply {
	if r.Body != "" {
		expected = plain(expected.Status, "")
		if expected.Status == http.StatusNoContent {
			expected.Status = http.StatusOK
		}
		if expected.Body = []byte(r.Body); json.Valid(expected.Body) {
			expected.Headers.Set("Content-Type", "application/json")
		}
	}
	expected.Status = cmp.Or(r.Status, expected.Status)
	if len(r.Headers) > 0 {
		expected.Headers = slices.Clone(expected.Headers)
		for _, h := range r.Headers {
			expected.Headers.Del(h.Name)
		}
		expected.Headers = append(expected.Headers, r.Headers...)
	}
	return expected
}

// relayed waits for the first target's answer to the event or, for a
// duplicate, to its original.
func (h *Handler) relayed(ctx context.Context, j *judgement, stored event.Summary) verify.Reply {
	if timeout := j.endpoint.Options.Timeout; timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	target := j.arrival.Targets[0]
	if leg := stored.Leg(target); leg != nil && leg.State == event.Delivered {
		return j.reply // a repeat, queued again for another target only
	}
	answer := h.dispatcher.Await(ctx, cmp.Or(stored.DuplicateOf, stored.ID), target)
	switch {
	case answer == nil:
		return unavailable("stored and queued, but the handler has not answered")
	case answer.Truncated:
		return verify.Reply{Status: cmp.Or(answer.Status, http.StatusOK)} // half a body would pass for a whole one
	case answer.Status == 0: // a command
		return Reply{Body: string(answer.Body)}.over(verify.Reply{Status: http.StatusOK})
	default:
		return verify.Reply{Status: answer.Status, Headers: replay.EndToEnd(answer.Headers), Body: answer.Body}
	}
}

func write(w http.ResponseWriter, reply verify.Reply) {
	if len(reply.Body) > 0 {
		w.Header()["Content-Type"] = nil // never guess one
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(replyTime))
	}
	for _, h := range reply.Headers {
		w.Header().Add(h.Name, h.Value)
	}
	w.WriteHeader(reply.Status)
	_, _ = w.Write(reply.Body) // a sender that left will send again
}

package capture

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"hookloupe/replay"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// maxLabel bounds a type or an id in a summary. The sender writes both, and
// the request keeps them whole.
const maxLabel = 200

// decision is what to store for a request, and the reply to send after the commit.
type decision struct {
	arrival  storage.Arrival
	reply    verify.Reply
	endpoint *Endpoint // nil unless the event is accepted
}

// decide verifies e as of its arrival time, and chooses its state, dedup key,
// targets and reply. It stores nothing.
func (h *Handler) decide(e event.Event) *decision {
	d := &decision{arrival: storage.Arrival{Event: e}}
	i := h.senders.Index(e.URL)
	verifier := h.detector
	if i >= 0 {
		verifier = h.senders[i].Verifier()
	}
	request := e.Request()
	result := verifier.Check(&request, e.ReceivedAt)
	identity := result.Scheme.Identify(&request)
	stored := &d.arrival.Event
	stored.Provider = result.Scheme.Name
	stored.Verdict = result.Verdict
	stored.Type = Label(identity.Type)
	stored.EventID = Label(identity.EventID)

	switch {
	case replay.Climbs(e.URL):
		return d.refuse(http.StatusBadRequest, "the path has a .. segment")
	case i < 0:
		return d.refuse(http.StatusNotFound, "no endpoint is configured for this path")
	}
	endpoint, sender := &h.endpoints[i], h.senders[i]
	handshake := verifier.Handshake(&request, &result)
	hint := ""
	switch {
	case handshake.Provider == "":
	case errors.Is(handshake.Err, verify.ErrUnnamed):
		hint = fmt.Sprintf("; it looks like a handshake of %s: %v", handshake.Provider, handshake.Err)
	default:
		return d.answerHandshake(handshake)
	}
	trusted := result.Verdict == verify.Valid || !verifier.HasSecret()
	if !trusted && !endpoint.AcceptInvalid {
		d.refuse(http.StatusUnauthorized, result.Reason+hint)
		d.reply = plainReply(http.StatusUnauthorized, "signature refused") // only the user sees the reason
		return d
	}
	if trusted {
		d.arrival.Dedup = endpoint.dedup(&request, result.Scheme, identity)
	}
	d.arrival.Targets, stored.Reason = endpoint.targets(sender, stored)
	if stored.Reason != "" {
		stored.Reason += hint
	}
	d.endpoint = endpoint
	d.reply = endpoint.Reply.override(result.Scheme.Accepted(&request))
	return d
}

// answerHandshake sets the state and reply for a handshake, which is never delivered.
func (d *decision) answerHandshake(handshake verify.Handshake) *decision {
	stored := &d.arrival.Event
	if handshake.Err != nil {
		d.refuse(http.StatusUnauthorized, "a handshake, but "+handshake.Err.Error())
		d.reply = plainReply(http.StatusUnauthorized, "handshake refused")
		return d
	}
	if handshake.Unsigned {
		stored.Verdict = verify.Unchecked
	}
	stored.State = event.Handshake
	stored.Reason = fmt.Sprintf("answered by hookloupe (%d)", handshake.Reply.Status)
	d.reply = handshake.Reply
	return d
}

// decideUnread refuses a request whose body was not read, and so cannot be verified.
func (h *Handler) decideUnread(e event.Event, status int, reason string) *decision {
	d := h.decide(e)
	d.arrival.Event.Verdict = verify.Unchecked
	return d.refuse(status, reason)
}

func (d *decision) refuse(status int, reason string) *decision {
	d.arrival.Event.State = event.Refused
	d.arrival.Event.Reason = fmt.Sprintf("%s (%d)", reason, status)
	d.arrival.Claim = storage.Claim{}
	d.endpoint = nil
	d.reply = plainReply(status, reason)
	return d
}

// Label shortens a type or an id for a summary.
func Label(text string) string {
	if len(text) > maxLabel {
		return strings.ToValidUTF8(text[:maxLabel], "") + "…"
	}
	return text
}

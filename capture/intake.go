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

// judgement is a request, judged, with the reply that it gets once committed.
type judgement struct {
	arrival  storage.Arrival
	reply    verify.Reply
	endpoint *Endpoint // nil unless the event is accepted
}

// judge decides what becomes of e, as of its arrival. It changes nothing.
func (h *Handler) judge(e event.Event) *judgement {
	j := &judgement{arrival: storage.Arrival{Event: e}}
	i := h.senders.Index(e.URL)
	verifier := h.detector
	if i >= 0 {
		verifier = h.senders[i].Verifier()
	}
	request := e.Request()
	checked := verifier.Check(&request, e.ReceivedAt)
	identity := checked.Scheme.Identify(&request)
	stored := &j.arrival.Event
	stored.Provider, stored.Verdict = checked.Scheme.Name, checked.Verdict
	stored.Type, stored.EventID = Label(identity.Type), Label(identity.EventID)

	switch {
	case replay.Climbs(e.URL):
		return j.refuse(http.StatusBadRequest, "the path has a .. segment")
	case i < 0:
		return j.refuse(http.StatusNotFound, "no endpoint is configured for this path")
	}
	endpoint, sender := &h.endpoints[i], h.senders[i]
	handshake, hint := verifier.Handshake(&request, &checked), ""
	switch {
	case handshake.Provider == "":
	case errors.Is(handshake.Err, verify.ErrUnnamed):
		hint = fmt.Sprintf("; it looks like a handshake of %s: %v", handshake.Provider, handshake.Err)
	default:
		return j.shake(handshake)
	}
	trusted := checked.Verdict == verify.Valid || !verifier.HasSecret()
	if !trusted && !endpoint.AcceptInvalid {
		j.refuse(http.StatusUnauthorized, checked.Reason+hint)
		j.reply = plain(http.StatusUnauthorized, "signature refused") // the reason is for the user alone
		return j
	}
	if trusted {
		j.arrival.Dedup = endpoint.dedup(&request, checked.Scheme, identity)
	}
	j.arrival.Targets, stored.Reason = endpoint.targets(sender, stored)
	if stored.Reason != "" {
		stored.Reason += hint
	}
	j.endpoint, j.reply = endpoint, endpoint.Reply.over(checked.Scheme.Accepted(&request))
	return j
}

// shake settles a handshake, which no handler ever sees.
func (j *judgement) shake(handshake verify.Handshake) *judgement {
	stored := &j.arrival.Event
	if handshake.Err != nil {
		j.refuse(http.StatusUnauthorized, "a handshake, but "+handshake.Err.Error())
		j.reply = plain(http.StatusUnauthorized, "handshake refused")
		return j
	}
	if handshake.Unsigned {
		stored.Verdict = verify.Unchecked
	}
	stored.State, stored.Reason, j.reply = event.Handshake, fmt.Sprintf("answered by hookloupe (%d)", handshake.Reply.Status), handshake.Reply
	return j
}

// judgeUnread refuses a request whose body was not taken, and so not checked.
func (h *Handler) judgeUnread(e event.Event, status int, reason string) *judgement {
	j := h.judge(e)
	j.arrival.Event.Verdict = verify.Unchecked
	return j.refuse(status, reason)
}

func (j *judgement) refuse(status int, reason string) *judgement {
	j.arrival.Event.State, j.arrival.Event.Reason = event.Refused, fmt.Sprintf("%s (%d)", reason, status)
	j.arrival.Claim, j.endpoint, j.reply = storage.Claim{}, nil, plain(status, reason)
	return j
}

// Label shortens a type or an id for a summary.
func Label(text string) string {
	if len(text) > maxLabel {
		return strings.ToValidUTF8(text[:maxLabel], "") + "…"
	}
	return text
}

package ops

import (
	"context"
	"slices"

	"hookloupe/capture/inspector"
	"hookloupe/replay"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// Verification is an event's signature, verified under the secrets that are set now.
type Verification struct {
	inspector.Explained
	// Identity is what the request is, by the scheme that it was verified with.
	Identity verify.Identity
	Event    *event.Event
}

// Failed reports whether the signature was checked and is not valid.
func (v *Verification) Failed() bool { return v.Verdict != verify.Valid && v.Reason != "" }

// Verify verifies each selected event as of its arrival, and searches for the
// cause of each failure. It changes nothing. warn, if set, is called with what
// looks wrong in the settings.
func (sel *Selection) Verify(ctx context.Context, warn func(string), report func(*Verification)) error {
	session := sel.session
	senders, err := session.senders(ctx, "")
	if err != nil {
		return err
	}
	defer senders.Close()
	session.warn(senders, warn)
	for e, err := range sel.events(ctx, storage.Query{Whole: true}) {
		if err != nil {
			return err
		}
		report(session.verify(ctx, senders, e.Event))
	}
	hasSecret := slices.ContainsFunc(senders, func(s *replay.Sender) bool { return s.Verifier().HasSecret() })
	if !hasSecret && warn != nil {
		warn("no secret is set, so nothing was checked; add --secret")
	}
	return nil
}

func (s *Session) verify(ctx context.Context, senders replay.Senders, e *event.Event) *Verification {
	v := &Verification{Event: s.view.event(e)}
	unsignedHandshake := e.State == event.Handshake && e.Verdict == verify.Unchecked
	switch {
	case e.Verdict == verify.Trusted:
		v.Result = verify.Result{Verdict: verify.Trusted, Scheme: verify.Builtin(e.Provider)}
	case unsignedHandshake || int64(len(e.Body)) < e.Size:
		// There is no signature by design, or no body to verify it against.
		v.Result = verify.Result{Verdict: verify.Unchecked, Scheme: verify.Builtin(e.Provider)}
	default:
		v.Explained = inspector.Explain(ctx, s.service, senders, e)
	}
	request := e.Request()
	v.Identity = v.Scheme.Identify(&request)
	v.Reason = s.view.Text(v.Reason)
	v.Tried = s.view.texts(v.Tried)
	for i := range v.Findings {
		v.Findings[i].Message = s.view.Text(v.Findings[i].Message)
	}
	return v
}

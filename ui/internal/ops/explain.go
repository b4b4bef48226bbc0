package ops

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"hookloupe/capture/inspector"
	"hookloupe/replay"
	"hookloupe/replay/diagnose"
	"hookloupe/storage"
	"hookloupe/storage/event"
)

// Explanation is an event's whole outcome.
type Explanation struct {
	Event *event.Event
	diagnose.Finding
	// Delivery is the attempt that the finding was read from, if any.
	Delivery *event.Delivery
	// Signature says why the signature fails, if it does.
	Signature *Verification
	// Probe is what the last probe since that attempt showed, if there was one.
	Probe *diagnose.Conclusion
}

// Failed reports whether something went wrong. A duplicate, or an event that was
// not meant to be delivered, has not failed.
func (x *Explanation) Failed() bool {
	if x.Cause == diagnose.NotSent {
		return x.Event.State == event.Refused || x.Event.State == event.Failed
	}
	return x.Cause != diagnose.None
}

// Explain tells the outcome of each selected event. It sends nothing. An error from report stops it.
func (sel *Selection) Explain(ctx context.Context, report func(*Explanation) error) error {
	explainer, err := sel.session.newExplainer(ctx)
	if err != nil {
		return err
	}
	defer explainer.senders.Close()
	for e, err := range sel.events(ctx, storage.Query{Whole: true}) {
		if err == nil {
			err = report(explainer.explain(ctx, e.Event))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type explainer struct {
	session *Session
	senders replay.Senders
	// status is nil for events from a file.
	status *inspector.Status
}

func (s *Session) newExplainer(ctx context.Context) (_ *explainer, err error) {
	x := &explainer{session: s}
	if s.service != nil {
		status, err := s.Status(ctx)
		if err != nil {
			return nil, err
		}
		x.status = &status
	}
	x.senders, err = s.senders(ctx, "")
	return x, err
}

func (x *explainer) explain(ctx context.Context, stored *event.Event) *Explanation {
	e := x.session.view.event(stored)
	explanation := &Explanation{Event: e}
	if e.Verdict.Failed() {
		explanation.Signature = x.session.verify(ctx, x.senders, stored)
	}
	if at := diagnose.Decisive(e); at >= 0 {
		explanation.Delivery, explanation.Finding = &e.Deliveries[at], diagnose.At(e, at)
		explanation.Probe = diagnose.LastProbe(e, at)
	}
	switch {
	case explanation.Delivery != nil && explanation.Cause != diagnose.None:
	case e.Waiting() || e.State == event.Queued && explanation.Delivery == nil:
		explanation.Finding = x.waiting(e)
	case explanation.Delivery == nil:
		explanation.Finding = notSent(e, explanation.Signature)
	default:
		explanation.Summary = fmt.Sprintf("delivered to %s: %s", explanation.Delivery.Target, replay.Answer(explanation.Delivery))
	}
	explanation.Summary = diagnose.OneLine(explanation.Summary)
	return explanation
}

// waiting says why a queued event has not been sent yet.
func (x *explainer) waiting(e *event.Event) diagnose.Finding {
	at := slices.IndexFunc(e.Legs, func(leg event.Leg) bool { return leg.State == event.Queued })
	if at < 0 || x.status == nil {
		return diagnose.Finding{Cause: diagnose.NotSent, Summary: "it was still queued when it was exported"}
	}
	name := e.Legs[at].Target
	var target inspector.Target
	if at := slices.IndexFunc(x.status.Targets, func(t inspector.Target) bool { return t.Name == name }); at >= 0 {
		target = x.status.Targets[at]
	}
	f := diagnose.Finding{Cause: diagnose.NotSent, Summary: "queued for " + name}
	switch {
	case !e.SendingSince.IsZero():
		f.Summary = "it is being sent, and the handler has not responded yet"
	case !e.OwnedBy(x.status.Project.Owner()):
		f.Summary += " by another project"
		f.Fix = "Start hookloupe in " + e.Owner + "."
	case !x.status.Listening:
		f.Summary += ", but nothing is listening"
		f.Fix = "Start hookloupe with that target."
	case !target.Configured:
		f.Summary += ", which is not a target now"
		f.Fix = "Give it to another target with 'hookloupe queue move'."
	case x.status.Paused:
		f.Summary += ", but the queue is paused"
		f.Fix = "Run 'hookloupe queue resume'."
	case target.Health == replay.Down:
		return diagnose.Delivery(e, &event.Delivery{Target: name, Error: target.Reason})
	}
	return f
}

// notSent says why an event went to no target.
func notSent(e *event.Event, signature *Verification) diagnose.Finding {
	f := diagnose.Finding{Cause: diagnose.NotSent, Summary: cmp.Or(e.Reason, string(e.State))}
	switch e.State {
	case event.Delivered, event.Failed:
		f.Summary = "it is marked " + string(e.State) + ", but none of its deliveries was recorded"
		f.Cause = diagnose.Unknown
		if e.State == event.Delivered {
			f.Cause = diagnose.None
		}
	case event.Handshake:
		f.Summary = "a handshake, which hookloupe replies to itself"
	case event.Refused:
		f.Summary = "refused: " + f.Summary
		f.Fix = fmt.Sprintf("Correct the cause, then run 'hookloupe queue retry %d'.", e.ID)
		if signature != nil && len(signature.Findings) > 0 {
			f.Proven, f.Fix = signature.Findings[0].Proven, signature.Findings[0].Message
		}
	default:
		f.Fix = fmt.Sprintf("To deliver it anyway, run 'hookloupe replay %d'.", e.ID)
	}
	return f
}

package drill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"hookloupe/replay"
	"hookloupe/replay/diagnose"
	"hookloupe/storage/event"
)

// recordedResponse returns e's first successful response, or else its last final
// one, or nil. Temporary failures do not count, since a handler should not repeat them.
func (s *session) recordedResponse(e *event.Event) (response *event.Delivery) {
	for i := range e.Deliveries {
		d := &e.Deliveries[i]
		temporary := d.Error != "" || d.Status >= 500 || d.Status == 408 || d.Status == 429
		switch {
		case d.Trigger == event.ByEdit || d.Trigger == event.ByProbe || temporary:
		case s.accepted(e, d):
			return d
		case !d.OK():
			response = d
		}
	}
	return response
}

// expectedResponses returns the recorded response of each event, or nil where any 2xx is right.
// A recording of nothing but refusals shows a handler that was broken, so none of it is expected.
func (s *session) expectedResponses() []*event.Delivery {
	expected := make([]*event.Delivery, len(s.Events))
	for i, e := range s.Events {
		expected[i] = s.recordedResponse(e)
	}
	if !slices.ContainsFunc(expected, func(d *event.Delivery) bool { return d == nil || d.OK() }) {
		clear(expected)
	}
	return expected
}

// accepted reports whether d is a success, and not a fatal error that was sent with a 2xx status.
func (s *session) accepted(e *event.Event, d *event.Delivery) bool {
	return d.OK() && s.Diagnose(e, d).Cause == diagnose.None
}

// matches reports whether got equals the expected response, or is a success if there is none.
func (s *session) matches(e *event.Event, want, got *event.Delivery) bool {
	if want == nil {
		return s.accepted(e, got)
	}
	return want.Status == got.Status && got.Error == "" && (want.Truncated || s.SameBody(want, got))
}

// withCause adds why the handler did not accept e, if it did not.
func (s *session) withCause(r Result, e *event.Event, d *event.Delivery) Result {
	if f := s.Diagnose(e, d); f.Cause != diagnose.None {
		r.Cause, r.Summary = f.Cause, f.Summary
		if r.Outcome == Fail && f.Fix != "" && f.Cause != diagnose.Unknown && f.Cause != diagnose.Signature {
			r.Fix = f.Fix
		}
	}
	return r
}

// refusal is the failure for an event that the handler should have accepted.
func (s *session) refusal(e *event.Event, got *event.Delivery, format string, args ...any) Result {
	result := s.withCause(fail("Make the handler accept this event, or record it again if the new response is right.", format, args...), e, got)
	mayBeSignature := slices.Contains([]diagnose.Cause{diagnose.Unknown, diagnose.Signature, diagnose.Auth}, result.Cause)
	if _, err := s.sign(e, e.Request(), e.ReceivedAt); err != nil && mayBeSignature && got.Status/100 == 4 && e.Provider != "" {
		result.Fix = "Pass the handler's own secret with --secret, so that the event is re-signed."
	}
	return result
}

var errNoneAccepted = errors.New("the handler accepts none of the events")

// noneAccepted is the result of a drill that needs an accepted event. Only the first such drill fails.
func (s *session) noneAccepted() Result {
	if s.failed {
		return undetermined("%v", errNoneAccepted)
	}
	e, got := s.Events[0], s.referenceRun.responses[0]
	return s.refusal(e, got, "%v; #%d got %s", errNoneAccepted, e.ID, replay.Answer(got))
}

func (s *session) baseline(ctx context.Context) (Result, error) {
	ref, err := s.reference(ctx)
	if err != nil && !errors.Is(err, errNoneAccepted) {
		return Result{}, err
	}
	var first Result
	wrong, refused := 0, 0
	for i, want := range s.expectedResponses() {
		e, got := s.Events[i], ref.responses[i]
		if want != nil && (want.Status == 0) != (got.Status == 0) && got.Error == "" {
			want = nil // a command's response says nothing about a server's
		}
		if s.matches(e, want, got) {
			if !got.OK() {
				refused++
			}
			continue
		}
		if wrong++; wrong > 1 {
			continue
		}
		problem := "not 2xx"
		if want != nil {
			problem = "and the recorded response differs"
		} else if got.OK() {
			problem = "but with a fatal error"
		}
		first = s.refusal(e, got, "#%d got %s, %s", e.ID, replay.Answer(got), problem)
		if want != nil || first.Cause == diagnose.Unknown {
			first.Want, first.Got = cmp.Or(want, &event.Delivery{}), got
		}
	}
	switch {
	case wrong > 1:
		first.Detail += fmt.Sprintf("; so did %d more", wrong-1)
		return first, nil
	case wrong > 0:
		return first, nil
	case refused > 0:
		return pass("each response is as recorded, or 2xx (%d sent, %d refused as before)", len(s.Events), refused), err
	}
	return pass("each response is as recorded, or 2xx (%d sent)", len(s.Events)), err
}

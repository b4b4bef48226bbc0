package drill

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"hookloupe/replay"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// recordedResponse returns e's first successful response, or else its last final
// one, or nil. Temporary failures do not count, since a handler should not repeat them.
func recordedResponse(e *event.Event) (response *event.Delivery) {
	for i := range e.Deliveries {
		d := &e.Deliveries[i]
		temporary := d.Error != "" || d.Status >= 500 || d.Status == 408 || d.Status == 429
		if d.Trigger == event.ByEdit || temporary {
			continue
		}
		if d.OK() {
			return d
		}
		response = d
	}
	return response
}

// matchesRecorded reports whether got equals the recorded response, or is a success if there is none.
func (s *session) matchesRecorded(want, got *event.Delivery) bool {
	if want == nil {
		return got.OK()
	}
	return want.Status == got.Status && got.Error == "" && (want.Truncated || s.SameBody(want, got))
}

func (s *session) baseline(ctx context.Context) (Result, error) {
	ref, err := s.reference(ctx)
	if err != nil {
		return Result{}, err
	}
	var first Result
	wrong := 0
	for i, e := range s.Events {
		want, got := recordedResponse(e), ref.responses[i]
		if want != nil && (want.Status == 0) != (got.Status == 0) && got.Error == "" {
			want = nil // a command's response says nothing about a server's
		}
		if s.matchesRecorded(want, got) {
			continue
		}
		wrong++
		if wrong > 1 {
			continue
		}
		first = fail("Make the handler accept this event, or record it again if the new response is right.",
			"#%d got %s, not 2xx", e.ID, replay.Answer(got))
		if want != nil {
			first.Detail = fmt.Sprintf("#%d got %s, and the recorded response differs", e.ID, replay.Answer(got))
		}
		if _, err := s.sign(e, e.Request(), e.ReceivedAt); err != nil && got.Status/100 == 4 && e.Provider != "" {
			first.Fix = "Pass the handler's own secret with --secret, so that the event is re-signed."
		}
		first.Want, first.Got = cmp.Or(want, &event.Delivery{}), got
	}
	if wrong > 1 {
		first.Detail += fmt.Sprintf("; so did %d more", wrong-1)
	}
	if wrong > 0 {
		return first, nil
	}
	return pass("each response is as recorded, or 2xx (%d sent)", len(s.Events)), nil
}

// compareWithReference runs a scenario from a clean state, and compares the state with
// that after sending each event once. It returns a zero Result if they agree.
func (s *session) compareWithReference(ctx context.Context, scenario func() error, failure Result) (Result, error) {
	ref, err := s.reference(ctx)
	if err == nil {
		err = s.reset(ctx)
	}
	if err == nil {
		err = scenario()
	}
	if err != nil {
		return Result{}, err
	}
	got, err := s.state(ctx)
	switch {
	case err != nil:
		return Result{}, err
	case sameState(ref.after, got) && sameState(ref.before, ref.after):
		return undetermined(stateUnaffected), nil
	case sameState(ref.after, got):
		return Result{}, nil
	}
	// The difference is due to the scenario only if two plain runs end in the same state.
	if s.Reset != "" {
		again, err := s.sendEachOnce(ctx)
		if err != nil {
			return Result{}, err
		}
		if !sameState(ref.after, again.after) {
			result := undetermined("two plain runs end in different states; " +
				"leave ids and times out of --state, and have --reset clear it all")
			return result.withStates(ref.after, again.after), nil
		}
	}
	return failure.withStates(ref.after, got), nil
}

func (s *session) duplicate(ctx context.Context) (Result, error) {
	noEvidence := undetermined("statuses cannot show it; give %s", s.missingFlags())
	if s.State == "" {
		return noEvidence, nil
	}
	result, err := s.compareWithReference(ctx, func() error {
		for _, e := range s.Events {
			for range 2 {
				if _, err := s.sendSigned(ctx, e); err != nil {
					return err
				}
			}
		}
		return nil
	}, fail("Store each event's id with its effect, in one transaction, and skip an id that is already there.",
		"sending each event twice leaves another state than once"))
	if s.Reset == "" && result.Outcome != Fail { // a change shows even without a reset, but its absence proves less
		return noEvidence, err
	}
	return cmp.Or(result, pass("twice leaves the same state as once")), err
}

const copies = 10

func (s *session) concurrent(ctx context.Context) (Result, error) {
	if missing := s.missingFlags(); missing != "" {
		return undetermined("statuses cannot show it; give %s", missing), nil
	}
	result, err := s.compareWithReference(ctx, func() error {
		for _, e := range s.Events {
			if err := s.sendConcurrently(ctx, e, s.signedRequest(e)); err != nil {
				return err
			}
		}
		return nil
	}, fail("Record the event's id atomically, with a unique key or a lock, instead of checking first and writing later.",
		"%d copies at the same moment leave another state than one", copies))
	return cmp.Or(result, pass("%d copies at once leave the same state as one", copies)), err
}

func (s *session) sendConcurrently(ctx context.Context, e *event.Event, r verify.Request) error {
	var group errgroup.Group
	start := make(chan struct{})
	for range copies {
		group.Go(func() error {
			<-start
			_, err := s.send(ctx, e, r)
			return err
		})
	}
	close(start)
	return group.Wait()
}

const shuffles = 3

func (s *session) order(ctx context.Context) (Result, error) {
	if len(s.Events) < 2 {
		return skipped("it needs two events or more"), nil
	}
	if missing := s.missingFlags(); missing != "" {
		return undetermined("statuses cannot show it; give %s", missing), nil
	}
	random := rand.New(rand.NewPCG(s.Seed, 0))
	orders := [][]*event.Event{slices.Clone(s.Events)}
	slices.Reverse(orders[0])
	for range shuffles {
		order := slices.Clone(s.Events)
		random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		sameOrder := func(other []*event.Event) bool { return slices.Equal(order, other) }
		if !sameOrder(s.Events) && !slices.ContainsFunc(orders, sameOrder) {
			orders = append(orders, order)
		}
	}
	for _, order := range orders {
		result, err := s.compareWithReference(ctx, func() error { return s.sendWithRetries(ctx, order) },
			fail("Compare the event's own time or version with what is stored, and let no older event overwrite a newer one.",
				"the order %s leaves another state", formatIDs(order)))
		if err != nil || result.Outcome != "" {
			return result, err
		}
	}
	return pass("reversed and shuffled, the final state is the same"), nil
}

// sendWithRetries sends the events, and retries those that failed but succeeded in
// the reference run, as a provider would. It stops when a round makes no progress.
func (s *session) sendWithRetries(ctx context.Context, events []*event.Event) error {
	for len(events) > 0 {
		var failed []*event.Event
		for _, e := range events {
			response, err := s.sendSigned(ctx, e)
			if err != nil {
				return err
			}
			if !response.OK() && s.referenceRun.responses[slices.Index(s.Events, e)].OK() {
				failed = append(failed, e)
			}
		}
		if len(failed) == len(events) {
			break
		}
		events = failed
	}
	return nil
}

func formatIDs(events []*event.Event) string {
	var ids []string
	for _, e := range events[:min(len(events), 12)] {
		ids = append(ids, fmt.Sprint(e.ID))
	}
	if len(events) > len(ids) {
		ids = append(ids, "…")
	}
	return strings.Join(ids, " ")
}

func (s *session) slow(ctx context.Context) (Result, error) {
	if _, err := s.reference(ctx); err != nil {
		return Result{}, err
	}
	t := s.slowest
	sender := cmp.Or(t.event.Provider, "a typical sender")
	if t.took > t.limit {
		return fail("Respond as soon as the event is stored, and do the work afterwards.",
			"#%d took %s, and %s waits only %s", t.event.ID, verify.Span(t.took), sender, verify.Span(t.limit)), nil
	}
	return pass("the slowest response took %s; %s waits %s", verify.Span(t.took), sender, verify.Span(t.limit)), nil
}

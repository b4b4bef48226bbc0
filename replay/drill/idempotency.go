package drill

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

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

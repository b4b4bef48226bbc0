package ops

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"hookloupe/replay"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/storage/story"
	"hookloupe/verify"
)

// FreshOptions says what changes when events are replayed as a new run.
type FreshOptions = story.FreshOptions

// ParseIDMap reads OLD=NEW pairs for FreshOptions.Map.
func ParseIDMap(pairs []string) (map[string]string, error) {
	ids := map[string]string{}
	for _, pair := range pairs {
		// An id in base64 may end in =.
		at := strings.IndexByte(pair, '=')
		for at >= 0 && strings.HasPrefix(pair[at+1:], "=") {
			at++
		}
		old, replacement := strings.TrimSpace(pair[:max(at, 0)]), strings.TrimSpace(pair[at+1:])
		switch earlier, repeated := ids[old]; {
		case old == "" || replacement == "":
			return nil, fmt.Errorf("%q is not OLD=NEW; write it as sub_123=sub_mine", pair)
		case strings.ContainsFunc(old+replacement, event.Unsafe) || !utf8.ValidString(pair):
			return nil, fmt.Errorf("%q has a character that is not printable; an id is plain text", pair)
		case repeated && earlier != replacement:
			return nil, fmt.Errorf("%q is given two new ids; keep one", old)
		}
		ids[old] = replacement
	}
	return ids, nil
}

// NewRun describes one round of a replay with FreshOptions.
type NewRun struct {
	// Round counts from 1.
	Round int
	IDs   []story.Replacement
	// Shift is added to the events' times.
	Shift time.Duration
}

// freshReplay is the part of a replay that makes each round a new run.
type freshReplay struct {
	plan *story.Fresh
	run  *story.Run
	// planned holds the events whose ids the plan knows. Another may come to match the
	// filter later, and would be sent with its old ids.
	planned map[event.ID]bool
}

// sendable yields the events that a replay sends.
func (r *replayRun) sendable(ctx context.Context) iter.Seq2[*event.Event, error] {
	return func(yield func(*event.Event, error) bool) {
		for e, err := range r.sel.events(ctx, storage.Query{Whole: true}) {
			if (err != nil || r.sel.sendable(e)) && !yield(e.Event, err) {
				return
			}
		}
	}
}

func (r *replayRun) schemeOf(e *event.Event) *verify.Scheme {
	var verifier *verify.Verifier
	if sender := r.senders.For(e.URL); sender != nil {
		verifier = sender.Verifier()
	}
	return verifier.SubjectScheme(e.Provider, new(e.Request()))
}

// planFresh reads the ids of all events and rehearses the first round, so that every
// mistake and warning comes before anything is sent.
func (r *replayRun) planFresh(ctx context.Context) error {
	options := *r.options.Fresh
	options.FromFirst = r.options.KeepTiming
	r.fresh = &freshReplay{plan: story.NewFresh(options), planned: map[event.ID]bool{}}
	var withoutID []event.ID
	for e, err := range r.sendable(ctx) {
		if err != nil {
			return err
		}
		hasID, err := r.fresh.plan.Add(e, r.schemeOf(e))
		if err != nil {
			return fmt.Errorf("event %d: its ids cannot be read: %w", e.ID, err)
		}
		r.fresh.planned[e.ID] = true
		if options.IDs && !hasID {
			withoutID = append(withoutID, e.ID)
		}
	}
	if len(r.fresh.planned) == 0 {
		return nil
	}
	if len(withoutID) > 0 {
		problem := fmt.Sprintf("no event id or subject was found in %s; name an id with --map OLD=NEW, "+
			"or give the sender a [[scheme]] with id and subject", nameEvents(withoutID))
		if len(withoutID) == len(r.fresh.planned) && len(options.Map) == 0 {
			return errors.New(problem)
		}
		r.warn(problem)
	}
	r.fresh.run = r.fresh.plan.NewRun(time.Now())
	return r.rehearse(ctx)
}

func (r *replayRun) rehearse(ctx context.Context) error {
	run := r.fresh.run
	unsigned := map[string][]event.ID{}
	for e, err := range r.sendable(ctx) {
		if err != nil {
			return err
		}
		edited, err := run.Apply(e.Request(), r.schemeOf(e))
		if err != nil {
			return fmt.Errorf("event %d: %w", e.ID, err)
		}
		if why := r.whyUnsigned(e, edited); why != "" {
			unsigned[why] = append(unsigned[why], e.ID)
		}
	}
	if unused := run.Unused(); len(unused) > 0 {
		return fmt.Errorf("--map: the chosen events have no id %q; check its spelling, or change another value with --set", unused[0])
	}
	if r.options.Fresh.Now && !run.FoundTimes() {
		r.warn("--now found no time to shift in the chosen events")
	}
	for _, why := range slices.Sorted(maps.Keys(unsigned)) {
		r.warn(fmt.Sprintf("%s will not be re-signed, so a handler that verifies signatures will not accept the change: %s",
			nameEvents(unsigned[why]), why))
	}
	return nil
}

// whyUnsigned says why edited would be sent with e's old signature. It is empty if it would
// be re-signed, or if e has no signature.
func (r *replayRun) whyUnsigned(e *event.Event, edited verify.Request) string {
	sender, original := r.senders.For(e.URL), e.Request()
	if sender == nil || edited.Equal(original) || sender.Verifier().Detect(&original).Unsigned(original).Equal(original) {
		return ""
	}
	_, err := sender.Sign(replay.Job{Event: e, Edited: &edited, Signing: r.options.Signing}, time.Now())
	switch {
	case r.options.Signing == replay.Verbatim:
		return "--verbatim keeps the old signature"
	case slices.ContainsFunc(sender.TargetsFor(e), (*replay.Target).IsBroker):
		return "a broker always gets the old signature"
	case errors.Is(err, verify.ErrUnverified):
		return err.Error() + "; pass the handler's secret with --secret"
	case err != nil:
		return err.Error()
	default:
		return ""
	}
}

// beginRound draws the ids of a round, and reports them.
func (r *replayRun) beginRound(round int) error {
	if r.fresh == nil || r.fresh.run == nil {
		return nil
	}
	if round > 1 {
		r.fresh.run = r.fresh.plan.NewRun(time.Now())
	}
	if r.options.Began == nil {
		return nil
	}
	ids := r.fresh.run.Replacements()
	for i := range ids {
		ids[i].Old, ids[i].New = r.sel.session.view.id(ids[i].Old), r.sel.session.view.id(ids[i].New)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.options.Began(NewRun{Round: round, IDs: ids, Shift: r.fresh.run.Shift})
}

// id masks an id as the view would mask an event's.
func (v View) id(id string) string { return v.Text(v.summary(event.Summary{EventID: id}).EventID) }

func (r *replayRun) warn(warning string) {
	if r.options.Warn != nil {
		r.options.Warn(r.sel.session.view.Text(warning))
	}
}

// nameEvents returns "event 3", or "event 3 and 2 more".
func nameEvents(ids []event.ID) string {
	if len(ids) == 1 {
		return fmt.Sprintf("event %d", ids[0])
	}
	return fmt.Sprintf("event %d and %d more", ids[0], len(ids)-1)
}

// Package filter is the one filter language of the screen, the commands and
// the poller. docs/filter.md is its reference.
package filter

import (
	"context"
	"slices"

	"hookloupe/storage/event"
)

// Filter is a parsed filter: terms that must all hold, or several such groups joined
// by OR. It never changes, so it is safe for concurrent use. A nil Filter is empty.
type Filter struct {
	// alternatives is nil without OR. With it, summary and request each hold at most one
	// predicate, which tries the alternatives.
	alternatives []*Filter

	terms        []string
	summary      []predicate[*event.Summary]
	request      []predicate[*request]
	volatile     bool
	namesRefused bool
	needsSubject bool
	namesNote    bool
	warning      string
}

// subject is the input of a predicate; a string is the value of a field.
type subject interface {
	*event.Summary | *request | string
}

type predicate[T subject] func(T) bool

// oneOf returns a predicate that is true if any of tests is, or, if negated, if none
// is.
func oneOf[T subject](tests []predicate[T], negated bool) predicate[T] {
	return func(s T) bool {
		return slices.ContainsFunc(tests, func(t predicate[T]) bool { return t(s) }) != negated
	}
}

// Empty reports whether the filter has no terms, and so matches every event.
func (f *Filter) Empty() bool { return f == nil || len(f.summary)+len(f.request) == 0 }

// Terms returns the terms as they were written. Each is a filter by itself. With OR there
// are none, and each of the Alternatives has its own.
func (f *Filter) Terms() []string {
	if f == nil {
		return nil
	}
	return slices.Clone(f.terms)
}

// Volatile reports whether the filter has a term on state, status, verdict or note,
// so that its result for a stored event can change.
func (f *Filter) Volatile() bool { return f != nil && f.volatile }

// NamesRefused reports whether a positive term asks for the state refused, or
// for a verdict that leads to it. With OR, every alternative must have such a term.
func (f *Filter) NamesRefused() bool { return f != nil && f.namesRefused }

// NamesNote reports whether the filter has a term on the note.
func (f *Filter) NamesNote() bool { return f != nil && f.namesNote }

// Warning describes a span in since: or until: that may not mean what the user
// intended, as event.SpanWarning does. It is empty if there is none.
func (f *Filter) Warning() string {
	if f == nil {
		return ""
	}
	return f.warning
}

// NeedsRequest reports whether Match reads headers or the body. If not,
// MatchSummary gives the same result.
func (f *Filter) NeedsRequest() bool { return f != nil && len(f.request) > 0 }

// NeedsSubject reports whether MatchSummary reads the subject.
func (f *Filter) NeedsSubject() bool {
	return f != nil && (f.needsSubject || slices.ContainsFunc(f.alternatives, (*Filter).NeedsSubject))
}

// MatchSummary reports whether the terms that need no headers or body hold. With OR,
// they must hold in at least one alternative.
func (f *Filter) MatchSummary(s *event.Summary) bool {
	return f == nil || !slices.ContainsFunc(f.summary, func(t predicate[*event.Summary]) bool { return !t(s) })
}

// Match reports whether every term, or every term of one alternative, holds for e. The
// filters of a process take turns at large bodies, so Match may wait.
func (f *Filter) Match(e *event.Event) bool {
	matches, _ := f.MatchContext(context.Background(), e) // only the context can fail it
	return matches
}

// MatchContext is Match, but stops with ctx's error soon after ctx ends.
func (f *Filter) MatchContext(ctx context.Context, e *event.Event) (bool, error) {
	return f.match(ctx, e, false)
}

// MatchSmall is Match for a caller that must be brief. It gives up, and ok is false, where
// it would have to read a body of over 1 MiB, as it is or inflated.
func (f *Filter) MatchSmall(e *event.Event) (matches, ok bool) {
	matches, err := f.match(context.Background(), e, true)
	return matches, err == nil
}

func (f *Filter) match(ctx context.Context, e *event.Event, onlySmall bool) (bool, error) {
	if matches := f.MatchSummary(&e.Summary); !matches || !f.NeedsRequest() {
		return matches, nil
	}
	r := &request{Request: e.Request(), summary: &e.Summary, ctx: ctx, onlySmall: onlySmall}
	defer r.releaseShare()
	matches := f.matchRequest(r)
	r.Body = nil
	return matches && r.err == nil, r.err
}

func (f *Filter) matchRequest(r *request) bool {
	return !slices.ContainsFunc(f.request, func(t predicate[*request]) bool { return r.stopped() || !t(r) })
}

package story

import (
	"cmp"
	"slices"
	"time"

	"hookloupe/storage/event"
)

// Step is an event in its place in a story.
type Step struct {
	event.Summary
	// RepeatOf is the first arrival of the same event, if this is a later one.
	RepeatOf event.ID
	// ArrivedAfter is set if the event is out of order. It is an event of the same object
	// that happened later, but arrived first.
	ArrivedAfter event.ID
	// Previous is the step before this one about the same object, not counting repeats.
	Previous event.ID

	// at is the time that the step is sorted by, and rank is the place of its first arrival.
	at   time.Time
	rank int
}

// Order puts events in the provider's order. Events with equal times keep their order of
// arrival, and one without a time comes after all that arrived before it. A repeat follows
// its first arrival.
func Order(events []event.Summary) []Step {
	steps := make([]Step, len(events))
	for i := range events {
		steps[i].Summary = events[i]
	}
	// An imported event can have a higher id than one that arrived after it.
	slices.SortFunc(steps, func(a, b Step) int { return cmp.Or(a.ReceivedAt.Compare(b.ReceivedAt), cmp.Compare(a.ID, b.ID)) })

	var latest time.Time
	latestOf := map[string]*Step{}
	firsts := firstArrivals{byID: map[event.ID]*Step{}, byIdentity: map[identity]*Step{}}
	for i := range steps {
		s := &steps[i]
		if first := firsts.of(s); first != s {
			s.RepeatOf, s.at, s.rank = first.ID, first.at, first.rank
			continue
		}
		s.at, s.rank = s.Subject.OccurredAt, i
		if s.at.IsZero() {
			s.at = latest
			continue
		}
		if s.at.After(latest) {
			latest = s.at
		}
		switch other := latestOf[s.Subject.Name]; {
		case s.Subject.Name == "":
		case other == nil || s.at.After(other.at):
			latestOf[s.Subject.Name] = s
		case s.at.Before(other.at) && s.State != event.Duplicate: // its original may have been on time
			s.ArrivedAfter = other.ID
		}
	}
	slices.SortStableFunc(steps, func(a, b Step) int { return cmp.Or(a.at.Compare(b.at), a.rank-b.rank) })

	previous := map[string]event.ID{}
	for i := range steps {
		if s := &steps[i]; s.RepeatOf != 0 {
			s.Previous = steps[i-1].Previous
		} else if s.Subject.Name != "" {
			s.Previous, previous[s.Subject.Name] = previous[s.Subject.Name], s.ID
		}
	}
	return steps
}

// identity is what a sender's retry has in common with its first attempt.
type identity struct {
	eventID, kind, subject string
	occurredAt             int64
}

// firstArrivals recognises repeats, also those that were not deduplicated.
type firstArrivals struct {
	byID       map[event.ID]*Step
	byIdentity map[identity]*Step
}

// of returns the first arrival of s's event, which may be s. Call it in arrival order.
func (f firstArrivals) of(s *Step) *Step {
	key := identity{s.EventID, s.Type, s.Subject.Name, s.Subject.OccurredAt.UnixMicro()}
	first := s
	if original := f.byID[s.DuplicateOf]; original != nil && !s.BodyDiffers() {
		first = original
	} else if same := f.byIdentity[key]; same != nil && s.EventID != "" {
		first = same
	}
	f.byID[s.ID], f.byIdentity[key] = first, first
	return first
}

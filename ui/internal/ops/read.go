package ops

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"hookloupe/capture/inspector"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/storage/filter"
)

// Event returns one event with its request and its deliveries.
func (s *Session) Event(ctx context.Context, id event.ID) (*event.Event, error) {
	e, err := inspector.Event(ctx, s.service, id)
	if err != nil {
		return nil, err
	}
	return s.view.event(e), nil
}

// summary masks a summary. A note may quote the event's credentials, so for one that has a
// note it reads the rest of the event, which a file's events have already.
func (s *Session) summary(ctx context.Context, e *event.Event) event.Summary {
	if e.Note == "" || s.view == Revealed || s.service == nil {
		return s.view.summaryOf(e)
	}
	summary := s.view.summary(e.Summary)
	summary.Note = event.Mask // if the event has just been deleted
	if whole, err := inspector.Event(ctx, s.service, e.ID); err == nil {
		summary.Note = s.view.summaryOf(whole).Note
	}
	return summary
}

// First returns the first selected event with its request and its deliveries.
func (sel *Selection) First(ctx context.Context) (*event.Event, error) {
	e, err := sel.first(ctx)
	if err != nil {
		return nil, err
	}
	return sel.session.view.event(e), nil
}

func (sel *Selection) first(ctx context.Context) (*event.Event, error) {
	for e, err := range sel.events(ctx, storage.Query{Whole: true}) {
		return e.Event, err
	}
	if err := damageError(sel.damaged()); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("%w to show; it may just have been deleted", inspector.ErrNoEvent)
}

// Summaries gives the selected events in arrival order. A limit above zero
// keeps only that many of the newest. An error is the last item.
func (sel *Selection) Summaries(ctx context.Context, limit int) iter.Seq2[event.Summary, error] {
	return func(yield func(event.Summary, error) bool) {
		var newest []event.Summary
		for e, err := range sel.inArrivalOrder().events(ctx, storage.Query{Backward: limit > 0, Limit: limit}) {
			if err != nil {
				yield(event.Summary{}, err)
				return
			}
			if limit == 0 {
				if !yield(sel.session.summary(ctx, e.Event), nil) {
					return
				}
				continue
			}
			newest = append(newest, sel.session.summary(ctx, e.Event))
			if sel.archive != nil { // a file is only read forward
				newest = newest[max(len(newest)-limit, 0):]
			} else if len(newest) == limit {
				break
			}
		}
		if sel.archive == nil {
			slices.Reverse(newest)
		}
		for _, s := range newest {
			if !yield(s, nil) {
				return
			}
		}
	}
}

// Newer selects the events that match the same filter and have arrived since
// sel was made.
func (sel *Selection) Newer(ctx context.Context) (*Selection, error) {
	status, err := sel.session.service.Status(ctx)
	if err != nil {
		return nil, err
	}
	newer := *sel
	newer.ranges = []idRange{{from: sel.last + 1, to: status.Last}}
	newer.last = max(sel.last, status.Last)
	if sel.story != nil && newer.last > sel.last {
		err = sel.newerInStory(ctx, &newer)
	}
	return &newer, err
}

// Rows returns the summaries of the given events, as far as they exist. The ids
// must be ascending.
func (s *Session) Rows(ctx context.Context, ids []event.ID) ([]event.Summary, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return s.summaries(ctx, storage.Query{IDs: ids})
}

// RowsAround returns up to n summaries that end with anchor, and up to n that
// follow it, both oldest first. An anchor of 0 stands for the newest event.
func (s *Session) RowsAround(ctx context.Context, anchor event.ID, n int) (before, after []event.Summary, err error) {
	before, err = s.summaries(ctx, storage.Query{To: anchor, Backward: true, Limit: n})
	slices.Reverse(before)
	if anchor != 0 && err == nil {
		after, err = s.summaries(ctx, storage.Query{From: anchor + 1, Limit: n})
	}
	return before, after, err
}

func (s *Session) summaries(ctx context.Context, q storage.Query) ([]event.Summary, error) {
	var rows []event.Summary
	for e, err := range inspector.Events(ctx, s.service, q) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, s.summary(ctx, e))
	}
	return rows, nil
}

// FilterInfo describes a valid filter.
type FilterInfo struct {
	// Empty is set if the filter matches everything.
	Empty bool
	// Volatile is set if an event can start or stop matching, as its state changes.
	Volatile bool
	// Warning is set if a span in the filter may not mean what the user intended.
	Warning string
}

// CheckFilter parses a filter. A mistake in it is a *filter.SyntaxError.
func CheckFilter(text string) (FilterInfo, error) {
	f, err := filter.Parse(text, time.Now())
	if err != nil {
		return FilterInfo{}, err
	}
	return FilterInfo{Empty: f.Empty(), Volatile: f.Volatile(), Warning: f.Warning()}, nil
}

// Search is one step of a search through the ids From to To, both included.
type Search struct {
	Filter string
	// Now is the time that terms such as since:2h count back from.
	Now      time.Time
	From, To event.ID
	Backward bool
}

// SearchStep searches for a short while. It returns the matches in the order
// found, and the next id to look at, which is 0 when the search is complete.
func (s *Session) SearchStep(ctx context.Context, search Search) (matches []event.ID, next event.ID, err error) {
	page, err := s.service.Page(ctx, storage.Query{
		Filter: search.Filter, Now: search.Now, From: search.From, To: search.To, Backward: search.Backward,
	})
	for i := range page.Events {
		matches = append(matches, page.Events[i].ID)
	}
	switch {
	case !page.More:
		return matches, 0, err
	case search.Backward:
		return matches, page.Rest.To, err
	default:
		return matches, page.Rest.From, err
	}
}

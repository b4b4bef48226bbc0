package ops

import (
	"context"
	"fmt"
	"slices"

	"hookloupe/capture/inspector"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/storage/story"
	"hookloupe/ui/diff"
)

// previous chooses the event to compare e with. firstOfSubject is set if an event about
// the same object was preferred, and there is none.
func (s *Session) previous(ctx context.Context, e *event.Summary, options CompareOptions) (_ *event.Event, firstOfSubject bool, err error) {
	filter, err := CheckFilter(options.Filter)
	if err != nil {
		return nil, false, fmt.Errorf("--filter: %w", err)
	}
	shown := narrowed{s.service, options.Filter, slices.Sorted(slices.Values(options.Among))}
	if options.Subject && e.Subject.Name != "" {
		id, err := previousOfSubject(ctx, shown, e)
		if err != nil {
			return nil, false, err
		}
		if id != 0 {
			previous, err := inspector.Event(ctx, s.service, id)
			return previous, false, err
		}
		firstOfSubject = true
	}
	previous, err := diff.Previous(ctx, shown, e)
	switch {
	case err != nil && !filter.Empty:
		err = fmt.Errorf("among the filter's matches, %w", err)
	case err != nil && options.Among != nil:
		err = fmt.Errorf("in this story, %w", err)
	}
	return previous, firstOfSubject, err
}

// previousOfSubject returns the event before e in its object's story, or 0. An event that
// arrived after e counts if it happened before.
func previousOfSubject(ctx context.Context, service inspector.Service, e *event.Summary) (event.ID, error) {
	events := []event.Summary{*e}
	for _, q := range []storage.Query{{From: 1, To: e.ID, Backward: true}, {From: e.ID}} {
		q.Mentions = []string{e.Subject.Name}
		read := 0
		for other, err := range inspector.Events(ctx, service, q) {
			if err != nil {
				return 0, err
			}
			if other.ID != e.ID && other.Provider == e.Provider && other.Subject.Name == e.Subject.Name {
				events = append(events, other.Summary)
			}
			if read++; read == story.MaxEvents {
				break
			}
		}
	}
	steps := story.Order(events)
	return steps[slices.IndexFunc(steps, func(s story.Step) bool { return s.ID == e.ID })].Previous, nil
}

// narrowed is a service that has only the events that a list shows.
type narrowed struct {
	inspector.Service
	filter string
	// ids is ascending. If it is empty, any id is shown.
	ids []event.ID
}

// Page implements inspector.Service.
func (n narrowed) Page(ctx context.Context, q storage.Query) (storage.Page, error) {
	q.Filter = n.filter
	if len(n.ids) > 0 && q.IDs == nil {
		q.IDs = slices.DeleteFunc(slices.Clone(n.ids), func(id event.ID) bool { return id < q.From || q.To != 0 && id > q.To })
		if len(q.IDs) == 0 {
			return storage.Page{}, nil
		}
	}
	return n.Service.Page(ctx, q)
}

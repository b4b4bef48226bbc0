package storage

import (
	"context"

	"hookloupe/storage/event"
	"hookloupe/storage/filter"
	"hookloupe/storage/internal/budget"
)

// A large event is one whose body is over budget.Small, as stored or inflated. Its reader
// waits for memory, and matching it can take seconds, so neither happens in a snapshot. A page
// ends before a large event, and the next one deals with it before it takes its snapshot.

// largeReads bounds the large bodies that all pages of the process hold.
var largeReads = budget.New()

// largeEvent is the one large event that a page can begin with.
type largeEvent struct {
	// record is nil until a search comes to the event.
	record *record
	// whole is set if the page would hold its body.
	whole bool
	// admitted is set once the page has the memory for the event, and knows whether it matches.
	admitted, matches, damaged bool
	// tooLate is set once the page has passed another event.
	tooLate bool
}

func (l *largeEvent) admits(id event.ID) bool { return l.admitted && l.record.ID == id }

// viewPage runs read on a snapshot. If read's search begins with a large event, viewPage
// admits that event and runs read again, which must then start its page anew.
func (s *Store) viewPage(ctx context.Context, f *filter.Filter, read func(*txn, *largeEvent) error) error {
	large := new(largeEvent)
	view := func() error { return s.view(func(t *txn) error { return read(t, large) }) }
	if err := view(); err != nil || large.record == nil {
		return err
	}
	size := large.record.Size
	if size <= budget.Small {
		// It is gzip. This share keeps most searches out of the filter's own queue, where senders wait too.
		size = budget.Total / 2
	}
	held, isHeld := ctx.Value(heldKey{}).(*heldShare)
	if !isHeld {
		held = new(heldShare)
	}
	held.release()
	var err error
	if held.share, err = largeReads.Take(ctx, size); err != nil {
		return err
	}
	defer func() {
		if hasBody := large.whole && large.matches && large.record.Size > budget.Small; !isHeld || !hasBody {
			held.release()
		}
	}()
	if large.matches = true; f.NeedsRequest() {
		if err := s.matchLarge(ctx, f, large); err != nil {
			return err
		}
	}
	large.admitted = true
	return view()
}

// matchLarge copies an event's request in a brief snapshot, and matches it afterwards.
// If the event has been deleted meanwhile, the page will not come to it again.
func (s *Store) matchLarge(ctx context.Context, f *filter.Filter, large *largeEvent) error {
	e := event.Event{Summary: large.record.Summary}
	err := s.view(func(t *txn) error {
		large.damaged = decodeRequest(&e, large.record.checksum, valueOf(t.requests, idKey(e.ID)), nil) != nil
		return nil
	})
	if err != nil || large.damaged {
		return err
	}
	s.nameSubject(&e, large.record)
	large.matches, err = f.MatchContext(ctx, &e)
	return err
}

type heldKey struct{}

// heldShare is the share of largeReads that the last page of a context has.
type heldShare struct{ share func() }

func (h *heldShare) release() {
	if h.share != nil {
		h.share()
		h.share = nil
	}
}

// HoldPage returns a context for reading one page. A large body in that page counts
// towards the memory of all readers until done is called, and not only while it is read.
func HoldPage(ctx context.Context) (_ context.Context, done func()) {
	held := new(heldShare)
	return context.WithValue(ctx, heldKey{}, held), held.release
}

package storage

import (
	"cmp"
	"context"
	"slices"
	"time"

	"hookloupe/storage/event"
	"hookloupe/storage/filter"
)

// Query asks for one page of events.
type Query struct {
	// From and To bound the ids, both included. A zero To is no bound.
	From, To event.ID
	// IDs, unless nil, replaces From and To: it selects exactly those events that exist.
	// It must be ascending.
	IDs []event.ID
	// Filter keeps only the events that match. A mistake in it is a
	// *filter.SyntaxError.
	Filter string
	// Mentions, unless empty, keeps only the events whose subject mentions one of these ids.
	// It leaves out refused events, which anyone can send, unless Filter asks for them.
	Mentions []string
	// Now is the time that the filter's durations count back from; zero is the present.
	Now time.Time
	// Backward starts at the newest.
	Backward bool
	// Limit is the most events to return; zero leaves that to the page's bounds.
	Limit int
	// Whole asks for requests and deliveries as well as summaries.
	Whole bool
	// SkipDamaged lists damaged events in Page.Damaged. Without it they are a DamagedError.
	SkipDamaged bool
}

// Page is a bounded part of a query's results. It can be short, or even empty, when
// more results follow.
type Page struct {
	Events []event.Event
	// Damaged lists, ascending, the events that were left out because they cannot be read.
	// They may or may not match the filter.
	Damaged []event.ID
	// Rest continues the query, where More is set. Its From, or going
	// backward its To, is the next id to be read.
	Rest Query
	More bool
}

// A page ends at any of these, so that no reader holds a snapshot for long or
// needs much memory.
const (
	pageEvents = 2000
	pageBytes  = 4 << 20
	pageTime   = 50 * time.Millisecond
)

// Page returns the first page of q's results.
func (s *Store) Page(q Query) (Page, error) { return s.PageContext(context.Background(), q) }

// PageContext is Page, but stops waiting for a large body, or matching one, when ctx ends.
func (s *Store) PageContext(ctx context.Context, q Query) (page Page, err error) {
	if q.Filter != "" && q.Now.IsZero() {
		q.Now = time.Now() // Rest keeps it, so that every page has the same window
	}
	f, err := filter.Parse(q.Filter, q.Now)
	if err != nil {
		return page, err
	}
	err = s.viewPage(ctx, f, func(t *txn, large *largeEvent) error {
		page = Page{}
		if err := t.readPage(&page, q, t.newSearch(q, f, large)); err != nil {
			return err
		}
		if !q.SkipDamaged {
			return t.damageError()
		}
		page.Damaged = t.metDamage()
		return nil
	})
	return page, err
}

func (t *txn) readPage(page *Page, q Query, search *search) error {
	for size := 0; ; {
		rec, err := search.next()
		if err != nil {
			return err
		}
		if rec == nil {
			break
		}
		if e, ok := t.load(rec, q.Whole); ok {
			page.Events = append(page.Events, e)
			size += approximateSize(&e)
			if len(page.Events) == q.Limit {
				return nil
			}
		}
		if len(page.Events) >= pageEvents || size >= pageBytes || time.Now().After(search.deadline) {
			break
		}
	}
	if next := search.position(); next != 0 {
		page.Rest = q.rest(next, len(page.Events))
		page.More = true
	}
	return nil
}

// load returns rec's event with its subject, and if whole is set, with its request and
// deliveries. If any of that is damaged, it notes so and returns false.
func (t *txn) load(rec *record, whole bool) (e event.Event, ok bool) {
	err := t.loadSubject(rec)
	e.Summary = rec.Summary
	if err == nil && whole {
		err = t.fill(&e, rec.checksum)
	}
	if err != nil {
		t.noteDamage(rec.ID)
	}
	return e, err == nil
}

// rest returns the query that continues at next, after taken events were returned.
func (q Query) rest(next event.ID, taken int) Query {
	at, _ := slices.BinarySearch(q.IDs, next)
	if q.Backward {
		q.To = next
		q.IDs = q.IDs[:min(at+1, len(q.IDs))]
	} else {
		q.From, q.IDs = next, q.IDs[at:]
	}
	if q.Limit > 0 {
		q.Limit -= taken
	}
	return q
}

// approximateSize is the number of bytes that e counts towards pageBytes.
func approximateSize(e *event.Event) int {
	size := len(e.URL) + len(e.Body)
	for _, d := range e.Deliveries {
		size += len(d.Body)
		if d.Sent != nil {
			size += len(d.Sent.Middle)
		}
	}
	return size
}

// fill adds the request and the deliveries to e.
func (t *txn) fill(e *event.Event, checksum uint32) error {
	if err := decodeRequest(e, checksum, valueOf(t.requests, idKey(e.ID)), nil); err != nil {
		return err
	}
	for attempt := range e.Attempts {
		d, err := decodeDelivery(valueOf(t.deliveries, deliveryKey(e.ID, attempt+1)))
		if err != nil {
			return err
		}
		e.Deliveries = append(e.Deliveries, d)
	}
	if e.Reply == nil {
		return t.fillLateReply(e)
	}
	return nil
}

// Event returns an event with its request and deliveries, or nil if it does not exist.
// The error wraps a DamagedError if it cannot be read.
func (s *Store) Event(id event.ID) (e *event.Event, err error) {
	err = s.view(func(t *txn) error {
		rec, err := t.record(id)
		if rec != nil {
			if whole, ok := t.load(rec, true); ok {
				e = &whole
			}
		}
		return cmp.Or(err, t.damageError())
	})
	return e, err
}

// Stats describes the whole store. It costs the same at any size.
type Stats struct {
	Counts event.Counts
	// Queued is the number of entries per target that has any.
	Queued map[string]int64
	// Foreign lists the queues of other projects, which Queued leaves out.
	Foreign []Backlog
	Paused  bool
	// First and Last are the oldest and the newest event, or 0.
	First, Last event.ID
	// Revision changes with every commit.
	Revision int
	// Changes is the point from which Store.Changes lists what changes after these Stats.
	Changes uint64
	// Damaged lists, ascending, the damaged events that this Store has met since it was opened.
	Damaged []event.ID
}

// Stats reads the counters.
func (s *Store) Stats() (Stats, error) {
	stats := Stats{Counts: event.Counts{}, Queued: map[string]int64{}}
	err := s.view(func(t *txn) error {
		for _, state := range event.States {
			stats.Counts[state] = t.counter(keyState(state))
		}
		stats.Paused = t.counter(keyPaused) == 1
		stats.Revision = s.revisions + t.tx.Tx().ID()
		stats.Changes = uint64(t.counter(keyChangeCount))
		stats.First = t.cursor(Query{}).id
		stats.Last = t.cursor(Query{Backward: true}).id
		stats.Damaged = t.stillDamaged()
		backlogs, err := t.backlogs()
		for _, b := range backlogs {
			if s.sees(b) {
				stats.Queued[b.Target] += b.Events
			} else {
				stats.Foreign = append(stats.Foreign, b)
			}
		}
		return err
	})
	return stats, err
}

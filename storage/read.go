package storage

import (
	"math"
	"time"

	"hookloupe/storage/event"
)

// Query asks for one page of events.
type Query struct {
	// From and To bound the ids, both included. A zero To is no bound.
	From, To event.ID
	// Backward starts at the newest.
	Backward bool
	// Limit is the most events to return; zero leaves that to the page's bounds.
	Limit int
	// Whole asks for requests and deliveries as well as summaries.
	Whole bool
}

// Page is a bounded part of a query's answer. It can be short, even empty,
// and still have more behind it.
type Page struct {
	Events []event.Event
	// Rest continues the query, where More is set.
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

// Page answers q, or the first part of it.
func (s *Store) Page(q Query) (page Page, err error) {
	err = s.view(func(t *txn) error {
		walk := t.walk(q)
		deadline, size := time.Now().Add(pageTime), 0
		for walk.valid() {
			var rec record
			if err := rec.decode(walk.id, walk.value); err != nil {
				return err
			}
			e := event.Event{Summary: rec.Summary}
			if q.Whole {
				if err := t.fill(&e, rec.checksum); err != nil {
					return err
				}
			}
			page.Events = append(page.Events, e)
			size += weight(&e)
			walk.step()
			if len(page.Events) == q.Limit {
				return nil
			}
			if len(page.Events) >= pageEvents || size >= pageBytes || time.Now().After(deadline) {
				break
			}
		}
		page.Rest, page.More = walk.rest(len(page.Events)), walk.valid()
		return nil
	})
	return page, err
}

func weight(e *event.Event) int {
	size := len(e.URL) + len(e.Body)
	for _, d := range e.Deliveries {
		size += len(d.Body)
	}
	return size
}

// walk moves over the summaries within a query's bounds.
type walk struct {
	query Query
	next  func() (key, value []byte)
	id    event.ID // 0 at the end
	value []byte
}

func (t *txn) walk(q Query) *walk {
	if q.To == 0 {
		q.To = math.MaxInt64
	}
	c := t.summaries.Cursor()
	w := &walk{query: q, next: c.Next}
	if !q.Backward {
		w.at(c.Seek(idKey(q.From)))
		return w
	}
	w.next = c.Prev
	if after, _ := c.Seek(idKey(q.To + 1)); after == nil {
		w.at(c.Last())
	} else {
		w.step()
	}
	return w
}

func (w *walk) at(key, value []byte) { w.id, w.value = event.ID(number(key)), value }

func (w *walk) step() { w.at(w.next()) }

func (w *walk) valid() bool { return w.id != 0 && w.id >= w.query.From && w.id <= w.query.To }

// rest is the query from here on, after taken events.
func (w *walk) rest(taken int) Query {
	q := w.query
	if q.Backward {
		q.To = w.id
	} else {
		q.From = w.id
	}
	if q.Limit > 0 {
		q.Limit -= taken
	}
	return q
}

// fill adds the request and the deliveries to e.
func (t *txn) fill(e *event.Event, checksum uint32) error {
	key := idKey(e.ID)
	if err := decodeRequest(e, checksum, valueAt(t.requests, key, t.requests.Get(key)), nil); err != nil {
		return err
	}
	for attempt := range e.Attempts {
		key := deliveryKey(e.ID, attempt+1)
		d, err := decodeDelivery(valueAt(t.deliveries, key, t.deliveries.Get(key)))
		if err != nil {
			return err
		}
		e.Deliveries = append(e.Deliveries, d)
	}
	return nil
}

// Event returns one event whole, or nil if there is none of that id.
func (s *Store) Event(id event.ID) (e *event.Event, err error) {
	err = s.view(func(t *txn) error {
		rec, err := t.record(id)
		if rec == nil || err != nil {
			return err
		}
		e = &event.Event{Summary: rec.Summary}
		return t.fill(e, rec.checksum)
	})
	return e, err
}

// Stats describes the whole store. It costs the same at any size.
type Stats struct {
	Counts event.Counts
	// Queued is the number of entries per target that has any.
	Queued map[string]int64
	Paused bool
	// First and Last are the oldest and the newest event, or 0.
	First, Last event.ID
	// Revision changes with every commit.
	Revision int
}

// Stats reads the counters.
func (s *Store) Stats() (Stats, error) {
	stats := Stats{Counts: event.Counts{}, Queued: map[string]int64{}}
	err := s.view(func(t *txn) error {
		for _, state := range event.States {
			stats.Counts[state] = t.counter(keyState(state))
		}
		stats.Paused, stats.Revision = t.counter(keyPaused) == 1, t.tx.ID()
		stats.First, stats.Last = t.walk(Query{}).id, t.walk(Query{Backward: true}).id
		return t.tx.Bucket(bucketQueues).ForEachBucket(func(target []byte) error {
			if n := t.counter(keyQueued(string(target))); n > 0 {
				stats.Queued[string(target)] = n
			}
			return nil
		})
	})
	return stats, err
}

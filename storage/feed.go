package storage

import (
	"context"
	"time"

	"hookloupe/storage/event"
	"hookloupe/storage/filter"
)

// FeedCursor is how far a follower has read a database. The zero value has read nothing.
// Followers store it, and send it back as they got it.
type FeedCursor struct {
	// After is the last id that was read, and Admissions the last entry of bucketAdmissions.
	After      event.ID `json:"after"`
	Admissions uint64   `json:"admissions"`
	// History is the last id that existed when the follower began. It is valid if Started is set.
	History event.ID `json:"history"`
	Started bool     `json:"started"`
	// Anchor is the last event up to After that existed. Another time of arrival
	// under its id means another database.
	Anchor   event.ID  `json:"anchor"`
	AnchorAt time.Time `json:"anchor_at,omitzero"`
}

// FeedQuery asks for the accepted events after a cursor.
type FeedQuery struct {
	Cursor FeedCursor
	Filter string
	// Since leaves out those events up to the cursor's History that arrived before it.
	Since time.Time
}

// FeedPage is a bounded part of a feed. Its events have their requests, and no deliveries.
type FeedPage struct {
	Events []event.Event
	Cursor FeedCursor
	// More is set if the cursor has not reached the newest event.
	More bool
	// Deleted counts the events that the cursor passed, and that no longer exist.
	Deleted uint64
	// Damaged lists the events that the cursor passed, and that cannot be read.
	Damaged []event.ID
	// Replaced is set if the query's cursor is of another database. The feed then begins again.
	Replaced bool
}

// HasNews reports whether the follower should get the page at once.
func (p *FeedPage) HasNews() bool {
	return len(p.Events) > 0 || p.More || p.Deleted > 0 || len(p.Damaged) > 0 || p.Replaced
}

// feedPageEvents keeps a follower's commits small.
const feedPageEvents = 512

// Feed returns the next events for a follower. Reading on from each page's cursor gives
// every accepted event once, in the order in which they were accepted, except that a
// follower who is behind gets an event that was first refused in the order of arrival.
func (s *Store) Feed(ctx context.Context, q FeedQuery) (page FeedPage, err error) {
	f, err := filter.Parse(q.Filter, time.Now())
	if err != nil {
		return page, err
	}
	err = s.viewPage(ctx, f, func(t *txn, large *largeEvent) (err error) {
		page = FeedPage{}
		r := &feedReader{txn: t, filter: f, large: large, since: q.Since, page: &page, last: event.ID(t.summaries.Sequence())}
		if err := r.start(q.Cursor); err != nil {
			return err
		}
		t.damaged = nil // the follower has passed the anchor already
		if err = r.readAdmitted(); err == nil && !page.More {
			err = r.readNew()
		}
		page.Damaged = t.metDamage()
		return err
	})
	return page, err
}

type feedReader struct {
	*txn
	filter *filter.Filter
	large  *largeEvent
	since  time.Time
	last   event.ID
	page   *FeedPage
	size   int
}

// start sets the page's cursor to c, or to the beginning if c is not of this database.
func (r *feedReader) start(c FeedCursor) error {
	anchor, err := r.record(c.Anchor)
	if err != nil {
		return err
	}
	r.page.Replaced = c.Started && (max(c.After, c.History) > r.last || anchor != nil && !anchor.ReceivedAt.Equal(c.AnchorAt))
	if !c.Started || r.page.Replaced {
		c = FeedCursor{Started: true, History: r.last}
	}
	r.page.Cursor = c
	return nil
}

// isFed reports whether rec is of an accepted event.
func isFed(rec *record) bool {
	return rec.State != event.Refused && rec.State != event.Duplicate && rec.State != event.Handshake
}

func (r *feedReader) wants(rec *record) bool {
	return isFed(rec) && (rec.ID > r.page.Cursor.History || !rec.ReceivedAt.Before(r.since))
}

// read adds the events of q to the page, and returns the id at which the page became full, or 0.
func (r *feedReader) read(q Query) (event.ID, error) {
	search := r.newSearch(q, r.filter, r.large)
	search.wants, search.whole = r.wants, true
	for {
		rec, err := search.next()
		if rec == nil || err != nil {
			return search.position(), err
		}
		e := event.Event{Summary: rec.Summary}
		if decodeRequest(&e, rec.checksum, valueOf(r.requests, idKey(rec.ID)), nil) != nil {
			r.noteDamage(rec.ID)
			continue
		}
		r.page.Events = append(r.page.Events, e)
		r.size += approximateSize(&e)
		for _, h := range e.Headers {
			r.size += len(h.Name) + len(h.Value)
		}
		if r.full() {
			return search.position(), nil
		}
	}
}

func (r *feedReader) full() bool { return len(r.page.Events) >= feedPageEvents || r.size >= pageBytes }

// readAdmitted reads the events that were refused when the cursor passed them, and have been accepted since.
func (r *feedReader) readAdmitted() error {
	admissions := r.tx.Bucket(bucketAdmissions)
	c := &r.page.Cursor
	if admissions == nil {
		c.Admissions = 0
		return nil
	}
	for c.Admissions = min(c.Admissions, admissions.Sequence()); c.Admissions < admissions.Sequence() && !r.page.More; {
		c.Admissions++
		if id := event.ID(number(admissions.Get(bytesOf(c.Admissions)))); id <= c.After {
			unread, err := r.read(Query{IDs: []event.ID{id}})
			if err != nil {
				return err
			}
			if unread != 0 { // it is large, and the next page begins with it
				c.Admissions--
			}
			r.page.More = unread != 0 || r.full()
		}
	}
	return nil
}

func (r *feedReader) readNew() error {
	c := &r.page.Cursor
	if c.After == r.last {
		return nil
	}
	known := max(c.After, c.History) // what was deleted before the follower began is no loss
	next, err := r.read(Query{From: c.After + 1})
	if err != nil {
		return err
	}
	c.After = r.last
	if r.page.More = next != 0; r.page.More {
		c.After = next - 1
	}
	if c.After > known {
		r.page.Deleted = uint64(c.After - known)
		for ids := r.cursor(Query{From: known + 1, To: c.After}); ids.valid(); ids.step() {
			r.page.Deleted--
		}
	}
	if newest := r.cursor(Query{To: c.After, Backward: true}); c.After > 0 && newest.valid() {
		var rec record
		if rec.decode(newest.id, newest.value) == nil {
			c.Anchor, c.AnchorAt = rec.ID, rec.ReceivedAt
		}
	}
	return nil
}

// noteAdmission lets the followers that have passed a refused event learn that it is accepted now.
func (t *txn) noteAdmission(id event.ID) error {
	admissions, err := t.tx.CreateBucketIfNotExists(bucketAdmissions)
	if err != nil {
		return err
	}
	n, err := admissions.NextSequence()
	if err != nil {
		return err
	}
	return appendOnly(admissions).Put(bytesOf(n), idKey(id))
}

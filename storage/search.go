package storage

import (
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"hookloupe/storage/event"
	"hookloupe/storage/filter"
	"hookloupe/storage/internal/budget"
)

const (
	// Requests are searched in batches, which start small for the sake of a
	// query that wants only a few matches.
	firstSearchBatch = 16
	maxSearchBatch   = 1024
	// maxSearchers leaves cores for capture, and bounds the bodies in memory.
	maxSearchers = 4
	// deadlineCheckInterval is the number of summaries between two checks of the deadline.
	deadlineCheckInterval = 64
)

// search finds the events under a cursor that match a filter, until a deadline. It
// advances by at least one event even if the deadline has passed, but stops before a
// large event that is not admitted.
type search struct {
	*txn
	cursor   *summaryCursor
	filter   *filter.Filter
	mentions nameSet            // nil unless the query has any
	wants    func(*record) bool // nil wants every event
	deadline time.Time
	large    *largeEvent
	// whole is set if the caller reads the body of each match.
	whole bool

	scanned  int
	timedOut bool
	batch    []candidate
	pending  []candidate // the part of batch that next has not consumed
}

func (t *txn) newSearch(q Query, f *filter.Filter, large *largeEvent) *search {
	s := &search{txn: t, filter: f, deadline: time.Now().Add(pageTime), large: large, whole: q.Whole}
	if len(q.Mentions) == 0 {
		if q.Limit == 0 && (q.To == 0 || q.To > q.From+pageEvents) {
			t.readAhead()
		}
		s.cursor = t.cursor(q)
		return s
	}
	s.mentions = nameSet{}
	for _, name := range q.Mentions {
		s.mentions[name] = true
	}
	s.cursor = t.mentionsCursor(q)
	return s
}

// candidate is an event whose summary matches.
type candidate struct {
	record
	request            []byte
	evaluated, matches bool
	damaged, isLarge   bool
}

// next returns the next match, which is valid until the next call. It returns nil at
// the end, before a large event, or when the deadline has passed.
func (s *search) next() (*record, error) {
	for {
		for len(s.pending) > 0 {
			c := &s.pending[0]
			if c.isLarge && !s.large.tooLate && s.large.record == nil {
				s.large.record, s.large.whole = new(c.record), s.whole
			}
			if !c.evaluated {
				return nil, nil
			}
			s.large.tooLate = true
			s.pending = s.pending[1:]
			if c.damaged {
				s.noteDamage(c.ID)
			} else if c.matches {
				return &c.record, nil
			}
		}
		if s.timedOut || !s.cursor.valid() {
			return nil, nil
		}
		if err := s.refill(); err != nil {
			return nil, err
		}
	}
}

// position is the id that the search would continue from, or 0 at the end.
func (s *search) position() event.ID {
	switch {
	case len(s.pending) > 0:
		return s.pending[0].ID
	case s.cursor.valid():
		return s.cursor.id
	}
	return 0
}

func (s *search) refill() error {
	needsRequest := s.filter.NeedsRequest()
	size := 1
	if needsRequest {
		size = min(max(2*len(s.batch), firstSearchBatch), maxSearchBatch)
	}
	s.batch = s.batch[:0]
	var c candidate
	for ; len(s.batch) < size && s.cursor.valid() && !s.timedOut; s.cursor.step() {
		s.scanned++
		if s.scanned%deadlineCheckInterval == 0 {
			s.timedOut = time.Now().After(s.deadline)
		}
		if s.cursor.value == nil {
			continue
		}
		err := c.decode(s.cursor.id, s.cursor.value)
		if err == nil && s.wants != nil && !s.wants(&c.record) {
			continue
		}
		// A body that was announced and not stored has a size, but no checksum.
		hasLargeBody := c.Size > budget.Small && c.checksum != 0 && !s.large.admits(c.ID)
		if err == nil && (s.mentions != nil || s.filter.NeedsSubject()) {
			if hasLargeBody && !s.store.hasCurrentSubject(&c.record) {
				s.batch = append(s.batch, candidate{record: c.record, isLarge: true})
				break
			}
			err = s.loadSubject(&c.record)
		}
		if err != nil {
			s.batch = append(s.batch, candidate{record: c.record, evaluated: true, damaged: true})
			continue
		}
		if s.mentions != nil && (c.State == event.Refused && !s.filter.NamesRefused() || !s.mentions.mentionedBy(&c.Subject)) {
			continue
		}
		if !s.filter.MatchSummary(&c.Summary) {
			continue
		}
		c.isLarge = hasLargeBody && (needsRequest || s.whole || !s.store.hasCurrentSubject(&c.record))
		c.evaluated, c.matches, c.damaged = !needsRequest && !c.isLarge, !needsRequest, false
		if s.large.admits(c.ID) {
			c.evaluated, c.matches, c.damaged = true, s.large.matches, s.large.damaged
		}
		if s.batch = append(s.batch, c); c.isLarge {
			break
		}
	}
	s.pending = s.batch
	if !needsRequest || len(s.batch) == 0 {
		return nil
	}
	return s.matchRequests()
}

// matchRequests matches the batch's requests against the filter on several cores, in
// order, until the deadline. A transaction is not safe for concurrent use, so only
// this goroutine looks requests up; the workers only read the mapped bytes.
func (s *search) matchRequests() error {
	requests := newIDCursor(s.requests)
	for i := range s.batch {
		s.batch[i].request = requests.valueOf(s.batch[i].ID)
	}
	var taken atomic.Int64
	var searchers errgroup.Group
	for range min(runtime.GOMAXPROCS(0), maxSearchers, len(s.batch)) {
		searchers.Go(func() error { return s.store.guard(func() error { return s.matchWorker(&taken) }) })
	}
	err := searchers.Wait()
	s.timedOut = s.timedOut || time.Now().After(s.deadline)
	return err
}

// matchWorker evaluates candidates until none is left, one is large, or the deadline has
// passed. It reuses one buffer for their bodies.
func (s *search) matchWorker(taken *atomic.Int64) error {
	buf := getScratch(0)
	defer putScratch(buf)
	var e event.Event
	for i := taken.Add(1) - 1; i < int64(len(s.batch)); i = taken.Add(1) - 1 {
		c := &s.batch[i]
		if c.evaluated || c.isLarge {
			continue
		}
		e.Summary = c.Summary
		if decodeRequest(&e, c.checksum, c.request, *buf) != nil {
			c.evaluated, c.damaged = true, true
			continue
		}
		*buf = e.Body
		s.store.nameSubject(&e, &c.record)
		if c.matches, c.evaluated = s.filter.MatchSmall(&e); !c.evaluated {
			c.isLarge = true
			taken.Store(int64(len(s.batch)))
		}
		if time.Until(s.deadline) < 0 {
			break
		}
	}
	return nil
}

// nameSubject gives e the name of its subject, since a word is also searched for in that.
func (s *Store) nameSubject(e *event.Event, rec *record) {
	if s.hasCurrentSubject(rec) {
		e.Subject.Name = rec.subject.name()
	} else {
		e.Subject, rec.subject = s.deriveSubject(e)
	}
}

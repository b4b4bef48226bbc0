package storage

import (
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"hookloupe/storage/event"
	"hookloupe/storage/filter"
)

const (
	// Requests are searched in batches, which start small for the sake of a
	// query that wants only a few matches.
	firstSearchBatch = 16
	maxSearchBatch   = 1024
	// maxSearchers leaves cores for capture, and bounds the bodies in memory.
	maxSearchers = 4
	// clockEvery is the number of summaries between two looks at the clock.
	clockEvery = 64
)

// search finds a filter's matches along a walk, until a deadline. However late
// it is, it gets past at least one event.
type search struct {
	*txn
	walk     *walk
	filter   *filter.Filter
	deadline time.Time

	walked  int
	late    bool
	batch   []candidate
	pending []candidate // the part of batch that next has not passed
}

// candidate is an event whose summary matches.
type candidate struct {
	record
	request         []byte
	judged, matches bool
}

// next returns the next match, which is good until the next call. It returns
// nil at the end, or when time is up.
func (s *search) next() (*record, error) {
	for {
		for len(s.pending) > 0 {
			c := &s.pending[0]
			if !c.judged {
				return nil, nil
			}
			if s.pending = s.pending[1:]; c.matches {
				return &c.record, nil
			}
		}
		if s.late || !s.walk.valid() {
			return nil, nil
		}
		if err := s.refill(); err != nil {
			return nil, err
		}
	}
}

// position is the id that the search would go on with, or 0 at the end.
func (s *search) position() event.ID {
	switch {
	case len(s.pending) > 0:
		return s.pending[0].ID
	case s.walk.valid():
		return s.walk.id
	}
	return 0
}

func (s *search) refill() error {
	deep, size := s.filter.NeedsRequest(), 1
	if deep {
		size = min(max(2*len(s.batch), firstSearchBatch), maxSearchBatch)
	}
	s.batch = s.batch[:0]
	c := candidate{judged: !deep, matches: !deep}
	for ; len(s.batch) < size && s.walk.valid() && !s.late; s.walk.step() {
		if s.walked++; s.walked%clockEvery == 0 {
			s.late = time.Now().After(s.deadline)
		}
		if s.walk.value == nil {
			continue
		}
		if err := c.decode(s.walk.id, s.walk.value); err != nil {
			return err
		}
		if s.filter.MatchSummary(&c.Summary) {
			s.batch = append(s.batch, c)
		}
	}
	s.pending = s.batch
	if !deep || len(s.batch) == 0 {
		return nil
	}
	return s.judge()
}

// judge matches the batch's requests on several cores, in order, as far as
// time allows. A transaction is not for sharing, so only this goroutine looks
// requests up; the others just read the mapped bytes.
func (s *search) judge() error {
	requests := s.requests.Cursor()
	var key, value []byte
	for i := range s.batch {
		c := &s.batch[i]
		switch at := event.ID(number(key)); {
		case key != nil && at+1 == c.ID:
			key, value = requests.Next()
		case key != nil && at-1 == c.ID:
			key, value = requests.Prev()
		default:
			key, value = requests.Seek(idKey(c.ID))
		}
		if event.ID(number(key)) != c.ID {
			return errCorrupt
		}
		c.request = valueAt(s.requests, key, value)
	}
	var taken atomic.Int64
	var searchers errgroup.Group
	for range min(runtime.GOMAXPROCS(0), maxSearchers, len(s.batch)) {
		searchers.Go(func() error { return s.store.guard(func() error { return s.judgeShare(&taken) }) })
	}
	err := searchers.Wait()
	s.late = s.late || time.Now().After(s.deadline)
	return err
}

// judgeShare takes candidates until none is left, with one buffer for all.
func (s *search) judgeShare(taken *atomic.Int64) error {
	buf := getScratch(0)
	defer putScratch(buf)
	var e event.Event
	for i := taken.Add(1) - 1; i < int64(len(s.batch)); i = taken.Add(1) - 1 {
		c := &s.batch[i]
		e.Summary = c.Summary
		if err := decodeRequest(&e, c.checksum, c.request, *buf); err != nil {
			return err
		}
		*buf = e.Body
		c.judged, c.matches = true, s.filter.Match(&e)
		if time.Until(s.deadline) < 0 {
			break
		}
	}
	return nil
}

package storage

import (
	"hash/crc32"
	"slices"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

// Arrival is a request that has its verdict and is ready to be stored.
type Arrival struct {
	// Event.State is Refused or Handshake, or empty for an accepted event, whose state the
	// store decides.
	Event event.Event
	Claim
	// UnlessKnown stores nothing if the project has an event with this dedup key. The summary
	// that is returned then has no id.
	UnlessKnown bool
	// Fetched is set if no sender made this request, which then counts as no attempt.
	Fetched bool
	// Tested numbers even a first attempt, as the reply depends on the number.
	Tested bool
	// ReplyTo, if set, replaces Event.Reply of an accepted, tested event. It gives the reply
	// to the attempt with a number, runs inside the commit, and must not block.
	ReplyTo func(attempt int) verify.Reply
}

// Claim holds an accepted event's dedup key and the targets to queue it for.
type Claim struct {
	Dedup   Dedup
	Targets []string
}

// Append stores the event with its dedup key and its queue entries in one
// transaction, and returns once that is synced to disk.
func (s *Store) Append(a *Arrival) (event.Summary, error) {
	stored, err := s.AppendAll([]*Arrival{a})
	return stored[0], err
}

// AppendAll is Append for several events, in their order and in one transaction.
func (s *Store) AppendAll(arrivals []*Arrival) ([]event.Summary, error) {
	return s.AppendFrom(Bookmark{}, arrivals)
}

// AppendFrom is AppendAll for the events of a source. It stores the source's bookmark in the
// same transaction, unless that has no name.
func (s *Store) AppendFrom(bookmark Bookmark, arrivals []*Arrival) ([]event.Summary, error) {
	if slices.ContainsFunc(arrivals, func(a *Arrival) bool { return len(a.Event.Body) > packBlock }) {
		s.packing <- struct{}{}
		defer func() { <-s.packing }()
	}
	// Compress and read the subjects here, on the caller's goroutine, to keep the writer free.
	requests := make([]*[]byte, len(arrivals))
	defer func() { // bbolt reads them until the commit has ended
		for _, request := range requests {
			if request != nil {
				putScratch(request)
			}
		}
	}()
	stored := make([]event.Summary, len(arrivals))
	records := make([]record, len(arrivals))
	size := 0
	for i, a := range arrivals {
		requests[i] = getScratch(sealSize)
		*requests[i] = encodeRequestIn(*requests[i], &a.Event)
		records[i] = s.newRecord(&a.Event)
		size += len(*requests[i])
	}
	return stored, s.update(size, func(t *txn) error {
		for i, a := range arrivals {
			rec := &records[i]
			if err := t.append(rec, a, *requests[i]); err != nil {
				return err
			}
			stored[i] = rec.Summary
		}
		return t.putBookmark(bookmark)
	})
}

// newRecord returns e's record, with all that is derived from its request.
func (s *Store) newRecord(e *event.Event) record {
	rec := record{Summary: e.Summary, checksum: crc32.Checksum(e.Body, castagnoli)}
	rec.Subject, rec.subject = s.deriveSubject(e)
	return rec
}

func (t *txn) append(rec *record, a *Arrival, request []byte) error {
	if a.UnlessKnown {
		original, err := t.original(rec, a.Dedup)
		if err != nil || original != nil && original.OwnedBy(t.store.options.Owner) {
			return err
		}
	}
	// No deliveries are stored with it, so a copy of an event must not count any.
	rec.Attempts = 0
	rec.Status = 0
	rec.Took = 0
	rec.Suspect = false
	rec.Legs = nil
	rec.SenderAttempt = event.SenderAttempt{}
	rec.Note = "" // or a source could keep its events from expiring
	err := t.insert(rec, request)
	if err == nil && rec.State == event.Refused {
		err = t.addRefused(rec, &a.Event)
	} else if err == nil && rec.State == "" {
		rec.noAttempt = a.Fetched
		if err = t.accept(rec, a.Claim); err == nil && a.Tested {
			err = t.takeTurn(rec, a.ReplyTo)
		}
	}
	if err != nil {
		return err
	}
	t.added = append(t.added, rec.Summary)
	return t.save(rec, "")
}

// takeTurn numbers rec, and stores the reply for that number if replyTo is not nil.
func (t *txn) takeTurn(rec *record, replyTo func(attempt int) verify.Reply) error {
	rec.SenderAttempt.Number = rec.attemptNumber()
	if replyTo == nil {
		return nil
	}
	reply := replyTo(rec.SenderAttempt.Number)
	rec.SenderAttempt.Replied = reply.Status
	return putValue(t.deliveries, lateReplyKey(rec.ID), encodeLateReply(&reply))
}

// insert gives rec its id and stores its request.
func (t *txn) insert(rec *record, request []byte) error {
	id, err := t.summaries.NextSequence()
	if err != nil {
		return err
	}
	rec.ID = event.ID(id)
	return putValue(t.requests, idKey(rec.ID), request)
}

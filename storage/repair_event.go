package storage

import (
	"bytes"
	"cmp"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

// salvaged is an event that was put together from a damaged file, with its values sealed.
type salvaged struct {
	rec     record
	request []byte
	// deliveries is in the order of the attempts.
	deliveries [][]byte
	lateReply  []byte
	// refusedSize is set for a request that can be evicted as refused.
	refusedSize int64
}

func (e *salvaged) size() int {
	size := len(e.request) + len(e.lateReply)
	for _, d := range e.deliveries {
		size += len(d)
	}
	return size
}

// salvager puts events together in the order of their ids, and reports on them.
type salvager struct {
	*remains
	report   *Repaired
	store    *Store
	identify func(*event.Event) // may be nil
	// previous is the record of the last event that was salvaged.
	previous record
	// unclaimed holds the large requests that no key leads to, by their bodies' checksums.
	unclaimed map[uint32][]part
	body      []byte
}

// partialNote is the note of an event whose summary is lost.
const partialNote = "repaired in part: the method, URL, time, verdict and state are lost"

// salvage returns an event, or nil if it is lost or was deleted.
func (s *salvager) salvage(id event.ID) *salvaged {
	summaries, requests := s.summaries.of(id), s.requests.of(id)
	exists := anyLive(summaries) || anyLive(requests)
	if !exists && !s.unknown.has(id) {
		return nil
	}
	// Without a readable summary, an id that was never given out is a damaged key.
	believable := exists && (s.page == 0 || id <= s.lastID())
	rec, current := s.latestRecord(summaries)
	e, request := new(salvaged), new(event.Event)
	switch {
	case rec != nil:
		e.rec = *rec
		e.request = s.readRequest(request, requests, rec)
		if e.request == nil && current {
			e.request = s.readRequest(request, s.unclaimedRequest(rec), rec)
		}
	case believable || !exists:
		if e.request = s.readRequest(request, requests, nil); e.request != nil {
			e.rec = s.partialRecord(id, request)
		}
	}
	if e.request == nil {
		if believable {
			s.report.Lost.add(id, id)
		}
		return nil
	}
	later := s.readDeliveries(e)
	switch {
	case rec == nil:
		s.catchUp(&e.rec, later)
		s.report.Partial.add(id, id)
	case !current:
		s.catchUp(&e.rec, later)
		known := s.applyQueues(&e.rec)
		s.report.Paused = s.report.Paused || e.rec.Waiting() && !known
		if exists {
			s.report.Outdated.add(id, id)
		}
	}
	if !exists {
		s.report.PossiblyDeleted.add(id, id)
	}
	if e.rec.State == event.Refused && (len(s.refused.of(id)) > 0 || s.refused.holes.has(id)) {
		request.URL = e.rec.URL
		e.refusedSize = max(refusedSize(request), 1)
	}
	s.previous = e.rec
	return e
}

// latestRecord returns the live record, or else the old copy that has come furthest, or nil.
func (s *salvager) latestRecord(copies []part) (latest *record, live bool) {
	progress := func(r *record) []int {
		return []int{r.Attempts, one(r.State != event.Refused), one(r.Note != ""), one(!r.Waiting())}
	}
	for _, p := range copies {
		rec := new(record)
		switch {
		case rec.decode(p.id, s.file.Read(p.value, nil)) != nil:
		case p.live:
			return rec, true
		case latest == nil || slices.Compare(progress(rec), progress(latest)) > 0:
			latest = rec
		}
	}
	return latest, false
}

func one(set bool) int {
	if set {
		return 1
	}
	return 0
}

// readRequest decodes into e the first of the copies that is rec's request, and returns its
// sealed value, or nil. A request never changes, so any copy will do. rec may be nil.
func (s *salvager) readRequest(e *event.Event, copies []part, rec *record) []byte {
	for _, p := range copies {
		value := s.file.Read(p.value, nil)
		checksum, ok := s.decodeAnyRequest(e, value)
		if ok && (rec == nil && (hasSealMark(value) || !hasZeroedPage(value)) || rec != nil && checksum == rec.checksum) {
			return resealed(value)
		}
	}
	return nil
}

// hasZeroedPage is the only check left for a request from the first release, once the checksum
// of its body is lost. A long run of zeros does not survive compression.
func hasZeroedPage(value []byte) bool { return bytes.Contains(value, make([]byte, 512)) }

// decodeAnyRequest returns the checksum of a request's body, which is valid until the next call.
func (s *salvager) decodeAnyRequest(e *event.Event, value []byte) (checksum uint32, ok bool) {
	head, body := unpackSealed(value, s.body)
	if cap(body) > cap(s.body) {
		s.body = body
	}
	*e = event.Event{Body: body}
	return crc32.Checksum(body, castagnoli), decodeRequestHead(e, head) == nil
}

// resealed returns a value that can be read with a whole seal.
func resealed(value []byte) []byte {
	if hasSealMark(value) {
		return value
	}
	content, _ := unseal(value, anyID)
	return seal(append(make([]byte, sealSize, sealSize+len(content)), content...), anyID)
}

// unclaimedRequest finds a large request whose key is lost, by its body. Retries have the same
// body and other headers, so it finds none if a second event or request has that body too.
func (s *salvager) unclaimedRequest(rec *record) []part {
	if s.unclaimed == nil {
		s.unclaimed = s.findUnclaimed()
	}
	return s.unclaimed[rec.checksum]
}

func (s *salvager) findUnclaimed() map[uint32][]part {
	claimed, wanted := map[int64]bool{}, map[uint32]int{}
	for _, p := range s.requests.parts {
		if p.live && p.value.Size >= largeValue {
			claimed[p.value.Offset] = true
		}
	}
	for _, p := range s.summaries.parts {
		if p.live && !anyLive(s.requests.of(p.id)) {
			if rec, _ := s.latestRecord([]part{p}); rec != nil {
				wanted[rec.checksum]++
			}
		}
	}
	found := map[uint32][]part{}
	var value []byte
	for _, p := range s.large {
		if len(wanted) == 0 || claimed[p.value.Offset] || !p.live && s.walker.Unused != nil {
			continue
		}
		value = s.file.Read(p.value, value)
		if checksum, ok := s.decodeAnyRequest(new(event.Event), value); ok && wanted[checksum] == 1 {
			found[checksum] = append(found[checksum], p)
		}
	}
	for checksum, parts := range found {
		if len(parts) > 1 {
			delete(found, checksum)
		}
	}
	return found
}

// partialRecord returns a record for a request whose summary is lost. It is never queued,
// since its URL is not the real one.
func (s *salvager) partialRecord(id event.ID, e *event.Event) record {
	e.SetRequest(verify.Request{Method: "POST", URL: "/", Headers: e.Headers, Body: e.Body})
	if s.identify != nil {
		s.identify(e)
	}
	e.ID, e.State, e.Verdict, e.Note = id, event.Captured, verify.Unchecked, partialNote
	e.ReceivedAt, e.Undated = cmp.Or(s.previous.ReceivedAt, time.Now()), true
	return s.store.newRecord(e)
}

func validDelivery(p part, value []byte) bool {
	var err error
	if p.number == 0 {
		_, err = decodeLateReply(value)
	} else {
		_, err = decodeDelivery(value)
	}
	return err == nil
}

// readDeliveries adds the deliveries that can be read, and numbers them without gaps. It
// returns those that e's record had not counted.
func (s *salvager) readDeliveries(e *salvaged) (later [][]byte) {
	counted, current := e.rec.Attempts, anyLive(s.summaries.of(e.rec.ID))
	attempts, done, lostReply := counted, -1, false
	for _, p := range s.deliveries.of(e.rec.ID) {
		// An old page can hold a delivery whose commit never ended.
		if int(p.number) == done || int(p.number) > counted && current && !p.live {
			continue
		}
		value := s.file.Read(p.value, nil)
		if p.live {
			attempts = max(attempts, int(p.number))
		}
		if !validDelivery(p, value) {
			lostReply = lostReply || p.number == 0
			continue
		}
		done, value = int(p.number), resealed(value)
		if done == 0 {
			e.lateReply = value
			continue
		}
		attempts = max(attempts, done)
		if e.deliveries = append(e.deliveries, value); done > counted {
			later = append(later, value)
		}
	}
	if e.rec.Attempts = len(e.deliveries); e.rec.Attempts < attempts || lostReply && e.lateReply == nil {
		s.report.LostDeliveries.add(e.rec.ID, e.rec.ID)
	}
	return later
}

// catchUp applies the deliveries that were made after an old record was written.
func (*salvager) catchUp(rec *record, later [][]byte) {
	for _, value := range later {
		d, _ := decodeDelivery(value) // readDeliveries has checked it
		rec.NoteDelivery(&d)
		leg := rec.Leg(d.Target)
		if leg == nil || d.Trigger != event.ByQueue && d.Trigger != event.ByReplay {
			continue
		}
		if d.Trigger == event.ByQueue {
			leg.Attempts++
		}
		if d.OK() {
			*leg = event.Leg{Target: leg.Target, State: event.Delivered, Attempts: leg.Attempts}
			rec.updateState()
		}
	}
}

// applyQueues makes an old record agree with the queues, and reports whether those can be read.
func (s *salvager) applyQueues(rec *record) bool {
	if s.queued.holes.has(rec.ID) {
		return false
	}
	var targets []string
	for _, entry := range s.queued.of(rec.ID) {
		var target string
		target, rec.Owner, _ = strings.Cut(s.queueNames[min(int(entry.number), len(s.queueNames)-1)], ownerSeparator)
		targets = append(targets, target)
	}
	before := slices.Clone(rec.Legs)
	rec.Legs = nil
	for _, leg := range before {
		switch queued := leg.State == event.Queued; {
		case queued == slices.Contains(targets, leg.Target):
		case queued && leg.Attempts > 0:
			leg = event.Leg{Target: leg.Target, State: event.Failed, Attempts: leg.Attempts}
		default:
			continue // it was dropped or moved, or is queued again
		}
		rec.Legs = append(rec.Legs, leg)
	}
	for _, target := range targets {
		if rec.Leg(target) == nil {
			rec.Legs = append(rec.Legs, event.Leg{Target: target, State: event.Queued})
		}
	}
	if len(before)+len(rec.Legs) > 0 {
		rec.stateWithoutLeg("it had left the queue when the database was repaired")
	}
	return true
}

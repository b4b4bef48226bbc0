package storage

import (
	"hash/crc32"

	"hookloupe/storage/event"
)

// Arrival is a judged request on its way into the store.
type Arrival struct {
	// Event's State is Refused or Handshake, or empty for the store to settle.
	Event event.Event
	Claim
}

// Claim is what an accepted event asks for: a dedup key and places in queues.
type Claim struct {
	Dedup   Dedup
	Targets []string
}

// Append stores the event with its dedup key and its queue entries in one
// transaction, and returns once that is synced to disk.
func (s *Store) Append(a *Arrival) (event.Summary, error) {
	// Compress here, on the caller's goroutine, to keep the writer free.
	request := encodeRequest(&a.Event)
	rec := record{Summary: a.Event.Summary, checksum: crc32.Checksum(a.Event.Body, castagnoli)}
	// No deliveries are stored with it, so a copy of an event must not count any.
	rec.Attempts, rec.Status, rec.Took, rec.Legs = 0, 0, 0, nil
	err := s.update(len(request), func(t *txn) error {
		if err := t.insert(&rec, request); err != nil {
			return err
		}
		var err error
		switch rec.State {
		case event.Refused:
			err = t.keepRefused(&rec, &a.Event)
		case "":
			err = t.accept(&rec, a.Claim)
		}
		if err != nil {
			return err
		}
		t.added = append(t.added, rec.Summary)
		return t.save(&rec, "")
	})
	return rec.Summary, err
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

// accept settles whether rec is a duplicate, queued or only captured.
func (t *txn) accept(rec *record, claim Claim) error {
	original, err := t.original(rec, claim.Dedup)
	if err != nil {
		return err
	}
	rec.State = event.Captured
	for _, target := range claim.Targets {
		if rec.Leg(target) != nil {
			continue
		}
		leg := event.Leg{Target: target, State: event.Queued}
		// A second chance is only for the targets that missed it.
		if original != nil && original.Leg(target) != nil {
			switch original.Leg(target).State {
			case event.Delivered:
				leg.State = event.Delivered
			case event.Queued:
				continue // the original is still on its way there
			}
		}
		rec.Legs = append(rec.Legs, leg)
	}
	if original != nil {
		missed := original.State == event.Failed || original.State == event.Captured
		if !missed || !rec.Waiting() {
			rec.markDuplicate(original)
			return nil
		}
	}
	for _, leg := range rec.Legs {
		if leg.State == event.Queued {
			rec.State = event.Queued
			if err := t.enqueue(leg.Target, rec.ID); err != nil {
				return err
			}
		}
	}
	return t.claim(rec, claim.Dedup.Key)
}

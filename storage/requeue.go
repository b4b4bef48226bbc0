package storage

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"hookloupe/storage/event"
)

// Retry queues the failed events among ids again, with their attempt counts reset, and
// makes the retries of the queued ones due now. It returns how many events it changed.
// An interactive request is never queued.
func (s *Store) Retry(ids []event.ID) (int, error) {
	return s.updateEach(ids, func(t *txn, rec *record) (bool, error) {
		before, changed := rec.State, false
		for i := range rec.Legs {
			switch leg := &rec.Legs[i]; {
			case leg.State == event.Failed && rec.Deadline == 0:
				*leg = event.Leg{Target: leg.Target, State: event.Queued}
				rec.Reason = ""
				changed = true
				if err := t.enqueue(leg.Target, rec); err != nil {
					return false, err
				}
			case leg.State == event.Queued && !leg.Due.IsZero():
				leg.Due = time.Time{}
				changed = true
			}
		}
		if !changed {
			return false, nil
		}
		rec.updateState()
		return true, t.save(rec, before)
	})
}

// Move gives the events among ids that are queued for the target from, or have failed
// there, to the target to. A failed event stays failed until it is retried. An event that
// the new target has already received or queued is only taken off the old one.
//
// Only the events that owner may deliver are changed. Move returns how many that was.
func (s *Store) Move(ids []event.ID, from, to, owner string) (int, error) {
	return s.updateEach(ids, func(t *txn, rec *record) (bool, error) {
		leg := rec.Leg(from)
		if leg == nil || leg.State == event.Delivered || !rec.OwnedBy(owner) || from == to {
			return false, nil
		}
		before, state := rec.State, leg.State
		latest, err := t.latestCopy(rec)
		if err != nil {
			return false, err
		}
		atNewTarget, err := t.copyAt(latest, to)
		if err == nil && atNewTarget == nil && latest != rec {
			atNewTarget, err = t.copyAt(rec, to)
		}
		if err = errors.Join(err, t.removeLeg(rec, from)); err != nil {
			return false, err
		}
		if atNewTarget != nil {
			rec.stateWithoutLeg(fmt.Sprintf("not moved to %s, which already has this event from #%d", to, atNewTarget.ID))
			return true, t.save(rec, before)
		}
		err = t.removeLeg(rec, to) // it may have failed there before
		rec.Legs = append(rec.Legs, event.Leg{Target: to, State: state})
		if state == event.Queued {
			rec.Reason = ""
			err = errors.Join(err, t.enqueue(to, rec))
		}
		rec.updateState()
		return true, errors.Join(err, t.save(rec, before))
	})
}

// Drop takes the events among ids off the queue of a target. The events themselves stay.
// Only those that owner may deliver are changed, and Drop returns how many that was.
func (s *Store) Drop(ids []event.ID, target, owner string) (int, error) {
	return s.updateEach(ids, func(t *txn, rec *record) (bool, error) {
		if !rec.queuedFor(target) || !rec.OwnedBy(owner) {
			return false, nil
		}
		before := rec.State
		if err := t.removeLeg(rec, target); err != nil {
			return false, err
		}
		rec.stateWithoutLeg(fmt.Sprintf("dropped from the queue for %s; 'hookloupe replay %d' delivers it", target, rec.ID))
		return true, t.save(rec, before)
	})
}

// latestCopy returns the last event that was accepted with rec's dedup key.
func (t *txn) latestCopy(rec *record) (*record, error) {
	latest, err := t.original(rec, Dedup{Key: rec.key})
	if latest == nil || latest.ID == rec.ID || !latest.OwnedBy(rec.Owner) {
		return rec, err
	}
	// A key with a time window can be used again by an unrelated event.
	for at, n := latest, 0; at != nil && err == nil && n < maxCopies; n++ {
		if at.earlier == rec.ID {
			return latest, nil
		}
		at, err = t.record(at.earlier)
	}
	return rec, err
}

// removeLeg forgets rec's delivery state for a target, and its queue entry if it has one.
func (t *txn) removeLeg(rec *record, target string) error {
	leg := rec.Leg(target)
	if leg == nil {
		return nil
	}
	queued := leg.State == event.Queued
	rec.Legs = slices.DeleteFunc(rec.Legs, func(l event.Leg) bool { return l.Target == target })
	if queued {
		return t.dequeue(target, rec)
	}
	return nil
}

// stateWithoutLeg updates the state after removeLeg. If no target is left, the event is
// only captured, for the given reason.
func (r *record) stateWithoutLeg(reason string) {
	r.updateState()
	if len(r.Legs) == 0 {
		r.State, r.Reason = event.Captured, reason
	}
}

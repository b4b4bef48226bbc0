package storage

import (
	"cmp"
	"time"

	"hookloupe/storage/event"
)

func (t *txn) enqueue(target string, id event.ID) error {
	queue, err := t.tx.Bucket(bucketQueues).CreateBucketIfNotExists([]byte(target))
	if err != nil {
		return err
	}
	t.count(keyQueued(target), 1)
	return appendOnly(queue).Put(idKey(id), nil)
}

func (t *txn) dequeue(target string, id event.ID) error {
	t.count(keyQueued(target), -1)
	return t.tx.Bucket(bucketQueues).Bucket([]byte(target)).Delete(idKey(id))
}

// Queued lists, in arrival order, up to limit events after the given one that
// wait for target.
func (s *Store) Queued(target string, after event.ID, limit int) (ids []event.ID, err error) {
	err = s.view(func(t *txn) error {
		queue := t.tx.Bucket(bucketQueues).Bucket([]byte(target))
		if queue == nil {
			return nil
		}
		c := queue.Cursor()
		for k, _ := c.Seek(idKey(after + 1)); k != nil && len(ids) < limit; k, _ = c.Next() {
			ids = append(ids, event.ID(number(k)))
		}
		return nil
	})
	return ids, err
}

// Outcome is a delivery to be recorded.
type Outcome struct {
	ID       event.ID
	Delivery event.Delivery
	// State is the new delivery state for the target, and Due is the time of the retry if
	// State is Queued. A replay leaves both empty.
	State event.State
	Due   time.Time
	// Reason says why the event is not delivered yet.
	Reason string
	// Patient marks the write as deferrable: it waits briefly to share a commit with other
	// outcomes, so that a backlog does not cost a sync for each event.
	Patient bool
}

// Record adds the delivery to its event, if that still exists. It does not wait for
// the commit: done is called with its result, and must not block.
func (s *Store) Record(o Outcome, done func(error)) {
	delivery := encodeDelivery(&o.Delivery)
	s.submit(write{size: len(delivery), deferrable: o.Patient, done: done, apply: func(t *txn) error {
		rec, err := t.record(o.ID)
		if rec == nil || err != nil {
			return err
		}
		before := rec.State
		rec.Attempts++
		rec.Status, rec.Took = o.Delivery.Status, o.Delivery.Took
		if err := putValue(t.deliveries, deliveryKey(rec.ID, rec.Attempts), delivery); err != nil {
			return err
		}
		if err := t.applyOutcome(rec, &o); err != nil {
			return err
		}
		return t.save(rec, before)
	}})
}

// applyOutcome updates rec's delivery state for the target of o.
func (t *txn) applyOutcome(rec *record, o *Outcome) error {
	leg := rec.Leg(o.Delivery.Target)
	switch {
	case leg == nil:
		return nil
	case o.State != "" && leg.State == event.Queued:
		leg.State, leg.Due = o.State, o.Due
		leg.Attempts++
		rec.Reason = cmp.Or(o.Reason, rec.Reason)
		rec.updateState()
		if o.State != event.Queued {
			return t.dequeue(leg.Target, rec.ID)
		}
	case leg.State == event.Failed && o.Delivery.Trigger == event.ByReplay && o.Delivery.OK():
		leg.State = event.Delivered
		rec.updateState()
	}
	return nil
}

// updateState sets the event's state to the worst of its targets' states: failed, then
// queued, then delivered.
func (r *record) updateState() {
	r.State = event.Delivered
	for _, leg := range r.Legs {
		if leg.State == event.Failed || leg.State == event.Queued && r.State != event.Failed {
			r.State = leg.State
		}
	}
	if r.State == event.Delivered {
		r.Reason = ""
	}
}

// Retry queues the failed events among ids again, with their attempt counts reset, and
// returns how many it queued.
func (s *Store) Retry(ids []event.ID) (int, error) {
	return s.updateEach(ids, func(t *txn, rec *record) (bool, error) {
		if rec.State != event.Failed || len(rec.Legs) == 0 { // an imported event has no queue to go back to
			return false, nil
		}
		for i, leg := range rec.Legs {
			if leg.State == event.Failed {
				rec.Legs[i] = event.Leg{Target: leg.Target, State: event.Queued}
				if err := t.enqueue(leg.Target, rec.ID); err != nil {
					return false, err
				}
			}
		}
		rec.State, rec.Reason = event.Queued, ""
		return true, t.save(rec, event.Failed)
	})
}

// updateEach calls change, in one commit, for each of ids that exists. It returns the
// number of calls that reported a change.
func (s *Store) updateEach(ids []event.ID, change func(*txn, *record) (bool, error)) (int, error) {
	changed := 0
	err := s.update(0, func(t *txn) error {
		for _, id := range ids {
			rec, err := t.record(id)
			if err != nil {
				return err
			}
			if rec == nil {
				continue
			}
			didChange, err := change(t, rec)
			if err != nil {
				return err
			}
			if didChange {
				changed++
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return changed, nil
}

// SetPaused stores whether delivery is paused, so that a restart keeps it so.
func (s *Store) SetPaused(paused bool) error {
	return s.update(0, func(t *txn) error {
		if paused {
			return t.meta.Put(keyPaused, bytesOf(1))
		}
		return t.meta.Delete(keyPaused)
	})
}

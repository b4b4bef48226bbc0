package storage

import (
	"errors"
	"slices"

	"hookloupe/storage/event"
)

// deleteBatch keeps a commit small, since arrivals wait for it.
const deleteBatch = 1024

// Delete removes those of ids that exist, queued ones too, and returns how
// many that was. It takes several commits, so an error can leave some deleted.
func (s *Store) Delete(ids []event.ID) (int, error) {
	deleted := 0
	for batch := range slices.Chunk(ids, deleteBatch) {
		n := 0
		if err := s.update(0, func(t *txn) error {
			if len(batch) == deleteBatch {
				t.readAhead()
			}
			for _, id := range batch {
				existed, err := t.removeByID(id)
				if err != nil {
					return err
				}
				if existed {
					n++
				}
			}
			return nil
		}); err != nil {
			return deleted, err
		}
		deleted += n
	}
	return deleted, nil
}

// removeByID deletes an event, even a damaged one.
func (t *txn) removeByID(id event.ID) (existed bool, err error) {
	var rec record
	switch value := t.summaryOf(id); {
	case value == nil:
		return false, nil
	case rec.decode(id, value) != nil:
		return true, t.removeDamaged(id)
	}
	return true, t.remove(&rec)
}

func (s *Store) deleteIf(ids []event.ID, shouldDelete func(*record) bool) (int, error) {
	deleted := 0
	for batch := range slices.Chunk(ids, deleteBatch) {
		n, err := s.updateEach(batch, func(t *txn, rec *record) (bool, error) {
			if !shouldDelete(rec) {
				return false, nil
			}
			return true, t.remove(rec)
		})
		deleted += n
		if err != nil {
			return deleted, err
		}
	}
	return deleted, nil
}

// remove deletes an event with its request, deliveries, dedup key and queue entries.
func (t *txn) remove(rec *record) error {
	t.releaseKey(rec)
	errs := []error{
		t.removeRefused(rec), t.removeRepeat(rec),
		t.summaries.Delete(idKey(rec.ID)), deleteValue(t.requests, idKey(rec.ID)), deleteValue(t.deliveries, lateReplyKey(rec.ID)),
	}
	for attempt := range rec.Attempts {
		errs = append(errs, deleteValue(t.deliveries, deliveryKey(rec.ID, attempt+1)))
	}
	for _, leg := range rec.Legs {
		if leg.State == event.Queued {
			errs = append(errs, t.dequeue(leg.Target, rec))
		}
	}
	t.count(keyState(rec.State), -1)
	t.noteRemoval(rec.ID)
	return errors.Join(errs...)
}

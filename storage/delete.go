package storage

import (
	"errors"

	"hookloupe/storage/event"
)

// remove deletes every trace of an event.
func (t *txn) remove(rec *record) error {
	errs := []error{
		t.release(rec), t.forgetRefused(rec),
		t.summaries.Delete(idKey(rec.ID)), deleteValue(t.requests, idKey(rec.ID)),
	}
	for attempt := range rec.Attempts {
		errs = append(errs, deleteValue(t.deliveries, deliveryKey(rec.ID, attempt+1)))
	}
	for _, leg := range rec.Legs {
		if leg.State == event.Queued {
			errs = append(errs, t.dequeue(leg.Target, rec.ID))
		}
	}
	t.count(keyState(rec.State), -1)
	return errors.Join(errs...)
}

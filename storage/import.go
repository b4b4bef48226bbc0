package storage

import (
	"hash/crc32"
	"runtime"
	"sync"

	"hookloupe/storage/event"
)

// Import stores events from elsewhere in one commit, under new ids in their
// order, and returns the first of those. They claim no dedup key, enter no
// queue, and are never evicted as refused. A DuplicateOf must be an id of this store.
func (s *Store) Import(events []Imported) (first event.ID, err error) {
	type packed struct {
		rec        record
		request    []byte
		deliveries [][]byte
	}
	all := make([]packed, len(events))
	var packers sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	for w := range workers {
		packers.Go(func() {
			for i := w; i < len(events); i += workers {
				e, p := &events[i].Event, &all[i]
				p.rec, p.request = record{Summary: e.Summary, checksum: crc32.Checksum(e.Body, castagnoli)}, encodeRequest(e)
				p.rec.Attempts, p.rec.Legs = len(e.Deliveries), nil
				for j := range e.Deliveries {
					p.deliveries = append(p.deliveries, encodeDelivery(&e.Deliveries[j]))
					p.rec.Status, p.rec.Took = e.Deliveries[j].Status, e.Deliveries[j].Took
				}
			}
		})
	}
	packers.Wait()
	err = s.update(maxBatchBytes, func(t *txn) error {
		first = event.ID(t.summaries.Sequence() + 1)
		for i := range all {
			p := &all[i]
			if err := t.insert(&p.rec, p.request); err != nil {
				return err
			}
			if n := events[i].RepeatsNth; n > 0 {
				p.rec.DuplicateOf = first + event.ID(n-1)
			}
			p.rec.settleImported()
			for j, delivery := range p.deliveries {
				if err := putValue(t.deliveries, deliveryKey(p.rec.ID, j+1), delivery); err != nil {
					return err
				}
			}
			if err := t.save(&p.rec, ""); err != nil {
				return err
			}
		}
		return nil
	})
	return first, err
}

// Imported is an event on its way in.
type Imported struct {
	Event event.Event
	// RepeatsNth, from 1, is the event of the same batch that this one is a
	// duplicate of. It stands in for a DuplicateOf that has no id yet.
	RepeatsNth int
}

func (r *record) settleImported() {
	switch r.State {
	case "", event.Queued:
		r.State, r.Reason = event.Captured, "imported"
	case event.Duplicate:
		differs := r.BodyDiffers()
		if r.Reason = "repeat of an event that was not imported"; r.DuplicateOf != 0 {
			r.Reason = repeatOf(r.DuplicateOf)
		}
		if differs {
			r.Reason += event.OtherBody
		}
	}
}

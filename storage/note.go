package storage

import (
	"bytes"
	"errors"

	"hookloupe/storage/event"
)

// SetNote gives the note to those of ids that exist, and returns how many that was. It
// replaces the note that they had. An empty one removes it.
func (s *Store) SetNote(ids []event.ID, note string) (int, error) {
	if err := event.CheckNote(note); err != nil {
		return 0, err
	}
	return s.updateEach(ids, func(t *txn, rec *record) (bool, error) {
		refused, oldKey := t.tx.Bucket(bucketRefused), refusedKey(rec)
		rec.Note = note
		if size := bytes.Clone(refused.Get(oldKey)); size != nil { // its place in the eviction order changes
			if err := errors.Join(refused.Delete(oldKey), refused.Put(refusedKey(rec), size)); err != nil {
				return false, err
			}
		}
		return true, t.save(rec, rec.State)
	})
}

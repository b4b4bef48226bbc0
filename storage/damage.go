package storage

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"

	"hookloupe/storage/event"
)

// DamagedError lists, ascending, events that are stored but cannot be read. It wraps ErrDamaged.
type DamagedError []event.ID

// maxNamed is the number of ids or ranges that a DamagedError's message names.
const maxNamed = 50

func (ids DamagedError) Error() string {
	const rescue = "'hookloupe repair -o NEW' copies all that is readable to a new database"
	if len(ids) == 1 {
		return fmt.Sprintf("event %d is damaged and cannot be read; %s, and 'hookloupe prune %d' deletes it", ids[0], rescue, ids[0])
	}
	return fmt.Sprintf("%d events are damaged and cannot be read: %s; %s", len(ids), RangesOf(ids).Text(maxNamed), rescue)
}

func (DamagedError) Unwrap() error { return ErrDamaged }

// knownDamage is the damaged events that the store has met since it was opened.
type knownDamage struct {
	sync.Mutex
	ids []event.ID // ascending
}

// maxKnownDamage bounds the ids that every call of Stats copies.
const maxKnownDamage = 1024

func (k *knownDamage) add(id event.ID) (isNew bool) {
	k.Lock()
	defer k.Unlock()
	at, found := slices.BinarySearch(k.ids, id)
	if isNew = !found && len(k.ids) < maxKnownDamage; isNew {
		k.ids = slices.Insert(k.ids, at, id)
	}
	return isNew
}

func (k *knownDamage) has(id event.ID) bool {
	k.Lock()
	defer k.Unlock()
	_, found := slices.BinarySearch(k.ids, id)
	return found
}

func (k *knownDamage) list() []event.ID {
	k.Lock()
	defer k.Unlock()
	return slices.Clone(k.ids)
}

// stillDamaged returns the known damaged events that have not been deleted since.
func (t *txn) stillDamaged() []event.ID {
	return slices.DeleteFunc(t.store.damage.list(), func(id event.ID) bool { return t.summaryOf(id) == nil })
}

// noteDamage notes that the transaction goes on without an event, which is damaged.
func (t *txn) noteDamage(id event.ID) {
	t.damaged = append(t.damaged, id)
	if t.store.damage.add(id) && t.store.options.Damaged != nil {
		t.store.options.Damaged(id)
	}
}

// metDamage returns, ascending, the events that noteDamage was called for.
func (t *txn) metDamage() []event.ID { return slices.Compact(slices.Sorted(slices.Values(t.damaged))) }

// damageError returns an error that names the damaged events that the transaction met, or nil.
func (t *txn) damageError() error {
	if len(t.damaged) == 0 {
		return nil
	}
	return fmt.Errorf("%s: %w", t.store.name(), DamagedError(t.metDamage()))
}

// unreadable stands for a value that exists, or may exist, on a damaged page. Nothing decodes it.
var unreadable = []byte{sealMark0}

// catchFault, when deferred, turns a panic into errCorrupt. A value with a damaged length
// can reach past the end of the file, and bbolt panics at a damaged page.
func catchFault(err *error) {
	if recover() != nil {
		*err = errCorrupt
	}
}

// valueOf returns the value that putValue stored under key, nil if there is none, or unreadable.
func valueOf(b *bucket, key []byte) (value []byte) {
	defer unreadableOnPanic(&value)
	return valueAt(b, key, b.Get(key))
}

// smallValueOf is valueOf for a bucket that has no large value, and saves the search for one.
func smallValueOf(b *bucket, key []byte) (value []byte) {
	defer unreadableOnPanic(&value)
	return b.Get(key)
}

func unreadableOnPanic(value *[]byte) {
	if recover() != nil {
		*value = unreadable
	}
}

// summaryOf returns an event's encoded record, nil if there is no such event, or unreadable.
func (t *txn) summaryOf(id event.ID) []byte {
	if id == 0 {
		return nil
	}
	key := idKey(id)
	value := valueOf(t.summaries, key)
	if value == nil {
		if request := valueOf(t.requests, key); request != nil && !bytes.Equal(request, unreadable) {
			return unreadable // the two are stored and deleted together
		}
	}
	return value
}

// removeDamaged deletes an event whose record cannot be read, and so cannot say where its
// other parts are. Its dedup key and its place in a series stay, and lead to no event.
func (t *txn) removeDamaged(id event.ID) error {
	key := idKey(id)
	errs := []error{deleteValue(t.summaries, key), deleteValue(t.requests, key)}
	for {
		delivery, _ := t.deliveries.Cursor().Seek(key)
		if !bytes.HasPrefix(delivery, key) {
			break
		}
		if err := deleteValue(t.deliveries, bytes.Clone(delivery)); err != nil {
			return err
		}
	}
	backlogs, err := t.backlogs()
	for _, b := range backlogs {
		queue := t.tx.Bucket(bucketQueues).Bucket([]byte(queueName(b.Target, b.Owner)))
		if entry, _ := queue.Cursor().Seek(key); bytes.Equal(entry, key) {
			errs = append(errs, t.dequeue(b.Target, &record{Summary: event.Summary{ID: id, Owner: b.Owner}}))
		}
	}
	for class := range byte(refusedClasses) {
		errs = append(errs, t.removeRefusedKey(append([]byte{class}, key...)))
	}
	t.noteRemoval(id)
	t.stateUnknown = true
	return errors.Join(append(errs, err)...)
}

// recountStates counts the readable events by state, if the commit has deleted one whose
// state is unknown. It must come before flushCounters.
func (t *txn) recountStates() {
	if !t.stateUnknown {
		return
	}
	counts := event.Counts{}
	for c := t.cursor(Query{}); c.valid(); c.step() {
		if state, err := decodeState(c.id, c.value); err == nil {
			counts[state]++
		}
	}
	for _, state := range event.States {
		t.count(keyState(state), counts[state]-t.counter(keyState(state)))
	}
}

// decodeState reads no more of a record than its state.
func decodeState(id event.ID, value []byte) (state event.State, err error) {
	defer catchFault(&err)
	value, err = unseal(value, id)
	d := decoder{rest: string(value[:min(len(value), 1)]), err: err}
	state = pick(&d, event.States, d.fixed(1))
	return state, d.err
}

package storage

import (
	"encoding/binary"

	bolt "go.etcd.io/bbolt"

	"hookloupe/storage/event"
)

var (
	bucketMeta       = []byte("hookloupe")  // the format, and the counters below
	bucketSummaries  = []byte("summaries")  // id → record
	bucketRequests   = []byte("requests")   // id → headers and body
	bucketDeliveries = []byte("deliveries") // id, attempt → delivery
	bucketQueues     = []byte("queues")     // queue name → id → nothing
	bucketKeys       = []byte("keys")       // dedup key → id
	bucketRefused    = []byte("refused")    // class, id → bytes
	bucketMentions   = []byte("mentions")   // block → entries; made with the first block
	bucketRepeats    = []byte("repeats")    // id of the first arrival, inverted id → nothing; made with the first
	bucketAdmissions = []byte("admissions") // number → id of a refused event that was accepted later; made with the first
	bucketChanges    = []byte("changes")    // slot → a complete block of the change log; made with the first

	keyFormat          = []byte("format")
	keyPaused          = []byte("paused")
	keyIndexed         = []byte("indexed")  // the dedup keys of events up to this id are in bucketKeys
	keyReleased        = []byte("released") // the highest id of a deleted event whose key was left in bucketKeys
	keySwept           = []byte("swept")    // the key in bucketKeys at which the sweep continues
	keyRefusedCount    = []byte("refused-count")
	keyRefusedBytes    = []byte("refused-bytes")
	keySubjectsVersion = []byte("subjects-version") // of the subjects that bucketMentions was made from
	keySubjectsIndexed = []byte("subjects-indexed") // bucketMentions covers the events up to this id
	keyChangeCount     = []byte("change-count")     // the entries that the change log has ever had
	keyLatestChanges   = []byte("latest-changes")   // its incomplete block
	keyLarge           = []byte{0}                  // the only key of a large value's own bucket
)

func keyState(state event.State) []byte { return []byte("state:" + state) }

func keyQueued(queue string) []byte { return []byte("queued:" + queue) }

// queueName names the queue of one owner's events for a target.
func queueName(target, owner string) string {
	if owner == "" {
		return target
	}
	return target + ownerSeparator + owner
}

// ownerSeparator can be part of neither a target nor a path.
const ownerSeparator = "\x00"

func createBuckets(tx *bolt.Tx) error {
	for _, name := range [][]byte{
		bucketMeta, bucketSummaries, bucketRequests, bucketDeliveries, bucketQueues, bucketKeys, bucketRefused,
	} {
		if _, err := tx.CreateBucket(name); err != nil {
			return err
		}
	}
	return tx.Bucket(bucketMeta).Put(keyFormat, bytesOf(format))
}

func bytesOf(n uint64) []byte { return binary.BigEndian.AppendUint64(make([]byte, 0, 12), n) }

func number(b []byte) uint64 {
	if len(b) < 8 {
		return 0
	}
	return binary.BigEndian.Uint64(b)
}

func idKey(id event.ID) []byte { return bytesOf(uint64(id)) }

func deliveryKey(id event.ID, attempt int) []byte {
	return binary.BigEndian.AppendUint32(idKey(id), uint32(attempt))
}

// txn is a transaction with the layout's operations.
type txn struct {
	store                                 *Store
	tx                                    *bucket // the root
	meta, summaries, requests, deliveries *bucket

	// Pending changes to counters, written once at the end.
	deltas map[string]int64
	added  []event.Summary
	// changes holds the entries for the change log.
	changes []uint64
	// thinned lists the blocks of bucketMentions that may have no event left.
	thinned []uint64
	// keysReleased counts the deleted events whose keys may be in bucketKeys.
	keysReleased int
	// damaged lists the events that were skipped because they cannot be read.
	damaged []event.ID
	// stateUnknown is set once an event has been deleted without taking it off the counts by state.
	stateUnknown bool
}

func newTxn(s *Store, boltTx *bolt.Tx) *txn {
	var changed changedKeys
	if boltTx.Writable() {
		changed = s.changed
	}
	tx := rootBucket(boltTx, changed)
	return &txn{
		store: s, tx: tx, meta: tx.Bucket(bucketMeta),
		summaries:  appendOnly(tx.Bucket(bucketSummaries)),
		requests:   appendOnly(tx.Bucket(bucketRequests)),
		deliveries: appendOnly(tx.Bucket(bucketDeliveries)),
	}
}

// appendOnly fills pages completely, as suits keys that only grow.
func appendOnly(b *bucket) *bucket {
	b.FillPercent = 1
	return b
}

func (t *txn) counter(key []byte) int64 {
	return int64(number(t.meta.Get(key))) + t.deltas[string(key)]
}

func (t *txn) count(key []byte, delta int64) {
	if t.deltas == nil {
		t.deltas = map[string]int64{}
	}
	t.deltas[string(key)] += delta
}

func (t *txn) flushCounters() error {
	for key := range t.deltas {
		if err := t.meta.Put([]byte(key), bytesOf(uint64(t.counter([]byte(key))))); err != nil {
			return err
		}
	}
	return nil
}

// largeValue is the size from which a value gets a bucket of its own. In a
// shared page bbolt would rewrite it with each new neighbour.
const largeValue = 32 << 10

func putValue(b *bucket, key, value []byte) error {
	if len(value) < largeValue {
		return b.Put(key, value)
	}
	own, err := b.CreateBucket(key)
	if err != nil {
		return err
	}
	return own.Put(keyLarge, value)
}

// valueAt returns the value that putValue stored under key. value is what a cursor or
// Get returned, which is nil for a value in its own bucket.
func valueAt(b *bucket, key, value []byte) []byte {
	if value == nil {
		if own := b.Bucket(key); own != nil {
			return own.Get(keyLarge)
		}
	}
	return value
}

func deleteValue(b *bucket, key []byte) error {
	if b.Bucket(key) != nil {
		return b.DeleteBucket(key)
	}
	return b.Delete(key)
}

// record returns the event's record, or nil if there is no such event. A damaged one is
// noted and counts as absent, so that it never fails a commit that others share.
func (t *txn) record(id event.ID) (*record, error) {
	value := t.summaryOf(id)
	if value == nil {
		return nil, nil
	}
	rec := new(record)
	if rec.decode(id, value) != nil {
		t.noteDamage(id)
		rec = nil
	}
	return rec, nil
}

// save writes rec, and updates the counts by state and the change log. before is rec's
// previous state, or "" for a new event.
func (t *txn) save(rec *record, before event.State) error {
	if before != "" {
		t.noteChange(rec.ID, before != rec.State)
	}
	if before != rec.State {
		t.count(keyState(rec.State), 1)
		if before != "" {
			t.count(keyState(before), -1)
		}
	}
	return t.summaries.Put(idKey(rec.ID), rec.encode())
}

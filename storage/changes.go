package storage

import (
	"bytes"
	"encoding/binary"
	"slices"

	"hookloupe/storage/event"
)

// The change log has an entry for each change to a stored event, numbered from 0. An entry is
// the event's id shifted left by one, with the lowest bit set for a change of its outcome.
//
// Entries are stored in blocks. The incomplete block is in bucketMeta, whose page nearly every
// commit writes anyway. The complete ones are in bucketChanges, where each overwrites the oldest.
const (
	changeSize      = 8
	changesPerBlock = 64
	changeBlocks    = 4096
)

// Changes lists the stored events that have changed since some point. Neither the arrival nor
// the deletion of an event counts as a change.
type Changes struct {
	// IDs holds every event that changed, and Outcomes those of them whose state, status or
	// attempts did. Both are ascending.
	IDs, Outcomes []event.ID
	// Next is the point from which to ask next.
	Next uint64
	// Lost is set, and no event is listed, if the log does not have that point: it is too long
	// ago, damaged, or of another database. Any event may then have changed.
	Lost bool
}

// Changes returns the changes since a point, which is Stats.Changes or an earlier result's Next.
func (s *Store) Changes(since uint64) (c Changes, err error) {
	err = s.view(func(t *txn) error {
		c.Next = uint64(t.counter(keyChangeCount))
		if c.Lost = since > c.Next || c.Next/changesPerBlock-since/changesPerBlock > changeBlocks; c.Lost {
			return nil
		}
		var block []byte
		for n := since; n < c.Next; n++ {
			at := int(n%changesPerBlock) * changeSize
			if n == since || at == 0 {
				block = t.changeBlock(n/changesPerBlock, c.Next)
			}
			if len(block) < at+changeSize {
				c = Changes{Next: c.Next, Lost: true}
				return nil
			}
			entry := number(block[at:])
			c.IDs = append(c.IDs, event.ID(entry>>1))
			if entry&1 == 1 {
				c.Outcomes = append(c.Outcomes, event.ID(entry>>1))
			}
		}
		return nil
	})
	slices.Sort(c.IDs)
	slices.Sort(c.Outcomes)
	c.IDs, c.Outcomes = slices.Compact(c.IDs), slices.Compact(c.Outcomes)
	return c, err
}

// changeBlock returns a block of a log that has had count entries.
func (t *txn) changeBlock(block, count uint64) []byte {
	if block == count/changesPerBlock {
		return valueOf(t.meta, keyLatestChanges)
	}
	if blocks := t.tx.Bucket(bucketChanges); blocks != nil {
		return valueOf(blocks, changeBlockKey(block))
	}
	return nil
}

func changeBlockKey(block uint64) []byte { return bytesOf(block % changeBlocks) }

// noteChange adds an entry to the log. Consecutive changes to one event in a commit share one.
func (t *txn) noteChange(id event.ID, outcome bool) {
	if n := len(t.changes); n == 0 || event.ID(t.changes[n-1]>>1) != id {
		t.changes = append(t.changes, uint64(id)<<1)
	}
	if outcome {
		t.changes[len(t.changes)-1] |= 1
	}
}

// flushChanges writes the commit's entries. It must come before flushCounters.
func (t *txn) flushChanges() error {
	if len(t.changes) == 0 {
		return nil
	}
	block := uint64(t.counter(keyChangeCount)) / changesPerBlock
	entries := bytes.Clone(t.meta.Get(keyLatestChanges))
	for _, entry := range t.changes {
		entries = binary.BigEndian.AppendUint64(entries, entry)
	}
	const blockSize = changesPerBlock * changeSize
	for ; len(entries) >= blockSize; block, entries = block+1, entries[blockSize:] {
		blocks, err := t.tx.CreateBucketIfNotExists(bucketChanges)
		if err != nil {
			return err
		}
		if err := appendOnly(blocks).Put(changeBlockKey(block), entries[:blockSize]); err != nil {
			return err
		}
	}
	t.count(keyChangeCount, int64(len(t.changes)))
	return t.meta.Put(keyLatestChanges, entries)
}

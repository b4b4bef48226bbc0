package storage

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"sort"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

// The mentions bucket finds events by the ids in their subjects.
//
// Those ids are random, so one key for each would change a page for each. Instead there is
// one value for every mentionsBlock events: a sorted list of entries, each the hash of an
// id and the place of an event in the block. It is written once, when the block is complete.
// An entry is only a hint, which a query checks against the event's own subject.
const (
	mentionsBlock = 2048
	hashSize      = 4
	entrySize     = hashSize + 2
	// damagedHash lists the events whose subjects could not be read. Every query looks it up.
	damagedHash = 0
)

func blockOf(id event.ID) uint64 { return uint64(id-1) / mentionsBlock }

func firstOfBlock(block uint64) event.ID { return event.ID(block*mentionsBlock + 1) }

func hashName(name string) uint32 { return crc32.Checksum([]byte(name), castagnoli) }

// indexedUpTo returns the last id whose mentions are in the index. That is 0 if the index
// was made from subjects of another version.
func (t *txn) indexedUpTo() event.ID {
	if uint32(t.counter(keySubjectsVersion)) != t.store.subjectsVersion {
		return 0
	}
	return event.ID(t.counter(keySubjectsIndexed))
}

// mentionsCursor iterates over the events that may mention one of q.Mentions: those that
// the index lists, and all that it does not cover.
func (t *txn) mentionsCursor(q Query) *summaryCursor {
	indexed, bucket := t.indexedUpTo(), t.tx.Bucket(bucketMentions)
	if q.IDs != nil || max(q.From, 1) > indexed || bucket == nil {
		return t.cursor(q)
	}
	covered, rest := q, q
	covered.From, covered.To = max(q.From, 1), min(cmp.Or(q.To, indexed), indexed)
	rest.From = indexed + 1
	if q.Backward {
		return chainCursors(t.cursor(rest), t.indexCursor(bucket, covered))
	}
	return chainCursors(t.indexCursor(bucket, covered), t.cursor(rest))
}

// indexCursor iterates over the events within q's bounds that the index lists. It reads a
// block only when it gets there, since a repository may be in every event.
func (t *txn) indexCursor(bucket *bucket, q Query) *summaryCursor {
	hashes := []uint32{damagedHash}
	for _, name := range q.Mentions {
		hashes = append(hashes, hashName(name))
	}
	low, high := int64(blockOf(q.From)), int64(blockOf(q.To))
	if oldest := t.cursor(Query{}); oldest.valid() {
		low = max(low, int64(blockOf(oldest.id)))
	}
	block, step := low, int64(1)
	if q.Backward {
		block, step = high, -1
	}
	listed := new(summaryCursor)
	return newCursor(func() (event.ID, []byte) {
		for ; !listed.valid() && low <= block && block <= high; block += step {
			entries, first := valueOf(bucket, bytesOf(uint64(block))), firstOfBlock(uint64(block))
			if bytes.Equal(entries, unreadable) {
				listed = t.cursor(Query{From: max(first, q.From), To: min(first+mentionsBlock-1, q.To), Backward: q.Backward})
				continue
			}
			ids := lookUp(entries, hashes, first)
			if ids = slices.DeleteFunc(ids, func(id event.ID) bool { return id < q.From || id > q.To }); len(ids) > 0 {
				listed = t.cursorForIDs(ids, q.Backward)
			}
		}
		return listed.take()
	})
}

// lookUp returns, ascending, the events that a block's entries list for any of the hashes.
func lookUp(entries []byte, hashes []uint32, first event.ID) []event.ID {
	var ids []event.ID
	count := len(entries) / entrySize
	hashAt := func(i int) uint32 { return binary.BigEndian.Uint32(entries[i*entrySize:]) }
	for _, hash := range hashes {
		for i := sort.Search(count, func(i int) bool { return hashAt(i) >= hash }); i < count && hashAt(i) == hash; i++ {
			ids = append(ids, first+event.ID(binary.BigEndian.Uint16(entries[i*entrySize+hashSize:])))
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// nameSet is the ids of Query.Mentions.
type nameSet map[string]bool

func (set nameSet) mentionedBy(s *verify.Subject) bool {
	has := func(name string) bool { return set[name] }
	return s.Name != "" && has(s.Name) || slices.ContainsFunc(s.Related, has) || slices.ContainsFunc(s.Parts, has)
}

// IndexSubjects does one short step of the work that makes reading subjects fast, and
// reports whether more remains. It stores the subjects of events that have none or an
// outdated one, and indexes a complete block of events. No result depends on this work.
func (s *Store) IndexSubjects() (more bool, err error) {
	s.indexer.Lock()
	defer s.indexer.Unlock()
	var from, last event.ID
	if err := s.view(func(t *txn) error {
		from, last = t.indexedUpTo()+1, event.ID(t.summaries.Sequence())
		if next := t.cursor(Query{From: from}); next.valid() {
			from = firstOfBlock(blockOf(next.id)) // the blocks before it have been deleted
		}
		return nil
	}); err != nil {
		return false, err
	}
	to := from + mentionsBlock - 1
	complete := to <= last
	if !complete && s.indexer.refreshed {
		return false, nil
	}
	entries, outdated, err := s.readSubjects(from, min(to, last))
	if err == nil && (complete || len(outdated) > 0) {
		err = s.update(len(entries), func(t *txn) error {
			if err := t.storeSubjects(outdated); err != nil || !complete {
				return err
			}
			return t.putMentions(blockOf(from), entries)
		})
	}
	if err == nil && !complete {
		s.indexer.refreshed = true
	}
	return complete && err == nil, err
}

// readSubjects returns the index entries of the events from..to, which are in one block,
// and the records whose stored subject is out of date, each with its current one.
func (s *Store) readSubjects(from, to event.ID) (entries []byte, outdated []record, err error) {
	sorted := make([]uint64, 0, 4*mentionsBlock)
	for next := from; next <= to && err == nil; {
		err = s.view(func(t *txn) error {
			var rec record
			c := t.cursor(Query{From: next, To: to})
			// Each snapshot is brief, even if it must read large requests.
			for size := int64(0); c.valid() && size < pageBytes; c.step() {
				err := rec.decode(c.id, c.value)
				current := s.hasCurrentSubject(&rec)
				if err != nil || t.loadSubject(&rec) != nil {
					t.noteDamage(c.id)
					sorted = append(sorted, damagedHash<<16|uint64(c.id-from))
					continue
				}
				if !current {
					outdated = append(outdated, rec)
					size += rec.Size
				}
				for _, names := range [][]string{{rec.Subject.Name}, rec.Subject.Related, rec.Subject.Parts} {
					for _, name := range names {
						if name != "" {
							sorted = append(sorted, uint64(hashName(name))<<16|uint64(rec.ID-from))
						}
					}
				}
			}
			if next = to + 1; c.valid() {
				next = c.id
			}
			return nil
		})
	}
	slices.Sort(sorted)
	entries = make([]byte, 0, entrySize*len(sorted))
	for _, entry := range sorted {
		entries = binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint32(entries, uint32(entry>>16)), uint16(entry))
	}
	return entries, outdated, err
}

// storeSubjects copies the subjects of the records to those that are stored now.
func (t *txn) storeSubjects(records []record) error {
	for i := range records {
		rec, err := t.record(records[i].ID)
		if rec != nil && err == nil {
			rec.subject = records[i].subject
			err = t.summaries.Put(idKey(rec.ID), rec.encode()) // readers derived the same subject, so it is no change
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// putMentions stores a block's entries, and makes it the last block of the index.
func (t *txn) putMentions(block uint64, entries []byte) error {
	if t.indexedUpTo() == 0 && t.tx.Bucket(bucketMentions) != nil {
		if err := t.tx.DeleteBucket(bucketMentions); err != nil {
			return err
		}
	}
	bucket, err := t.tx.CreateBucketIfNotExists(bucketMentions)
	if err != nil {
		return err
	}
	t.count(keySubjectsVersion, int64(t.store.subjectsVersion)-t.counter(keySubjectsVersion))
	t.count(keySubjectsIndexed, int64(firstOfBlock(block+1)-1)-t.counter(keySubjectsIndexed))
	if len(entries) == 0 {
		return nil
	}
	t.noteRemoval(firstOfBlock(block)) // its events may have been deleted since they were read
	return putValue(appendOnly(bucket), bytesOf(block), entries)
}

// noteRemoval has the commit check whether the block of id still has events.
func (t *txn) noteRemoval(id event.ID) {
	if !slices.Contains(t.thinned, blockOf(id)) {
		t.thinned = append(t.thinned, blockOf(id))
	}
}

// dropEmptyBlocks deletes the entries of the blocks that have lost their last event.
func (t *txn) dropEmptyBlocks() error {
	for _, block := range t.thinned {
		bucket := t.tx.Bucket(bucketMentions)
		if bucket != nil && !t.cursor(Query{From: firstOfBlock(block), To: firstOfBlock(block+1) - 1}).valid() {
			if err := deleteValue(bucket, bytesOf(block)); err != nil {
				return err
			}
		}
	}
	return nil
}

package storage

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"sort"
	"strings"

	"hookloupe/storage/event"
	"hookloupe/storage/internal/pages"
)

// part says where a damaged file has a value of an event.
type part struct {
	id event.ID
	// number is a delivery's attempt, or a queue's position in tree.queueNames.
	number uint32
	// live is set if the last commit had this copy. Other copies are older, or of deleted events.
	live  bool
	value pages.Span
}

// partList is what was found of one bucket.
type partList struct {
	parts []part
	// holes holds the ids for which the walk could not tell whether the bucket has a key.
	holes IDRanges
}

// sort puts the copies of a value together, with the live one first.
func (l *partList) sort() {
	rank := func(p part) int {
		if p.live {
			return 0
		}
		return 1
	}
	slices.SortFunc(l.parts, func(a, b part) int {
		return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(a.number, b.number), rank(a)-rank(b), cmp.Compare(a.value.Offset, b.value.Offset))
	})
}

// of returns an event's parts. The list must be sorted.
func (l *partList) of(id event.ID) []part {
	from := sort.Search(len(l.parts), func(i int) bool { return l.parts[i].id >= id })
	to := from
	for to < len(l.parts) && l.parts[to].id == id {
		to++
	}
	return l.parts[from:to]
}

func (l *partList) ids() (ids IDRanges) {
	for _, p := range l.parts {
		ids.add(p.id, p.id)
	}
	return ids
}

func anyLive(parts []part) bool {
	return slices.ContainsFunc(parts, func(p part) bool { return p.live })
}

// root is the buckets of one commit, by name.
type root struct {
	page    pages.ID
	buckets map[string]pages.Bucket
	// meta is nil if bucketMeta cannot be read whole.
	meta metaValues
}

// metaValues is a copy of bucketMeta.
type metaValues map[string][]byte

var bucketNames = [][]byte{
	bucketMeta, bucketSummaries, bucketRequests, bucketDeliveries, bucketQueues, bucketKeys,
	bucketRefused, bucketMentions, bucketRepeats, bucketAdmissions, bucketChanges,
}

// namesBuckets reports whether n is a node of the root bucket.
func namesBuckets(n *pages.Node) bool {
	return slices.ContainsFunc(n.Elements, func(e pages.Element) bool {
		return (e.IsBucket || !n.Leaf) && slices.ContainsFunc(bucketNames, func(name []byte) bool { return bytes.Equal(name, e.Key) })
	})
}

// readRoot returns the root that begins at a page, or nil if it has none of the events' buckets.
func readRoot(w *pages.Walker, page pages.ID) *root {
	r := &root{page: page, buckets: map[string]pages.Bucket{}}
	w.Walk(pages.Bucket{Root: page}, pages.Visitor{
		Element: func(e pages.Element) { r.buckets[string(e.Key)] = w.Bucket(e) },
		Hole:    func(_, _ []byte) {}, // a bucket that is missing is a hole when it is walked
	})
	if r.bucket(bucketSummaries) == (pages.Bucket{}) && r.bucket(bucketRequests) == (pages.Bucket{}) {
		return nil
	}
	r.meta = readMeta(w, r.bucket(bucketMeta))
	return r
}

func (r *root) bucket(name []byte) pages.Bucket { return r.buckets[string(name)] }

func (r *root) lastID() event.ID { return event.ID(r.bucket(bucketSummaries).Sequence) }

// readMeta returns nil unless b is a whole bucketMeta.
func readMeta(w *pages.Walker, b pages.Bucket) metaValues {
	meta, whole := metaValues{}, true
	if top := w.Top(b); top == nil || len(top.Elements) == 0 || len(top.Elements[0].Key) > 0 && top.Elements[0].Key[0] < 'a' {
		return nil // the page has been used again, maybe for a large tree
	}
	w.Walk(b, pages.Visitor{
		Element: func(e pages.Element) { meta[string(e.Key)] = w.Read(e.Value, nil) },
		Hole:    func(_, _ []byte) { whole = false },
	})
	if !whole || number(meta[string(keyFormat)]) == 0 {
		return nil
	}
	return meta
}

// progress orders commits that have the same last id. A root does not say which commit wrote
// it, but each commit changes events, deletes some, or takes some off a queue.
func (m metaValues) progress() []int64 {
	return []int64{m.sum(keyFormat), m.sum(keyChangeCount), -m.sum(keyState("")), -m.sum(keyQueued(""))}
}

// sum adds up the counters whose keys have a prefix.
func (m metaValues) sum(prefix []byte) (n int64) {
	for key, value := range m {
		if strings.HasPrefix(key, string(prefix)) {
			n += int64(number(value))
		}
	}
	return n
}

// compareRoots orders roots from the oldest commit to the newest.
func compareRoots(a, b *root) int {
	return cmp.Or(cmp.Compare(a.lastID(), b.lastID()), slices.Compare(a.meta.progress(), b.meta.progress()))
}

// tree is what can be reached from the root of one commit.
type tree struct {
	*root
	walker                                                       *pages.Walker
	summaries, requests, deliveries, queued, refused, admissions partList
	queueNames                                                   []string
}

// walkTree reads the keys of a commit. If r is nil, every bucket is one hole.
func walkTree(w *pages.Walker, r *root) *tree {
	t := &tree{root: cmp.Or(r, new(root)), walker: w}
	t.walk(&t.summaries, t.bucket(bucketSummaries), 0, 0)
	t.walk(&t.requests, t.bucket(bucketRequests), 0, 0)
	t.walk(&t.deliveries, t.bucket(bucketDeliveries), 0, 0)
	t.walk(&t.refused, t.bucket(bucketRefused), 1, 0)
	t.walk(&t.admissions, t.bucket(bucketAdmissions), 0, 0)
	w.Walk(t.bucket(bucketQueues), pages.Visitor{
		Element: func(e pages.Element) {
			t.walk(&t.queued, w.Bucket(e), 0, uint32(len(t.queueNames)))
			t.queueNames = append(t.queueNames, string(e.Key))
		},
		Hole: func(_, _ []byte) { t.queued.holes = IDRanges{{1, maxID}} },
	})
	for _, list := range []*partList{&t.summaries, &t.requests, &t.deliveries, &t.queued, &t.refused, &t.admissions} {
		list.holes = union(list.holes)
		list.sort()
	}
	return t
}

// walk adds the values of a bucket whose keys have an id after a prefix of the given size.
func (t *tree) walk(list *partList, b pages.Bucket, prefix int, queue uint32) {
	t.walker.Walk(b, pages.Visitor{
		Element: func(e pages.Element) {
			e.Key = e.Key[prefix:]
			if p, ok := partOf(t.walker.File, e); ok {
				p.live, p.number = true, p.number+queue
				list.parts = append(list.parts, p)
			}
		},
		Hole: func(low, high []byte) {
			hole := IDRange{1, maxID}
			if prefix == 0 {
				hole.From = max(event.ID(number(low)), 1)
			}
			if id := event.ID(number(high)); prefix == 0 && id >= hole.From && id < maxID {
				if hole.To = id; len(high) == idSize { // otherwise the event may have keys on both sides
					hole.To--
				}
			}
			list.holes = append(list.holes, hole)
		},
	})
}

// deliveryKeySize is the length of a deliveryKey.
const deliveryKeySize = idSize + 4

// partOf reads an element whose key is an idKey or a deliveryKey.
func partOf(file *pages.File, e pages.Element) (p part, ok bool) {
	p = part{id: event.ID(number(e.Key)), value: e.Value}
	if len(e.Key) == deliveryKeySize {
		p.number = binary.BigEndian.Uint32(e.Key[idSize:])
	}
	if e.IsBucket {
		p.value = largeValueIn(file.Top(file.Bucket(e)))
	}
	return p, p.id > 0 && p.id < maxID && (len(e.Key) == idSize || len(e.Key) == deliveryKeySize)
}

// largeValueIn returns the value of a bucket that putValue made, or an empty span if n is not its node.
func largeValueIn(n *pages.Node) pages.Span {
	if n == nil || !n.Leaf || len(n.Elements) != 1 || !bytes.Equal(n.Elements[0].Key, keyLarge) {
		return pages.Span{}
	}
	return n.Elements[0].Value
}

// mayHave returns the ids that were not certainly deleted by the time of t's commit.
func (t *tree) mayHave() IDRanges {
	return union(t.summaries.ids(), t.summaries.holes, t.requests.ids(), t.requests.holes, IDRanges{{t.lastID() + 1, maxID}})
}

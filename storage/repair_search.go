package storage

import (
	"bytes"
	"context"
	"slices"

	"hookloupe/storage/event"
	"hookloupe/storage/internal/pages"
)

// remains is all that was found in a damaged file: the tree of the last commit, as far as it
// can be walked, and the values on every other page.
//
// bbolt never changes a page in place, so free pages hold old summaries and deleted events.
// A value counts as live only if the last commit's tree leads to it, or if that commit's free
// list does not have its page.
type remains struct {
	*tree
	file *pages.File
	// unknown holds the ids of which the file does not say whether they were deleted.
	unknown IDRanges
	// large holds the large values, which are on pages that do not have their ids.
	large []part
	// newest is the root of the latest commit that was found, and oldMeta the latest bucketMeta
	// outside the tree. Either may be nil.
	newest     *root
	oldMeta    metaValues
	oldMetaAge []int64
	// missingPages counts the pages in use that cannot be read, if the free list is known.
	missingPages int64

	// guessed is set if a meta page is lost, and the tree is that of the newest root instead.
	guessed bool
}

// findRemains decides which commit was the last, and searches the file.
func findRemains(ctx context.Context, file *pages.File) (*remains, error) {
	metas := file.Metas
	if len(metas) == 2 {
		r, err := searchFile(ctx, file, metas[0].Root, file.Unused(metas[0]))
		if err == nil && r.page == 0 {
			r.withoutRoot(metas[0], metas[1].Root)
		}
		return r, err
	}

	// The lost meta page may have been the newer one.
	blind, err := searchFile(ctx, file, 0, nil)
	if err != nil || blind.newest == nil {
		return blind, err
	}
	last, unused := blind.newest, pages.Set(nil)
	if len(metas) == 1 {
		known := readRoot(newWalker(file, nil), metas[0].Root)
		if known == nil {
			return blind, nil
		}
		if compareRoots(known, last) >= 0 {
			last, unused = known, file.Unused(metas[0])
		}
		blind.exclude(known.page)
	}
	r, err := searchFile(ctx, file, last.page, unused)
	if err != nil || r.page == 0 || r.hasLaterCommit() {
		return blind, err
	}
	r.guessed = true
	return r, nil
}

func newWalker(file *pages.File, unused pages.Set) *pages.Walker {
	return &pages.Walker{File: file, Unused: unused, Visited: file.NewSet()}
}

// searchFile walks the tree of a root, which may be 0, and then reads every other page.
func searchFile(ctx context.Context, file *pages.File, rootPage pages.ID, unused pages.Set) (*remains, error) {
	w := newWalker(file, unused)
	r := &remains{file: file, tree: walkTree(w, readRoot(w, rootPage))}
	r.unknown = r.summaries.holes.intersect(r.requests.holes)
	if r.page != 0 {
		r.newest = r.root
	}
	for id := pages.ID(2); id < file.End() && ctx.Err() == nil; id++ {
		if w.Visited.Has(id) {
			continue
		}
		n, live := file.Node(id), unused != nil && !unused.Has(id)
		if n != nil {
			r.addNode(id, n, live)
		}
		if n != nil && live {
			id += pages.ID(n.Pages - 1) // an old node's overflow pages may have been used again
		} else if live {
			r.missingPages++
		}
	}
	r.summaries.sort()
	r.requests.sort()
	r.deliveries.sort()
	if len(r.unknown) > 0 && r.meta != nil && int64(r.liveIDs().Count()) == r.meta.sum(keyState("")) {
		r.unknown = nil // every event that the commit counted is accounted for
	}
	return r, ctx.Err()
}

// liveIDs returns the events that certainly exist.
func (r *remains) liveIDs() IDRanges {
	var lists [2]IDRanges
	for i, list := range []*partList{&r.summaries, &r.requests} {
		for _, p := range list.parts {
			if p.live {
				lists[i].add(p.id, p.id)
			}
		}
	}
	return union(lists[0], lists[1])
}

// addNode adds what a page outside the tree holds.
func (r *remains) addNode(id pages.ID, n *pages.Node, live bool) {
	switch large := largeValueIn(n); {
	case large != pages.Span{}:
		r.large = append(r.large, part{live: live, value: large})
	case namesBuckets(n):
		found := readRoot(newWalker(r.file, nil), id)
		if found != nil && (r.newest == nil || compareRoots(found, r.newest) > 0) {
			r.newest = found
		}
		for _, e := range n.Elements {
			if b := r.file.Bucket(e); n.Leaf && b.Root == 0 {
				r.addLeaf(r.file.Top(b), live, found)
			}
		}
	default:
		r.addLeaf(n, live, nil)
	}
}

// addLeaf adds a leaf's values to the list of the bucket that they look like. in is the root
// that holds an inline leaf, or nil.
func (r *remains) addLeaf(n *pages.Node, live bool, in *root) {
	if n == nil || !n.Leaf {
		return
	}
	if slices.ContainsFunc(n.Elements, func(e pages.Element) bool { return bytes.Equal(e.Key, keyFormat) }) {
		r.addMeta(n, live, in)
		return
	}
	var parts []part
	var list *partList
	for _, e := range n.Elements {
		if p, ok := partOf(r.file, e); ok {
			parts = append(parts, p)
			if list == nil {
				list = r.listFor(p, len(e.Key))
			}
		}
	}
	if list == nil {
		return
	}
	for _, p := range parts {
		p.live = live && list.holes.has(p.id)
		list.parts = append(list.parts, p)
	}
}

// listFor returns the list that p belongs in, or nil if it is damaged or of another bucket.
func (r *remains) listFor(p part, keySize int) *partList {
	buf := getScratch(0)
	defer putScratch(buf)
	value := r.file.Read(p.value, *buf)
	if value == nil {
		return nil
	}
	*buf = value
	switch {
	case keySize == deliveryKeySize:
		if validDelivery(p, value) {
			return &r.deliveries
		}
	case new(record).decode(p.id, value) == nil:
		return &r.summaries
	case looksLikeRequest(value):
		return &r.requests
	}
	return nil
}

func looksLikeRequest(value []byte) bool {
	value, err := unseal(value, anyID)
	head, rest := cutSized(value)
	if err != nil || decodeRequestHead(new(event.Event), decoder{rest: string(head)}) != nil {
		return false
	}
	// The body's size follows, then its blocks, and nothing else.
	size := decoder{rest: string(rest[:min(len(rest), 16)])}
	size.number()
	rest = rest[min(len(rest), 16)-len(size.rest):]
	for len(rest) > 0 && size.err == nil {
		if _, rest = cutSized(rest); rest != nil && len(rest) == 0 {
			return true
		}
	}
	return false
}

// addMeta keeps a copy of bucketMeta if it is the latest so far.
func (r *remains) addMeta(n *pages.Node, live bool, in *root) {
	meta := metaValues{}
	for _, e := range n.Elements {
		meta[string(e.Key)] = r.file.Read(e.Value, nil)
	}
	age := []int64{0}
	if live {
		age[0] = int64(maxID)
	} else if in != nil {
		age[0] = int64(in.lastID())
	}
	if age = append(age, meta.progress()...); !n.Damaged && slices.Compare(age, r.oldMetaAge) > 0 {
		r.oldMeta, r.oldMetaAge = meta, age
	}
}

// withoutRoot narrows r.unknown where the root of the last commit is lost.
func (r *remains) withoutRoot(last pages.Meta, previousRoot pages.ID) {
	// If only the root is missing, a bucket that had pages of its own has been found whole.
	if r.missingPages == 1 && last.End <= r.file.End() && len(r.liveIDs()) > 0 {
		r.unknown = nil
		return
	}
	r.exclude(previousRoot)
}

// exclude takes the events that an earlier commit had already deleted out of r.unknown.
func (r *remains) exclude(earlierRoot pages.ID) {
	w := newWalker(r.file, nil)
	r.unknown = r.unknown.intersect(walkTree(w, readRoot(w, earlierRoot)).mayHave())
}

// hasLaterCommit reports whether the file holds an event or a delivery from after the tree's commit.
func (r *remains) hasLaterCommit() bool {
	isNew := func(p part) bool { return p.id > r.lastID() }
	return slices.ContainsFunc(r.summaries.parts, isNew) || slices.ContainsFunc(r.requests.parts, isNew) ||
		slices.ContainsFunc(r.deliveries.parts, func(p part) bool {
			return !p.live && !r.deliveries.holes.has(p.id) && anyLive(r.summaries.of(p.id)) &&
				!slices.ContainsFunc(r.deliveries.of(p.id), func(other part) bool { return other.live && other.number == p.number })
		})
}

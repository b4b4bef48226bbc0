package pages

import "bytes"

// Node is a branch or a leaf of a bucket's tree.
type Node struct {
	Leaf bool
	// Pages counts its overflow pages too.
	Pages    int
	Elements []Element
	// Damaged is set if some elements are missing from Elements, or out of order.
	Damaged bool
}

// Element is a key, with a Child in a branch and a Value in a leaf.
type Element struct {
	Key   []byte
	Child ID
	Value Span
	// IsBucket is set if the value is a bucket.
	IsBucket bool
}

const (
	elementSize = 16
	// maxKey is bbolt's own limit.
	maxKey = 32 << 10
)

// Node reads the node that begins at a page, or returns nil if none does.
func (f *File) Node(id ID) *Node {
	if id < 2 || id >= f.End() {
		return nil
	}
	return f.nodeAt(int64(id)*f.pageSize, id)
}

func (f *File) nodeAt(at int64, id ID) *Node {
	header := f.Read(Span{at, headerSize}, nil)
	if header == nil || ID(order.Uint64(header)) != id {
		return nil
	}
	kind, count, overflow := order.Uint16(header[8:]), int64(order.Uint16(header[10:])), int64(order.Uint32(header[12:]))
	if kind != leafType && (kind != branchType || count == 0) {
		return nil
	}
	start := f.Read(Span{at, min(f.pageSize, f.size-at)}, nil)
	read := func(offset, size int64) []byte {
		if offset+size <= int64(len(start)) {
			return start[offset : offset+size]
		}
		return f.Read(Span{at + offset, size}, nil)
	}
	n := &Node{Leaf: kind == leafType, Elements: make([]Element, 0, min(count, f.pageSize/elementSize))}
	// Keys and values follow the elements without a gap.
	table := headerSize + count*elementSize
	end := table
	for offset := int64(headerSize); offset < table; offset += elementSize {
		var e Element
		key := Span{}
		switch b := read(offset, elementSize); {
		case b == nil:
		case n.Leaf:
			key = Span{offset + int64(order.Uint32(b[4:])), int64(order.Uint32(b[8:]))}
			e.IsBucket, e.Value = order.Uint32(b)&1 != 0, Span{at + key.Offset + key.Size, int64(order.Uint32(b[12:]))}
		default:
			key = Span{offset + int64(order.Uint32(b)), int64(order.Uint32(b[4:]))}
			e.Child = ID(order.Uint64(b[8:]))
		}
		if key.Size > 0 && key.Size <= maxKey {
			e.Key = read(key.Offset, key.Size)
		}
		last := len(n.Elements) - 1
		n.Damaged = n.Damaged || e.Key == nil || key.Offset != end || last >= 0 && bytes.Compare(n.Elements[last].Key, e.Key) >= 0
		if e.Key != nil {
			n.Elements = append(n.Elements, e)
			end = key.Offset + key.Size + e.Value.Size
		}
	}
	n.Pages = int(min(overflow, end/f.pageSize) + 1)
	return n
}

// Bucket is the top of a bucket's tree.
type Bucket struct {
	// Root is 0 for a small bucket, which is stored inline in its parent's leaf.
	Root     ID
	Sequence uint64
	inline   int64
}

// Bucket returns the bucket that is e's value. It is the zero Bucket, in which a walk
// finds only a hole, if e has none.
func (f *File) Bucket(e Element) Bucket {
	const size = 16
	b := f.Read(Span{e.Value.Offset, size}, nil)
	if b == nil || !e.IsBucket || e.Value.Size < size {
		return Bucket{}
	}
	bucket := Bucket{Root: ID(order.Uint64(b)), Sequence: order.Uint64(b[8:])}
	if e.Value.Size >= size+headerSize {
		bucket.Root, bucket.inline = 0, e.Value.Offset+size
	}
	return bucket
}

// Top returns the bucket's root node, or nil.
func (f *File) Top(b Bucket) *Node {
	if b.inline != 0 {
		return f.nodeAt(b.inline, 0)
	}
	return f.Node(b.Root)
}

// Walker walks the trees of one commit.
type Walker struct {
	*File
	// Unused holds pages that no tree can have. It may be nil.
	Unused Set
	// Visited receives the pages that were walked.
	Visited Set
}

// Visitor receives what a walk finds.
type Visitor struct {
	Element func(Element)
	// Hole is called where keys from low up to high may be missing. A nil key is no bound.
	Hole func(low, high []byte)
}

// Walk visits the leaves of a bucket, and not those of the buckets in it.
func (w *Walker) Walk(b Bucket, v Visitor) {
	if n := w.Top(b); n != nil && (b.inline != 0 || w.claim(b.Root, n)) {
		w.walk(n, nil, nil, v)
	} else {
		v.Hole(nil, nil)
	}
}

// claim marks a node's pages as visited, unless it cannot be part of the tree.
func (w *Walker) claim(id ID, n *Node) bool {
	if w.Visited.Has(id) || w.Unused.Has(id) {
		return false
	}
	w.Visited.Add(id, n.Pages)
	return true
}

func (w *Walker) walk(n *Node, low, high []byte, v Visitor) {
	if n.Damaged {
		v.Hole(low, high)
	}
	for i, e := range n.Elements {
		if n.Leaf {
			v.Element(e)
			continue
		}
		from, to := e.Key, high
		if i+1 < len(n.Elements) {
			to = n.Elements[i+1].Key
		}
		switch child := w.Node(e.Child); {
		case child == nil:
			v.Hole(from, to)
		// A branch holds each child's first key. Another key means that one of the two is
		// damaged, or that the page has been used again.
		case len(child.Elements) == 0 || !bytes.Equal(child.Elements[0].Key, e.Key) || !w.claim(e.Child, child):
			v.Hole(low, high)
		default:
			w.walk(child, from, to, v)
		}
	}
}

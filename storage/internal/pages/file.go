// Package pages reads a bbolt file page by page, and trusts none of them. It is for a file
// that is too damaged for bbolt. What cannot be read, for any reason, is reported as absent.
package pages

import (
	"cmp"
	"encoding/binary"
	"hash/fnv"
	"io"
	"slices"
)

// ID is a page's position in the file.
type ID uint64

// bbolt writes numbers in the machine's byte order.
var order = binary.NativeEndian

// A page begins with its id (8 bytes), its type (2), its number of elements (2), and the
// number of overflow pages that follow it (4).
const (
	headerSize = 16

	branchType   = 0x01
	leafType     = 0x02
	freeListType = 0x10

	minPageSize, maxPageSize = 1 << 10, 64 << 10
)

// File is a bbolt file.
type File struct {
	r              io.ReaderAt
	size, pageSize int64
	// Metas holds those of the two meta pages that are valid, the newest first.
	Metas []Meta
}

// Meta is what a meta page says of a commit.
type Meta struct {
	Root, FreeList ID
	// End is the number of pages that the file had.
	End    ID
	Commit uint64
}

// Open reads the meta pages. Without one, it finds the page size from the other pages.
func Open(r io.ReaderAt, size int64) *File {
	f := &File{r: r, size: size}
	f.readMeta(0)
	for at := int64(minPageSize); at <= maxPageSize; at *= 2 {
		if f.pageSize == 0 || f.pageSize == at {
			f.readMeta(at)
		}
	}
	slices.SortFunc(f.Metas, func(a, b Meta) int { return cmp.Compare(b.Commit, a.Commit) })
	if f.pageSize == 0 {
		f.pageSize = f.guessPageSize()
	}
	return f
}

func (f *File) readMeta(at int64) {
	const magic, checked = 0xED0CDAED, 56
	b := f.Read(Span{at + headerSize, checked + 8}, nil)
	if b == nil || order.Uint32(b) != magic {
		return
	}
	sum := fnv.New64a()
	_, _ = sum.Write(b[:checked])
	pageSize := int64(order.Uint32(b[8:]))
	if sum.Sum64() != order.Uint64(b[checked:]) || pageSize < minPageSize || at != 0 && at != pageSize {
		return
	}
	f.pageSize = pageSize
	f.Metas = append(f.Metas, Meta{
		Root: ID(order.Uint64(b[16:])), FreeList: ID(order.Uint64(b[32:])), End: ID(order.Uint64(b[40:])), Commit: order.Uint64(b[48:]),
	})
}

// guessPageSize returns the size under which most pages begin with their own id.
func (f *File) guessPageSize() int64 {
	const enough = 64
	var header []byte
	votes, best := map[int64]int{}, int64(maxPageSize)
	for at := int64(2 * minPageSize); at < f.size && votes[best] < enough; at += minPageSize {
		if header = f.Read(Span{at, headerSize}, header); header == nil {
			continue
		}
		id, kind := int64(order.Uint64(header)), order.Uint16(header[8:])
		if id < 2 || at%id != 0 || kind != leafType && kind != branchType {
			continue
		}
		if size := at / id; size >= minPageSize && size <= maxPageSize && size&(size-1) == 0 {
			if votes[size]++; votes[size] > votes[best] {
				best = size
			}
		}
	}
	return best
}

// End is the number of pages that the file has, of which the last may be cut.
func (f *File) End() ID { return ID((f.size + f.pageSize - 1) / f.pageSize) }

// PageSize is in bytes.
func (f *File) PageSize() int64 { return f.pageSize }

// Span is a part of the file.
type Span struct{ Offset, Size int64 }

// maxSpan keeps a damaged length from asking for gigabytes.
const maxSpan = 512 << 20

// Read returns the span's bytes, in buf if that has room. It returns nil if the span is empty
// or cannot be read.
func (f *File) Read(s Span, buf []byte) []byte {
	if s.Size <= 0 || s.Size > maxSpan || s.Offset+s.Size > f.size {
		return nil
	}
	buf = slices.Grow(buf[:0], int(s.Size))[:s.Size]
	if n, _ := f.r.ReadAt(buf, s.Offset); n < len(buf) {
		return nil
	}
	return buf
}

// Set is a set of a file's pages. A nil Set is empty.
type Set []bool

// NewSet returns an empty set.
func (f *File) NewSet() Set { return make(Set, f.End()) }

// Has reports whether id is in the set.
func (s Set) Has(id ID) bool { return id < ID(len(s)) && s[id] }

// Add adds n pages, from id on.
func (s Set) Add(id ID, n int) {
	for end := min(id+ID(n), ID(len(s))); id < end; id++ {
		s[id] = true
	}
}

// Unused returns the pages that held no key after m's commit: the meta pages, the free list,
// and the pages that it lists or that lie past the end. It returns nil if the list is damaged,
// or if the commit wrote none.
func (f *File) Unused(m Meta) Set {
	if m.FreeList >= f.End() {
		return nil
	}
	at := int64(m.FreeList) * f.pageSize
	header := f.Read(Span{at, headerSize + 8}, nil)
	if header == nil || ID(order.Uint64(header)) != m.FreeList || order.Uint16(header[8:]) != freeListType {
		return nil
	}
	at += headerSize
	count := uint64(order.Uint16(header[10:]))
	if count == 0xFFFF { // a longer list begins with its length
		count, at = order.Uint64(header[headerSize:]), at+8
	}
	if count >= uint64(m.End) {
		return nil
	}
	list := f.Read(Span{at, int64(8 * count)}, nil)
	if list == nil && count > 0 {
		return nil
	}
	unused, previous := f.NewSet(), ID(1)
	for entry := range slices.Chunk(list, 8) {
		id := ID(order.Uint64(entry))
		if id <= previous || id >= m.End {
			return nil
		}
		unused.Add(id, 1)
		previous = id
	}
	unused.Add(0, 2)
	unused.Add(m.FreeList, 1+int(order.Uint32(header[12:])))
	unused.Add(m.End, len(unused))
	return unused
}

package diff

// Long sequences are aligned in windows, so that the memory for it does not grow with them.
const (
	// maxHeld bounds the elements of one side that all open windows hold. Each further
	// window, of an array in a long array, has minWindow.
	maxHeld   = 1 << 20
	minWindow = 1 << 10
)

// window is the part of a sequence that is being aligned.
type window[T any] struct {
	// next returns the sequence's next element with its hash, and unread counts those it still has.
	next   func() (T, uint64)
	unread int
	// first is the position of items[0] in the sequence.
	first  int
	items  []T
	hashes []uint64
}

// advance drops the first n elements, and reads on until the window has size.
func (w *window[T]) advance(n, size int) {
	if w.items == nil {
		size = min(size, w.unread)
		w.items, w.hashes = make([]T, 0, size), make([]uint64, 0, size)
	}
	w.first += n
	w.items, w.hashes = append(w.items[:0], w.items[n:]...), append(w.hashes[:0], w.hashes[n:]...)
	for ; len(w.items) < size && w.unread > 0; w.unread-- {
		item, h := w.next()
		w.items, w.hashes = append(w.items, item), append(w.hashes, h)
	}
}

// position returns the place in the sequence of items[i].
func (w *window[T]) position(i int) int {
	if i == absent {
		return absent
	}
	return w.first + i
}

// room is the number of elements that one more window may hold.
func (c *comparison) room() int { return max(c.maxHeld-c.held, min(minWindow, c.maxHeld)) }

// walkWindows is walk for two sequences of any length. The arguments of similarity and
// visit are indexes of the windows' items.
func walkWindows[T any](c *comparison, a, b *window[T], similarity func(i, j int) int, visit func(i, j int)) {
	size := min(c.room(), max(a.unread, b.unread))
	c.held += size
	defer func() { c.held -= size }()
	for done := (run{}); c.ctx.Err() == nil; {
		a.advance(done.a, size)
		b.advance(done.b, size)
		runs := align(a.hashes, b.hashes)
		if a.unread == 0 && b.unread == 0 {
			walkRuns(runs, similarity, visit)
			return
		}
		// What follows the last match may match in the next window. Leave it for that, unless
		// this one would then advance by little.
		if len(runs) > 1 {
			if last := runs[len(runs)-2]; max(last.a, last.b)+last.n > size/4 {
				runs = runs[:len(runs)-1]
			}
		}
		walkRuns(runs, similarity, visit)
		done = runs[len(runs)-1]
		done.a, done.b = done.a+done.n, done.b+done.n
	}
}

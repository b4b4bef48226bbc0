// Package budget bounds the memory that the readers of large bodies use together.
package budget

import (
	"context"
	"runtime"

	"golang.org/x/sync/semaphore"
)

const (
	// Small is the size up to which a body is read without a share of a budget.
	Small = 1 << 20
	// Total is the size of a budget.
	Total = 64 << 20
)

// Budget is Total bytes, which readers get shares of in the order in which they ask.
type Budget struct{ free *semaphore.Weighted }

// New returns an unused Budget.
func New() Budget { return Budget{semaphore.NewWeighted(Total)} }

// Take waits for a share of size bytes, or of the whole budget if that is less. Call release
// once, when nothing refers to the memory any more.
func (b Budget) Take(ctx context.Context, size int64) (release func(), err error) {
	size = min(size, Total)
	if err := b.free.Acquire(ctx, size); err != nil {
		return nil, err
	}
	return func() {
		Collect(size)
		b.free.Release(size)
	}, nil
}

// Collect frees the garbage of work on size bytes, if that is much. Left to itself, the
// collector would let it grow to several budgets.
func Collect(size int64) {
	if size >= Total/4 {
		runtime.GC()
	}
}

package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"hookloupe/verify"
)

// MaxBody is the largest body that is captured.
const MaxBody = 32 << 20

const (
	// memoryBudget bounds the bodies held at once.
	memoryBudget = 256 << 20
	// unbudgetedBytes is how much of each body is read without using the budget. A slow
	// sender therefore reserves nothing by announcing a length, and large bodies
	// never block small ones.
	unbudgetedBytes = 64 << 10
	// budgetWait is how long a body waits for budget before it is rejected with 503.
	budgetWait = 2 * time.Second
	// bodyTimeout is how long a body can take to arrive. A body that holds budget
	// times out earlier, once it is paceSlack behind the rate needed to finish in
	// time, so that a few stalled senders cannot block other large bodies.
	bodyTimeout = 2 * time.Minute
	paceSlack   = 10 * time.Second
	// drainTimeout is how long a sender can keep sending a body that was refused.
	drainTimeout = 5 * time.Second
)

var errBusy = errors.New("too many large bodies at once")

// bodyError is the reason why a body is refused, with the status of the reply.
type bodyError struct {
	status int
	reason string
}

func (e *bodyError) Error() string { return e.reason }

var errTooLarge = &bodyError{
	status: http.StatusRequestEntityTooLarge,
	reason: fmt.Sprintf("the body is over the limit of %d MiB, and was not stored", MaxBody>>20),
}

type bodyReader struct{ budget *semaphore.Weighted }

func newBodyReader() *bodyReader { return &bodyReader{semaphore.NewWeighted(memoryBudget)} }

// body holds a share of the budget until it is released.
type body struct {
	bytes []byte
	// size is the announced or received length, which can exceed len(bytes).
	size     int64
	budget   *semaphore.Weighted
	reserved int64
	buffer   *smallBuffer // nil unless bytes began in one
}

// smallBuffer has room for most bodies, which are a third of all that a request allocates.
type smallBuffer [16 << 10]byte

var smallBuffers = sync.Pool{New: func() any { return new(smallBuffer) }}

// recycle lets another request overwrite the body's bytes, so nothing may refer to them.
func (b *body) recycle() {
	if b.buffer != nil {
		smallBuffers.Put(b.buffer)
		b.buffer = nil
	}
}

// release returns the body's share of the budget. Calling it again does nothing.
func (b *body) release() {
	if b.reserved > 0 {
		b.budget.Release(b.reserved)
	}
	b.bytes = nil
	b.reserved = 0
}

// read reads the whole body. After an error or a panic, the body holds neither
// bytes nor budget.
func (br *bodyReader) read(w http.ResponseWriter, r *http.Request) (*body, error) {
	b := &body{budget: br.budget, size: r.ContentLength}
	if r.ContentLength > MaxBody {
		return b, errTooLarge
	}
	complete := false
	defer func() {
		if !complete {
			b.release()
		}
	}()
	err := b.fill(w, r)
	b.size = max(b.size, int64(len(b.bytes)))
	complete = err == nil
	return b, err
}

func (b *body) fill(w http.ResponseWriter, r *http.Request) error {
	// One spare byte lets the read that sees the end happen without growing.
	limit := int64(MaxBody + 1)
	if r.ContentLength >= 0 {
		limit = r.ContentLength + 1
	}
	if limit <= int64(len(smallBuffer{})) {
		b.buffer = smallBuffers.Get().(*smallBuffer)
		b.bytes = b.buffer[:0:limit]
	} else {
		b.bytes = make([]byte, 0, min(limit, unbudgetedBytes))
	}
	began := time.Now()
	for {
		if len(b.bytes) == cap(b.bytes) {
			size := limit
			if r.ContentLength < 0 {
				size = min(limit, 4*int64(len(b.bytes)))
			}
			if err := b.grow(r.Context(), size); err != nil {
				return err
			}
		}
		if b.reserved > 0 {
			allowance := (bodyTimeout - paceSlack) / time.Duration(b.reserved) * time.Duration(len(b.bytes))
			// If this fails, the server's ReadTimeout still applies.
			_ = http.NewResponseController(w).SetReadDeadline(began.Add(paceSlack + allowance))
		}
		n, err := r.Body.Read(b.bytes[len(b.bytes):cap(b.bytes)])
		b.bytes = b.bytes[:len(b.bytes)+n]
		switch {
		case len(b.bytes) > MaxBody:
			return errTooLarge
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, os.ErrDeadlineExceeded):
			reason := fmt.Sprintf("the body came too slowly to finish in two minutes; %d bytes had arrived", len(b.bytes))
			return &bodyError{http.StatusRequestTimeout, reason}
		case err != nil:
			return &bodyError{http.StatusBadRequest, fmt.Sprintf("the body was cut off after %d bytes", len(b.bytes))}
		}
	}
}

func (b *body) grow(ctx context.Context, size int64) error {
	ctx, cancel := context.WithTimeout(ctx, budgetWait)
	defer cancel()
	if b.budget.Acquire(ctx, size-b.reserved) != nil {
		return errBusy
	}
	b.reserved = size
	b.bytes = append(make([]byte, 0, size), b.bytes...)
	return nil
}

// refuseUnread replies at once, and then discards the rest of the body for a
// while. Closing with it unread would reset the connection, and most senders
// would never see the reply.
func refuseUnread(w http.ResponseWriter, r *http.Request, reply verify.Reply) {
	conn := http.NewResponseController(w)
	_ = conn.EnableFullDuplex() // on any failure here, the sender is disconnected
	w.Header().Set("Connection", "close")
	w.Header().Set("Content-Length", strconv.Itoa(len(reply.Body)))
	write(w, reply)
	if conn.Flush() != nil || reply.Status == http.StatusRequestTimeout {
		return
	}
	if conn.SetReadDeadline(time.Now().Add(drainTimeout)) == nil {
		_, _ = io.Copy(io.Discard, r.Body)
	}
}

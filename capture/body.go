package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"time"

	"golang.org/x/sync/semaphore"

	"hookloupe/verify"
)

// MaxBody is the largest body that is captured.
const MaxBody = 32 << 20

const (
	// memoryBudget bounds the bodies held at once.
	memoryBudget = 256 << 20
	// freeBytes of each body need no budget. So a slow sender reserves nothing
	// by announcing a length, and large bodies never crowd out ordinary ones.
	freeBytes = 64 << 10
	// budgetWait is how long a body waits for room before its 503.
	budgetWait = 2 * time.Second
	// bodyTime is how long a body can take. One that holds budget is cut off
	// once it is paceSlack behind the pace that would need, so that a few stalled
	// senders cannot keep large bodies out for all that time.
	bodyTime  = 2 * time.Minute
	paceSlack = 10 * time.Second
	// lingerTime is how long a sender whose body was not taken can go on sending.
	lingerTime = 5 * time.Second
)

var errBusy = errors.New("too many large bodies at once")

// bodyError is a body that is refused.
type bodyError struct {
	status int
	reason string
}

func (e *bodyError) Error() string { return e.reason }

var errTooLarge = &bodyError{http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is over the limit of %d MiB, and was not stored", MaxBody>>20)}

type bodyReader struct{ budget *semaphore.Weighted }

func newBodyReader() *bodyReader { return &bodyReader{semaphore.NewWeighted(memoryBudget)} }

// body holds a share of the budget until it is released.
type body struct {
	bytes []byte
	// size is what was announced or seen, where bytes is not the whole.
	size     int64
	budget   *semaphore.Weighted
	reserved int64
}

func (b *body) release() {
	if b.reserved > 0 {
		b.budget.Release(b.reserved)
	}
	b.bytes, b.reserved = nil, 0
}

// read takes the whole body. On an error it holds neither bytes nor budget.
func (br *bodyReader) read(w http.ResponseWriter, r *http.Request) (*body, error) {
	b := &body{budget: br.budget, size: r.ContentLength}
	if r.ContentLength > MaxBody {
		return b, errTooLarge
	}
	err := b.fill(w, r)
	b.size = max(b.size, int64(len(b.bytes)))
	if err != nil {
		b.release()
	}
	return b, err
}

func (b *body) fill(w http.ResponseWriter, r *http.Request) error {
	// One spare byte lets the read that sees the end happen without growing.
	limit := int64(MaxBody + 1)
	if r.ContentLength >= 0 {
		limit = r.ContentLength + 1
	}
	b.bytes = make([]byte, 0, min(limit, freeBytes))
	for began := time.Now(); ; {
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
			earned := (bodyTime - paceSlack) / time.Duration(b.reserved) * time.Duration(len(b.bytes))
			_ = http.NewResponseController(w).SetReadDeadline(began.Add(paceSlack + earned)) // else the server's own holds
		}
		n, err := r.Body.Read(b.bytes[len(b.bytes):cap(b.bytes)])
		b.bytes = b.bytes[:len(b.bytes)+n]
		switch {
		case len(b.bytes) > MaxBody:
			return errTooLarge
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, os.ErrDeadlineExceeded):
			return &bodyError{http.StatusRequestTimeout, fmt.Sprintf("the body came too slowly to be whole in two minutes; %d bytes had arrived", len(b.bytes))}
		case err != nil:
			return &bodyError{http.StatusBadRequest, fmt.Sprintf("the body broke off after %d bytes", len(b.bytes))}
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

// refuseUnread answers at once, and then discards the rest of the body for a
// while. Closing with it unread would reset the connection, and most senders
// would never see the answer.
func refuseUnread(w http.ResponseWriter, r *http.Request, reply verify.Reply) {
	conn := http.NewResponseController(w)
	_ = conn.EnableFullDuplex() // on any failure here, the sender is just cut off
	w.Header().Set("Connection", "close")
	w.Header().Set("Content-Length", strconv.Itoa(len(reply.Body)))
	write(w, reply)
	if conn.Flush() == nil && reply.Status != http.StatusRequestTimeout && conn.SetReadDeadline(time.Now().Add(lingerTime)) == nil {
		_, _ = io.Copy(io.Discard, r.Body)
	}
}

package connlimit

import (
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

const (
	// transferGrace is how far a body may fall behind minRate, and how long a reply may go unread.
	transferGrace = 2 * time.Second
	// minRate is in bytes a second.
	minRate = 8 << 10
)

var start = time.Now()

// now is the time on the monotonic clock.
func now() time.Duration { return time.Since(start) }

// phase is what a connection is doing. Lower phases are closed first.
type phase uint64

const (
	idle         phase = iota // waiting for a request's headers, or for the rest of them
	transferring              // waiting for more of a body, or for the reply to be read
	handling                  // waiting for us
	evicted
)

// state is a phase, and below it the time when the client's grace ends. It is one word, so
// that a request needs no lock, and a connection is evicted only in the state that was judged.
type state uint64

const phaseShift = 62

func newState(p phase, due time.Duration) state { return state(p)<<phaseShift | state(due) }

func (s state) phase() phase { return phase(s >> phaseShift) }

func (s state) isOverdue(at time.Duration) bool {
	return s.phase() < handling && time.Duration(s&(1<<phaseShift-1)) < at
}

type conn struct {
	net.Conn
	limit *Limit
	state atomic.Uint64
}

// await notes that the server waits for the client, whose grace ends at due.
func (c *conn) await(p phase, due time.Duration) { c.set(newState(p, due)) }

// hold keeps the connection open until the next await, unless it is too late for that.
func (c *conn) hold() bool { return c.set(newState(handling, 0)) }

// set is called only by the connection's own goroutine, so its swap can lose only to an eviction.
func (c *conn) set(s state) bool {
	old := c.state.Load()
	return state(old).phase() != evicted && c.state.CompareAndSwap(old, uint64(s))
}

func (c *conn) Close() error {
	defer c.limit.release(c)
	return c.Conn.Close()
}

// CloseWrite lets net/http end a reply without a reset, while a request is still arriving.
func (c *conn) CloseWrite() error {
	if half, ok := c.Conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return nil
}

// watchedRequest is a copy of a request, and that copy's body. net/http needs the original's body unchanged.
type watchedRequest struct {
	io.ReadCloser
	request http.Request
	conn    *conn
	due     time.Duration
}

// Read is the only part of a handler during which its connection can be evicted. It then
// fails, so a handler never has a whole request that it cannot reply to.
func (r *watchedRequest) Read(p []byte) (int, error) {
	r.conn.await(transferring, r.due)
	n, err := r.ReadCloser.Read(p)
	if !r.conn.hold() {
		return n, net.ErrClosed
	}
	if err == nil {
		r.due = min(r.due+time.Duration(n)*time.Second/minRate, now()+transferGrace)
	}
	return n, err
}

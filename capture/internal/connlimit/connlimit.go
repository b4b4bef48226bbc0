// Package connlimit caps the open connections of HTTP servers. At the cap it makes room
// by closing a connection whose client keeps the server waiting, and never one whose
// request is being handled. If there is none, the new connection waits.
package connlimit

import (
	"context"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// retryInterval is how often a waiting connection looks for another to close.
const retryInterval = 20 * time.Millisecond

// Limit is a cap that several servers can share.
type Limit struct {
	slots     chan struct{}
	idleGrace time.Duration
	onFull    func()
	// waiting counts the connections that have no slot yet, at most one for each listener.
	waiting atomic.Int32

	mu   sync.Mutex
	open map[*conn]struct{}
}

// New returns a cap of size connections. A client has idleGrace to send its headers, before it
// may lose its slot. onFull is called for each connection that arrives at the cap, and must not block.
func New(size int, idleGrace time.Duration, onFull func()) *Limit {
	return &Limit{slots: make(chan struct{}, size), idleGrace: idleGrace, onFull: onFull, open: map[*conn]struct{}{}}
}

type connKey struct{}

// Serve is server.Serve under the cap. It replaces the server's ConnContext and ConnState.
func (l *Limit) Serve(server *http.Server, inner net.Listener) error {
	server.ConnContext = func(ctx context.Context, c net.Conn) context.Context { return context.WithValue(ctx, connKey{}, c) }
	server.ConnState = func(c net.Conn, state http.ConnState) {
		if state == http.StateIdle {
			c.(*conn).await(idle, now()+l.idleGrace)
		}
	}
	next := server.Handler
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c := r.Context().Value(connKey{}).(*conn)
		if !c.hold() {
			panic(http.ErrAbortHandler) // returning would reply with 200
		}
		defer func() { c.await(transferring, now()+transferGrace) }() // net/http then sends the reply
		if l.waiting.Load() > 0 {
			// Otherwise clients that are never idle would keep their slots for ever.
			w.Header().Set("Connection", "close")
		}
		watched := &watchedRequest{request: *r, ReadCloser: r.Body, conn: c, due: now() + transferGrace}
		watched.request.Body = watched
		next.ServeHTTP(w, &watched.request)
	})
	return server.Serve(&listener{Listener: inner, limit: l, closed: make(chan struct{})})
}

// takeSlot waits for a slot, and returns false if closed is closed first.
func (l *Limit) takeSlot(closed <-chan struct{}) bool {
	select {
	case l.slots <- struct{}{}:
		return true
	default:
	}
	l.onFull()
	l.waiting.Add(1)
	defer l.waiting.Add(-1)
	for {
		l.evict()
		select {
		case l.slots <- struct{}{}:
			return true
		case <-closed:
			return false
		case <-time.After(retryInterval):
		}
	}
}

// evict closes the connection that has been idle for longest, or else the transfer that is furthest behind.
func (l *Limit) evict() {
	var victim *conn
	var worst state
	at := now()
	l.mu.Lock()
	for c := range l.open {
		if s := state(c.state.Load()); s.isOverdue(at) && (victim == nil || s < worst) {
			victim, worst = c, s
		}
	}
	l.mu.Unlock()
	if victim != nil && victim.state.CompareAndSwap(uint64(worst), uint64(newState(evicted, 0))) {
		go victim.Close() //nolint:errcheck // closing a tunnel's connection can wait for the network
	}
}

type listener struct {
	net.Listener
	limit  *Limit
	once   sync.Once
	closed chan struct{}
}

// Accept takes the connection before its slot, since only a new connection is a reason to close another.
func (l *listener) Accept() (net.Conn, error) {
	inner, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	if !l.limit.takeSlot(l.closed) {
		_ = inner.Close()
		return nil, net.ErrClosed
	}
	c := &conn{Conn: inner, limit: l.limit}
	c.await(idle, now()+l.limit.idleGrace)
	l.limit.mu.Lock()
	defer l.limit.mu.Unlock()
	l.limit.open[c] = struct{}{}
	return c, nil
}

func (l *listener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return l.Listener.Close()
}

// release frees the slot of c, once.
func (l *Limit) release(c *conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, open := l.open[c]; open {
		delete(l.open, c)
		<-l.slots
	}
}

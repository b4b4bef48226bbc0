package connlimit

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	wholeRequest = "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\nhi"
	heldRequest  = "POST /hold HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\nhi"
	halfABody    = "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 4\r\n\r\nhi"
)

// rig is a server under a cap. Its handler reads the body, and for /hold then waits for release.
type rig struct {
	t       *testing.T
	limit   *Limit
	server  *http.Server
	address string
	release func()
	full    atomic.Int32
}

func newRig(t *testing.T, size int) *rig {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	released := make(chan struct{})
	r := &rig{t: t, address: l.Addr().String(), release: sync.OnceFunc(func() { close(released) })}
	r.limit = New(size, time.Second, func() { r.full.Add(1) })
	r.server = &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if _, err := io.Copy(io.Discard, req.Body); err != nil {
			w.WriteHeader(http.StatusBadRequest)
		} else if req.URL.Path == "/hold" {
			<-released
		}
	})}
	done := make(chan error)
	go func() { done <- r.limit.Serve(r.server, l) }()
	t.Cleanup(func() {
		assert.NoError(t, r.server.Close())
		assert.ErrorIs(t, <-done, http.ErrServerClosed)
		r.release()
	})
	return r
}

func (r *rig) dial(text string) net.Conn {
	r.t.Helper()
	c, err := net.Dial("tcp", r.address)
	require.NoError(r.t, err)
	r.t.Cleanup(func() { _ = c.Close() })
	require.NoError(r.t, c.SetDeadline(time.Now().Add(30*time.Second)))
	_, err = io.WriteString(c, text)
	require.NoError(r.t, err)
	return c
}

// awaitPhase waits until n connections are in a phase, and for a client's turn, until it is overdue.
func (r *rig) awaitPhase(p phase, n int) {
	r.t.Helper()
	require.Eventually(r.t, func() bool {
		r.limit.mu.Lock()
		defer r.limit.mu.Unlock()
		found := 0
		for c := range r.limit.open {
			if s := state(c.state.Load()); s.phase() == p && (p == handling || s.isOverdue(now())) {
				found++
			}
		}
		return found == n
	}, 30*time.Second, 5*time.Millisecond)
}

// status reads a response, and returns 0 if the connection was closed instead.
func status(t *testing.T, c net.Conn) int {
	t.Helper()
	resp, err := http.ReadResponse(bufio.NewReader(c), nil)
	if err != nil {
		require.NotContains(t, err.Error(), "timeout")
		return 0
	}
	defer resp.Body.Close()
	return resp.StatusCode
}

func TestAClientThatKeepsTheServerWaitingMakesRoom(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{
		"no byte": "", "half the headers": "POST / HTTP/1.1\r\nHo", "keep-alive": wholeRequest,
		"half of a second request": wholeRequest + "POST / HT", "half a body": halfABody,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, 1)
			first := r.dial(text)
			if strings.HasPrefix(text, wholeRequest) {
				require.Equal(t, 200, status(t, first))
			}
			assert.Zero(t, r.full.Load())
			assert.Equal(t, 200, status(t, r.dial(wholeRequest)))
			assert.Zero(t, status(t, first))
			assert.Equal(t, int32(1), r.full.Load())
		})
	}
}

func TestTheLongestIdleIsClosedFirst(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	stalled := r.dial(halfABody)
	r.awaitPhase(transferring, 1)
	older, newer := r.dial(""), r.dial("")
	r.awaitPhase(idle, 2)
	assert.Equal(t, 200, status(t, r.dial(wholeRequest)))
	assert.Zero(t, status(t, older))
	fmt.Fprint(newer, wholeRequest)
	assert.Equal(t, 200, status(t, newer))
	fmt.Fprint(stalled, "hi")
	assert.Equal(t, 200, status(t, stalled))
}

func TestAHandledRequestAndASteadyUploadAreNeverClosed(t *testing.T) {
	t.Parallel()
	const pieces, piece = 30, 8 << 10
	r := newRig(t, 2)
	held := r.dial(heldRequest)
	r.awaitPhase(handling, 1)
	upload := r.dial(fmt.Sprintf("POST / HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n", pieces*piece))
	waiting := r.dial(wholeRequest)
	for range pieces { // longer than transferGrace
		time.Sleep(100 * time.Millisecond)
		_, err := upload.Write(make([]byte, piece))
		require.NoError(t, err)
	}
	assert.Equal(t, 200, status(t, upload))
	assert.Equal(t, int32(1), r.full.Load())
	assert.Equal(t, 200, status(t, waiting))
	r.release()
	assert.Equal(t, 200, status(t, held))
}

func TestAnEvictedConnectionAcknowledgesNothing(t *testing.T) {
	t.Parallel()
	for start, rest := range map[string]string{"": wholeRequest, halfABody: "hi"} {
		r := newRig(t, 1)
		late := r.dial(start)
		r.awaitPhase(map[string]phase{"": idle, halfABody: transferring}[start], 1)
		r.limit.mu.Lock()
		for c := range r.limit.open { // as between an eviction and its Close
			c.state.Store(uint64(newState(evicted, 0)))
		}
		r.limit.mu.Unlock()
		fmt.Fprint(late, rest)
		assert.NotEqual(t, 200, status(t, late))
	}
}

func TestBusyClientsTakeTurns(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	busy := r.dial(heldRequest)
	r.awaitPhase(handling, 1)
	fmt.Fprint(busy, wholeRequest+wholeRequest) // so it is never idle
	waiting := r.dial(wholeRequest)
	require.Eventually(t, func() bool { return r.limit.waiting.Load() == 1 }, 30*time.Second, time.Millisecond)
	r.release()
	replies, _ := io.ReadAll(busy) // it may end with a reset
	assert.Contains(t, string(replies), "Connection: close")
	assert.Equal(t, 200, status(t, waiting))
}

func TestClosingTheServerEndsTheWaitForASlot(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	r.dial(heldRequest)
	r.awaitPhase(handling, 1)
	waiting := r.dial("")
	require.Eventually(t, func() bool { return r.limit.waiting.Load() == 1 }, 30*time.Second, time.Millisecond)
	require.NoError(t, r.server.Close())
	assert.Zero(t, status(t, waiting))
}

// BenchmarkRequest measures all that the cap adds to a request on an open connection.
func BenchmarkRequest(b *testing.B) {
	buffer, body := make([]byte, 8192), strings.NewReader("")
	text := strings.Repeat("x", 6500)
	server := &http.Server{Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		for _, err := r.Body.Read(buffer[:4096]); err == nil; {
			_, err = r.Body.Read(buffer)
		}
	})}
	require.NoError(b, server.Close()) // so that Serve only prepares it
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(b, err)
	require.ErrorIs(b, New(1, 0, nil).Serve(server, l), http.ErrServerClosed)
	c := new(conn)
	request, w := httptest.NewRequestWithContext(server.ConnContext(b.Context(), c), "POST", "/", body), httptest.NewRecorder()
	b.ReportAllocs()
	for b.Loop() {
		body.Reset(text)
		server.Handler.ServeHTTP(w, request)
		server.ConnState(c, http.StateIdle)
	}
}

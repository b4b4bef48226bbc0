package inspector_test

import (
	"bufio"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/capture"
	"hookloupe/capture/inspector"
	"hookloupe/replay"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

const (
	waitTimeout = 20 * time.Second
	tick        = 5 * time.Millisecond
	secret      = "whsec_test"
)

// rig is a running inspector on a database of its own.
type rig struct {
	*inspector.Inspector
	t           *testing.T
	db          string
	stop, abort func()
	// wait returns once the inspector, after stop, has closed the database.
	wait func()
}

func endpoint(targets ...string) capture.Endpoint {
	return capture.Endpoint{Route: replay.Route{Targets: targets, Options: replay.Options{MaxAttempts: 3, RetryBase: time.Millisecond}}}
}

func guarded(targets ...string) capture.Endpoint {
	ep := endpoint(targets...)
	ep.Verify.Secrets = []verify.Secret{{Value: secret}}
	return ep
}

func start(t *testing.T, endpoints ...capture.Endpoint) *rig {
	t.Helper()
	return startOn(t, filepath.Join(t.TempDir(), "events.db"), endpoints)
}

func startOn(t *testing.T, db string, endpoints []capture.Endpoint) *rig {
	t.Helper()
	in, err := inspector.Open(inspector.Config{DB: db, Addr: "127.0.0.1:0", Endpoints: endpoints})
	require.NoError(t, err)
	stopCtx, stop := context.WithCancel(context.Background())
	abortCtx, abort := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- in.Run(stopCtx, abortCtx) }()
	r := &rig{Inspector: in, t: t, db: db, stop: stop, abort: abort, wait: sync.OnceFunc(func() {
		assert.NoError(t, <-done)
		assert.NoError(t, in.Close())
	})}
	t.Cleanup(func() {
		stop()
		abort()
		r.wait()
	})
	return r
}

func (r *rig) restart(endpoints ...capture.Endpoint) *rig {
	r.t.Helper()
	r.stop()
	r.wait()
	return startOn(r.t, r.db, endpoints)
}

type reply struct {
	status int
	header http.Header
	body   string
}

func (r *rig) dial() (net.Conn, error) {
	return net.Dial("tcp", strings.TrimPrefix(r.LocalURL(), "http://"))
}

// raw sends exactly these bytes, and with hangUp then closes its sending side.
func (r *rig) raw(request string, hangUp bool) reply {
	r.t.Helper()
	conn, err := r.dial()
	require.NoError(r.t, err)
	defer conn.Close()
	require.NoError(r.t, conn.SetDeadline(time.Now().Add(waitTimeout)))
	go func() { // a refusal can come before all is written
		_, _ = io.WriteString(conn, request)
		if hangUp {
			_ = conn.(*net.TCPConn).CloseWrite()
		}
	}()
	resp, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(r.t, err)
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	return reply{resp.StatusCode, resp.Header, string(body)}
}

func (r *rig) post(path, body string, headers ...string) reply {
	r.t.Helper()
	lines := append([]string{"POST " + path + " HTTP/1.1", "Host: hooks.test", fmt.Sprint("Content-Length: ", len(body))}, headers...)
	return r.raw(strings.Join(lines, "\r\n")+"\r\n\r\n"+body, false)
}

func (r *rig) event(id event.ID) *event.Event {
	r.t.Helper()
	e, err := inspector.Event(r.t.Context(), r, id)
	require.NoError(r.t, err)
	return e
}

func (r *rig) until(id event.ID, ready func(*event.Event) bool) *event.Event {
	r.t.Helper()
	require.Eventually(r.t, func() bool {
		e, err := inspector.Event(r.t.Context(), r, id)
		return err == nil && ready(e)
	}, waitTimeout, tick, "event %d", id)
	return r.event(id)
}

func (r *rig) await(id event.ID, state event.State) *event.Event {
	r.t.Helper()
	return r.until(id, func(e *event.Event) bool { return e.State == state })
}

func (r *rig) status() inspector.Status {
	r.t.Helper()
	status, err := r.Status(r.t.Context())
	require.NoError(r.t, err)
	return status
}

func (r *rig) do(action inspector.Action, ids ...event.ID) int {
	r.t.Helper()
	changed, err := r.Do(r.t.Context(), inspector.Order{Action: action, IDs: ids})
	require.NoError(r.t, err)
	return changed
}

// call is a request as the user's handler saw it.
type call struct {
	*http.Request
	body string
}

// app is the user's handler.
type app struct {
	*httptest.Server
	t     *testing.T
	calls chan call
}

func newApp(t *testing.T, respond func(http.ResponseWriter, call)) *app {
	a := idleApp(t, respond)
	a.Start()
	return a
}

func idleApp(t *testing.T, respond func(http.ResponseWriter, call)) *app {
	a := &app{t: t, calls: make(chan call, 100)}
	a.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		c := call{r, string(body)}
		a.calls <- c
		if respond != nil {
			respond(w, c)
		}
	}))
	t.Cleanup(a.Close)
	return a
}

func (a *app) next() call {
	a.t.Helper()
	select {
	case c := <-a.calls:
		return c
	case <-time.After(waitTimeout):
		require.FailNow(a.t, "the handler got no request")
		return call{}
	}
}

// downAddress is a loopback address where nothing listens. Its port stays taken
// by a connection, so that no other test is given it.
func downAddress(t *testing.T) string {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer l.Close()
	client, err := net.Dial("tcp", l.Addr().String())
	require.NoError(t, err)
	server, err := l.Accept()
	require.NoError(t, err)
	t.Cleanup(func() {
		_ = client.Close()
		_ = server.Close()
	})
	return l.Addr().String()
}

// stripe is Stripe's signature header, under key or else the rig's secret.
func stripe(key, body string, at time.Time) string {
	mac := hmac.New(sha256.New, []byte(cmp.Or(key, secret)))
	fmt.Fprintf(mac, "%d.%s", at.Unix(), body)
	return fmt.Sprintf("Stripe-Signature: t=%d,v1=%x", at.Unix(), mac.Sum(nil))
}

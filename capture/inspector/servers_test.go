package inspector

import (
	"context"
	"errors"
	"net"
	"net/http"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/capture"
	"hookloupe/capture/tunnel"
)

// openWithWarnings opens an inspector on loopback, and collects its warnings.
func openWithWarnings(t *testing.T, config Config) (*Inspector, <-chan string) {
	t.Helper()
	warnings := make(chan string, 100)
	config.DB = filepath.Join(t.TempDir(), "events.db")
	config.Addr = "127.0.0.1:0"
	config.Notify = func(n Notice) {
		if n.Warning != "" {
			warnings <- n.Warning
		}
	}
	in, err := Open(config)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, in.Close()) })
	return in, warnings
}

// runUntilCleanup runs in, and requires that it stops without an error.
func runUntilCleanup(t *testing.T, in *Inspector) {
	done := make(chan error)
	go func() { done <- in.Run(t.Context(), t.Context()) }()
	t.Cleanup(func() { assert.NoError(t, <-done) })
}

func statusOf(t *testing.T, in *Inspector) int {
	t.Helper()
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: 20 * time.Second}
	resp, err := client.Get(in.LocalURL())
	require.NoError(t, err)
	defer resp.Body.Close()
	return resp.StatusCode
}

// failingListener returns err from its first calls of Accept.
type failingListener struct {
	net.Listener
	err      error
	failures atomic.Int32
}

func failAccept(l net.Listener, err error, times int32) net.Listener {
	failing := &failingListener{Listener: l, err: err}
	failing.failures.Store(times)
	return failing
}

func (l *failingListener) Accept() (net.Conn, error) {
	if l.failures.Add(-1) >= 0 {
		return nil, l.err
	}
	return l.Listener.Accept()
}

// failingTunnel serves one listener, whose Accept returns err.
type failingTunnel struct{ err error }

func (f failingTunnel) Run(ctx context.Context, hooks tunnel.Hooks) error {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer l.Close()
	hooks.Serve(failAccept(l, f.err, 1), func() string { return "" })
	<-ctx.Done()
	return nil
}

func TestRunEndsWhenAServerFails(t *testing.T) {
	t.Parallel()
	cause := errors.New("the network is gone")
	for name, breakServer := range map[string]func(*Inspector){
		"the server on 127.0.0.1": func(in *Inspector) { in.listener = failAccept(in.listener, cause, 1) },
		"the metrics server":      func(in *Inspector) { in.metricsListener = failAccept(in.metricsListener, cause, 1) },
		"the tunnel's server":     func(in *Inspector) { in.config.Tunnel = failingTunnel{cause} },
	} {
		t.Run(name, func(t *testing.T) {
			in, _ := openWithWarnings(t, Config{MetricsAddr: "127.0.0.1:0"})
			breakServer(in)
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
			defer cancel()
			err := in.Run(ctx, ctx)
			require.ErrorIs(t, err, cause)
			assert.ErrorContains(t, err, name)
		})
	}
}

func TestTunnelMayCloseItsListener(t *testing.T) {
	t.Parallel()
	in, _ := openWithWarnings(t, Config{Endpoints: []capture.Endpoint{{}}, Tunnel: failingTunnel{net.ErrClosed}})
	runUntilCleanup(t, in)
	assert.Equal(t, http.StatusOK, statusOf(t, in))
}

func TestPanicBecomesAWarning(t *testing.T) {
	t.Parallel()
	// net/http panics when it is given this status.
	in, warnings := openWithWarnings(t, Config{Endpoints: []capture.Endpoint{{Reply: capture.Reply{Status: 42}}}})
	runUntilCleanup(t, in)
	for range 2 {
		assert.Equal(t, http.StatusInternalServerError, statusOf(t, in))
		require.Len(t, warnings, 1)
		assert.Contains(t, <-warnings, `a sender got 500: panic "invalid WriteHeader code 42" in capture.write`)
	}
}

func TestTemporaryAcceptErrorsGiveOneWarning(t *testing.T) {
	t.Parallel()
	in, warnings := openWithWarnings(t, Config{Endpoints: []capture.Endpoint{{}}})
	in.listener = failAccept(in.listener, syscall.EMFILE, 3)
	runUntilCleanup(t, in)
	assert.Equal(t, http.StatusOK, statusOf(t, in))
	require.Len(t, warnings, 1)
	assert.Contains(t, <-warnings, "too many open files")
}

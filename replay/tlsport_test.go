package replay_test

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/replay"
	"hookloupe/replay/diagnose"
	"hookloupe/storage/event"
)

// rawServer returns the address of a port that gives each connection to serve, and then closes it.
func rawServer(t *testing.T, serve func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			serve(conn)
			conn.Close()
		}
	}()
	return listener.Addr().String()
}

// An unreachable target keeps its events queued, and uses none of their attempts.
func TestTheWrongSchemeIsUnreachable(t *testing.T) {
	secure := httptest.NewUnstartedServer(http.NotFoundHandler())
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	// The first use of the system's roots can be slow, as it is under Wine.
	_, _ = secure.Certificate().Verify(x509.VerifyOptions{})
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "my upstream wants HTTPS", http.StatusBadRequest)
	}))
	defer proxy.Close()
	tlsPort, plainPort := secure.Listener.Addr().String(), proxy.Listener.Addr().String()
	silentTLS := rawServer(t, func(conn net.Conn) { _ = tls.Server(conn, secure.TLS).Handshake() })
	crashing := rawServer(t, func(conn net.Conn) { _, _ = conn.Read(make([]byte, 4096)) })

	for _, c := range []struct {
		target      string
		insecure    bool
		unreachable bool
		cause       diagnose.Cause
		fix         string
	}{
		{"http://" + tlsPort, true, true, diagnose.TLS, "Use -f https://" + tlsPort + "."},
		{"http://" + tlsPort + "/in", false, true, diagnose.TLS, "Use -f https://" + tlsPort + "/in, with --ca-file or --insecure."},
		{"http://" + silentTLS, true, true, diagnose.TLS, "Use -f https://" + silentTLS + "."},
		{"https://" + tlsPort, false, true, diagnose.TLS, "--ca-file"},
		{"https://" + plainPort, false, true, diagnose.TLS, "Use -f http://" + plainPort + "."},
		{"https://" + crashing, false, true, diagnose.TLS, "use -f http://" + crashing + "."},
		{"http://" + crashing, false, false, diagnose.Reset, "log"},
		{"http://" + plainPort, false, false, diagnose.Unknown, "log"},
	} {
		sender, err := replay.NewSender(replay.Route{Targets: []string{c.target}, Options: replay.Options{Insecure: c.insecure}})
		require.NoError(t, err)
		e := &event.Event{Summary: event.Summary{Method: "POST", URL: "https://public.test/hook"}}
		result := sender.Replay(t.Context(), sender.Targets[0], replay.Job{Event: e})
		sender.Close()
		f := diagnose.Delivery(e, &result.Delivery)
		assert.Equal(t, c.unreachable, result.Unreachable, c.target)
		assert.Equal(t, c.cause, f.Cause, c.target)
		assert.Contains(t, f.Fix, c.fix, c.target)
	}
}

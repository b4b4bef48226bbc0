package e2e

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// openIdle opens 300 connections to the server at address, which send nothing, half
// of their headers, or a whole request.
func openIdle(t *testing.T, address string) {
	t.Helper()
	u, err := url.Parse(address)
	require.NoError(t, err)
	for i := range 300 {
		conn, err := net.Dial("tcp", u.Host)
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		_, err = fmt.Fprint(conn, []string{"", "GET /idle HTTP/1.1\r\nHo", "GET /idle HTTP/1.1\r\nHost: a\r\n\r\n"}[i%3])
		require.NoError(t, err)
	}
}

func TestIdleConnectionsBlockNothing(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	tunnel := installCloudflared(u)
	args := listenArgs("--json", "--tunnel", "cloudflare", "--metrics-addr", "127.0.0.1:0", "-f", h.URL, "--secret", brokerSecret)
	l := u.start(u.commandAfterScript([]string{"sh"}, "ulimit -n 256", args...))
	tunnel.awaitURL()
	run, _ := tunnel.connected()
	health := strings.Replace(l.metricsURL, "/metrics", "/healthz", 1)
	for _, address := range []string{l.url, run.origin, health} {
		openIdle(t, address)
	}

	for i, address := range []string{l.url, tunnel.edge.URL} {
		require.Equal(t, 200, send(t, address, numberedEvent(i)))
		h.await(i + 1)
	}
	code, _ := get(t, health)
	assert.Equal(t, 200, code)
	files, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", l.Process.Pid))
	require.NoError(t, err)
	assert.Less(t, len(files), 160, "descriptors are left for other work")
	status, log := u.run("status"), l.stderr.String()
	for _, warning := range []string{"senders reached the limit of 96 connections", "the metrics port reached the limit of 27 connections"} {
		assert.Contains(t, status, warning)
		assert.Equal(t, 1, strings.Count(log, warning), log)
	}
	assert.Contains(t, log, "raise 'ulimit -n' from 256")
	assert.NotContains(t, log, "too many open files")
}

//go:build unix

package e2e

import (
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTailscaleTunnel(t *testing.T) {
	t.Parallel()
	const url = "https://laptop.stand-in.ts.net"
	u := newUser(t)
	u.install("tailscale")
	u.write("tailscale.fault", "approve")
	l := u.listenThrough("tailscale")
	waiting := l.awaitTunnel(t, "down", 1)
	assert.Contains(t, waiting.Reason, "waiting for you to enable it at https://login.tailscale.com/f/funnel?node=n1")
	assert.Empty(t, waiting.PublicURL)

	u.write("tailscale.fault", "")
	assert.Equal(t, url, l.awaitTunnel(t, "online", 1).PublicURL)
	run := strings.Fields(u.read("tailscale.run"))
	require.Len(t, run, 3, "the process id, 'funnel' and a target; with --bg it would outlive us")
	require.Equal(t, 200, send(t, run[2], post("/hook", "1")))
	assert.Equal(t, url+"/hook", u.list()[0].URL)

	u.write("tailscale.fault", "stopped")
	assert.Contains(t, l.awaitTunnel(t, "down", 2).Reason, "run 'tailscale up'")
	u.write("tailscale.fault", "")
	first := u.pidIn("tailscale.run")
	require.NoError(t, syscall.Kill(first, syscall.SIGKILL))
	assert.Equal(t, tunnelLine{Kind: "tunnel", State: "online", PublicURL: url}, l.awaitTunnel(t, "online", 2))
	require.NotEqual(t, first, u.pidIn("tailscale.run"))
	l.kill()
	awaitExit(u, u.pidIn("tailscale.run"))
}

func TestTailscaleTunnelThatCannotBePublic(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.install("tailscale")
	for fault, want := range map[string]string{
		"approve-exit": "Funnel is not enabled for this machine; enable it at https://login.tailscale.com/f/funnel?node=n1",
		"tailnet":      "only within your tailnet, where no provider can reach it; enable Funnel",
		"no-https":     "HTTPS must be enabled. See https://tailscale.com/s/https; allow HTTPS and Funnel",
	} {
		u.write("tailscale.fault", fault)
		stdout, stderr, status := u.try(listenArgs("--json", "--tunnel", "tailscale")...)
		assert.Equal(t, 2, status, fault)
		assert.Contains(t, stderr, want)
		assert.NotContains(t, stdout, "online")
	}
}

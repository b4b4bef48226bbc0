//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/capture/inspector"
	"hookloupe/ui/control"
)

// listenThrough starts a listener with a kind of tunnel.
func (u *user) listenThrough(kind string, more ...string) *listener {
	u.t.Helper()
	return u.listen(append([]string{"--tunnel", kind}, more...)...)
}

type tunnelLine struct {
	Kind, State, Reason string

	PublicURL   string `json:"public_url"`
	PreviousURL string `json:"previous_url"`
}

// awaitTunnel waits until the log has n tunnel lines with the state, and returns the nth.
func (l *listener) awaitTunnel(t *testing.T, state string, n int) tunnelLine {
	t.Helper()
	var found []tunnelLine
	require.Eventually(t, func() bool {
		found = nil
		text := l.stdout.String()
		for _, line := range parseLines[tunnelLine](t, text[:strings.LastIndexByte(text, '\n')+1]) {
			if line.Kind == "tunnel" && line.State == state {
				found = append(found, line)
			}
		}
		return len(found) >= n
	}, waitTimeout, pollInterval, "%d %s in %s%s", n, state, &l.stdout, &l.stderr)
	return found[n-1]
}

func postWith(t *testing.T, client *http.Client, url string) int {
	response, err := client.Post(url, "text/plain", strings.NewReader(url))
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return response.StatusCode
}

func TestCloudflareTunnelFollowsItsURLAndDiesWithUs(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	c := installCloudflared(u)
	u.env = append(u.env, "TUNNEL_NAME=production")
	l := u.listenThrough("cloudflare", "--secret", "whsec_s", "-f", h.URL)
	first := c.awaitURL()
	require.Equal(t, 200, send(t, c.edge.URL, stripeEvent("whsec_s", invoice(1, 1), time.Now())))

	second := c.changeURL()
	assert.Equal(t, first, l.awaitTunnel(t, "down", 1).PublicURL)
	assert.Equal(t, tunnelLine{Kind: "tunnel", State: "online", PublicURL: second, PreviousURL: first}, l.awaitTunnel(t, "online", 2))
	assert.Equal(t, 530, postWith(t, c.client(), first+"/stripe"))
	require.Equal(t, 200, send(t, c.edge.URL, stripeEvent("whsec_s", invoice(2, 1), time.Now())))
	h.await(2)
	events := u.list()
	assert.Equal(t, []string{first + "/stripe", second + "/stripe"}, []string{events[0].URL, events[1].URL})

	l.kill()
	awaitExit(u, c.runs()[1].pid)
}

// The cloudflared from npm, for one, is a script that runs the real program as its child.
func TestProgramBehindAWrapperEndsWithUs(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		u := newUser(t)
		c := installCloudflared(u)
		u.write("real", u.read("cloudflared"))
		u.write("cloudflared", "#!/bin/sh\nsh -c \"$(cat real)\" \"$0\" \"$@\"\nexit\n")
		l := u.listenThrough("quick")
		c.awaitURL()
		require.NoError(t, l.Process.Signal(signal))
		awaitExit(u, c.runs()[0].pid)
	}
}

func TestCloudflareURLIsUpOnlyWhileConnected(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	c := installCloudflared(u)
	c.setFault("hold")
	l := u.listenThrough("cloudflare")
	require.Eventually(t, func() bool { return len(c.runs()) == 1 }, waitTimeout, pollInterval)
	assert.Equal(t, tunnelStatus{Tunnel: "connecting"}, u.tunnelStatus())
	c.setFault("")
	url := c.awaitURL()

	// A lost network leaves no line in the log. Only /ready shows it.
	connected := fmt.Sprint("cloudflared.connected.", c.runs()[0].pid)
	require.NoError(t, os.Remove(filepath.Join(u.dir, connected)))
	assert.Contains(t, l.awaitTunnel(t, "down", 1).Reason, "lost its connection")
	u.write(connected, "")
	assert.Equal(t, tunnelLine{Kind: "tunnel", State: "online", PublicURL: url}, l.awaitTunnel(t, "online", 2))
	assert.Equal(t, 200, postWith(t, c.client(), url+"/again"))
}

func TestCloudflareFaults(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ kind, fault, reason string }{
		{"cloudflare", "old", ""},
		{"cloudflare", "no-udp", ""},
		{"cloudflare", "offline", `^cloudflared got no URL from Cloudflare \(failed to request .*no such host\); retrying.*check the network$`},
		{"cloudflare", "rate-limit", `rate limit; retrying.*use --tunnel localhost.run$`},
		{"quick", "offline", `^cloudflared got no URL.*Also: no connection to localhost.run \(.*Network is unreachable\).*port 22`},
	} {
		t.Run(test.kind+" "+test.fault, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			c := installCloudflared(u)
			c.setFault(test.fault)
			l := u.listenThrough(test.kind)
			if test.reason != "" {
				down := l.awaitTunnel(t, "down", 1)
				assert.Regexp(t, test.reason, down.Reason)
				assert.Empty(t, down.PublicURL)
				c.setFault("")
			}
			if test.fault != "rate-limit" { // that retry is a minute away
				url := c.awaitURL()
				assert.Equal(t, tunnelLine{Kind: "tunnel", State: "online", PublicURL: url}, l.awaitTunnel(t, "online", 1))
				assert.Equal(t, 200, postWith(t, c.client(), url+"/hook"))
			}
		})
	}
}

func TestMissingTunnelProgramSaysHowToInstallIt(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.env = append(u.env, "PATH="+u.dir)
	for kind, want := range map[string]string{
		"cloudflare":    "cloudflared is not on the PATH; install it with 'brew install cloudflared'",
		"localhost.run": "ssh is not on the PATH; install OpenSSH",
		"Tailscale":     "tailscale is not on the PATH; install it from",
		"quick":         "cloudflared is not on the PATH.*Or: ssh is not on the PATH",
		"cloudfare":     `"cloudfare" is not a tunnel; use auto, none, quick, cloudflare, localhost.run, tailscale, ngrok, ssh://`,
	} {
		_, stderr, status := u.try(listenArgs("--tunnel", kind)...)
		assert.Equal(t, 2, status, kind)
		assert.Regexp(t, want, stderr)
	}
}

func TestNoTunnelExposesAWholeAppUnchecked(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	c := installCloudflared(u)
	u.install("tailscale")
	for _, kind := range []string{"quick", "cloudflare", "localhost.run", "tailscale"} {
		for _, more := range [][]string{nil, {"--secret", "s", "--accept-invalid"}} {
			_, stderr, status := u.try(append(listenArgs("--tunnel", kind, "-f", h.URL), more...)...)
			assert.Equal(t, 2, status, kind)
			assert.Regexp(t, "unchecked requests could reach any path of "+h.URL+"; .*--secret", stderr)
		}
	}
	u.listenThrough("auto", "-f", h.URL)
	_, err := u.tunnelOpener().QuickTunnelParties(t.Context())
	assert.ErrorContains(t, err, "any path of "+h.URL)
	assert.ErrorContains(t, u.tunnelOpener().OpenQuickTunnel(t.Context()), "any path of "+h.URL)
	assert.Equal(t, tunnelStatus{Tunnel: "off"}, u.tunnelStatus())
	assert.Empty(t, c.runs())
}

// tunnelOpener reaches the user's listener through its control socket, as a screen does.
func (u *user) tunnelOpener() inspector.TunnelOpener {
	client, err := control.Connect(u.db())
	require.NoError(u.t, err)
	return client
}

func TestAutoOpensAQuickTunnelOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	c, opener := installCloudflared(u), u.tunnelOpener()
	require.ErrorIs(t, opener.OpenQuickTunnel(t.Context()), inspector.ErrNotListening)

	l := u.listenThrough("auto", "-f", h.URL+"/webhooks")
	l.stderr.await(t, "pass --tunnel quick")
	parties, err := opener.QuickTunnelParties(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"Cloudflare", "localhost.run"}, parties)
	assert.Equal(t, tunnelStatus{Tunnel: "off"}, u.tunnelStatus())
	assert.Empty(t, c.runs())

	require.NoError(t, opener.OpenQuickTunnel(t.Context()))
	assert.ErrorContains(t, opener.OpenQuickTunnel(t.Context()), "already has a tunnel")
	assert.Equal(t, 200, postWith(t, c.client(), c.awaitURL()+"/hook"))
	h.await(1)
	require.NoError(t, l.Process.Signal(syscall.SIGTERM))
	require.NoError(t, l.wait())
	require.Len(t, c.runs(), 1)
	assert.False(t, isRunning(c.runs()[0].pid))
}

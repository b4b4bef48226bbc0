package e2e

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	// publicOrigin stands for a tunnel's address. Nothing connects to it.
	publicOrigin = "https://hooks.example.com"
	greeting     = "<Say>Hello, +15005550006</Say>"
)

// startSDKApp starts one of the handlers in testdata/sdk/app.js, and returns its address.
func startSDKApp(t *testing.T, name string) string {
	t.Helper()
	requireSDKs(t)
	node := exec.CommandContext(t.Context(), "node", "testdata/sdk/app.js", name, appSecret, publicOrigin+"/voice")
	node.Stderr = os.Stderr
	stdout, err := node.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, node.Start())
	t.Cleanup(func() { _ = node.Wait() })
	port, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	return "127.0.0.1:" + strings.TrimSpace(port)
}

func TestBoltRespondsToASlashCommand(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	l := u.listen("-f", startSDKApp(t, "slack"), "--secret", appSecret)
	reply := call(t, l, slashCommand("staging"))
	assert.Equal(t, http.StatusOK, reply.status)
	assert.Equal(t, "application/json", reply.header.Get("Content-Type"))
	assert.JSONEq(t, `{"response_type":"in_channel","text":"Deploying staging"}`, reply.body)
	u.run("replay", "1", "--set", "body.text=production")
}

func TestTwilioMiddlewareAcceptsACall(t *testing.T) {
	t.Parallel()
	for app, origin := range map[string]string{
		"voice": senderOrigin, "voice-trust-proxy": publicOrigin, "voice-https": publicOrigin, "voice-url": publicOrigin,
	} {
		t.Run(app, func(t *testing.T) {
			u := newUser(t)
			if origin == publicOrigin {
				u.env = append(u.env, "HOOKLOUPE_PUBLIC_URL="+origin) // what a tunnel would report
			}
			l := u.listen("-f", startSDKApp(t, app), "--secret", appSecret)
			reply := call(t, l, incomingCall(origin))
			assert.Equal(t, http.StatusOK, reply.status)
			assert.Contains(t, reply.header.Get("Content-Type"), "text/xml")
			assert.Contains(t, reply.body, greeting)
			u.run("replay", "1")
		})
	}
}

// Without "trust proxy", Express takes the scheme from its own socket, so the middleware
// refuses a request that was signed for https behind any proxy that ends TLS.
func TestTwilioMiddlewareThatTrustsNoProxyNeedsSignURLBehindHTTPS(t *testing.T) {
	t.Parallel()
	app := startSDKApp(t, "voice")
	flags := []string{"-f", app, "--secret", appSecret, "--public-url", publicOrigin}
	l := newUser(t).listen(flags...)
	assert.Equal(t, http.StatusForbidden, call(t, l, incomingCall(publicOrigin)).status)
	l.stderr.await(t, "--sign-url")

	l = newUser(t).listen(append(flags, "--sign-url", "http://"+app)...)
	assert.Contains(t, call(t, l, incomingCall(publicOrigin)).body, greeting)
}

func TestTwilioKeepsThePublicHostOnlyWhereItIsNeeded(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.Host) }))
	defer server.Close()
	local := server.Listener.Addr().String()
	virtual := strings.Replace(local, "127.0.0.1", "shop.localhost", 1)
	host := func(r request, flags ...string) string {
		return call(t, newUser(t).listen(append(flags, "--relay")...), r).body
	}
	twilio := incomingCall(senderOrigin)
	assert.Equal(t, "hooks.example.com", host(twilio, "-f", local, "--secret", appSecret))
	assert.Equal(t, "app.test", host(twilio, "-f", local, "--secret", appSecret, "-H", "Host: app.test"))
	assert.Equal(t, virtual, host(twilio, "-f", virtual, "--secret", appSecret))
	assert.Equal(t, local, host(twilio, "-f", local), "a stranger does not choose the Host")
	assert.Equal(t, local, host(slashCommand("staging"), "-f", local, "--secret", appSecret))
}

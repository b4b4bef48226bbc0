//go:build unix

package e2e

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/capture/tunnel/ngroktest"
)

// configureNgrok starts a stand-in for ngrok, and writes a config file that leads to it, with more settings.
func (u *user) configureNgrok(more string) *ngroktest.Server {
	edge := ngroktest.Start(u.t, "made-up")
	u.write("ngrok.pem", string(edge.CertificatePEM()))
	require.NoError(u.t, os.Mkdir(filepath.Join(u.dir, ".ngrok2"), 0o700)) // the one place that all systems share
	u.write(".ngrok2/ngrok.yml", fmt.Sprintf("version: 3\nagent:\n  authtoken: made-up\n  connect_url: %s\n  connect_cas: %s/ngrok.pem\n  %s\n",
		edge.AgentAddr(), u.dir, more))
	return edge
}

func TestNgrokTunnelConnectsAsItsConfigSays(t *testing.T) {
	t.Parallel()
	u, proxy := newUser(t), httptest.NewUnstartedServer(nil)
	edge := u.configureNgrok("proxy_url: http://me:pw@" + proxy.Listener.Addr().String())
	edge.Deprecate(time.Date(2031, 2, 3, 0, 0, 0, 0, time.UTC))
	var asked output
	proxy.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintln(&asked, r.Method, r.Host, r.Header.Get("Proxy-Authorization"))
		server, err := net.Dial("tcp", edge.AgentAddr())
		if !assert.NoError(t, err) {
			return
		}
		defer server.Close()
		client, _, err := http.NewResponseController(w).Hijack()
		if !assert.NoError(t, err) {
			return
		}
		defer client.Close()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(client, server) }()
		_, _ = io.Copy(server, client)
	})
	proxy.Start()
	t.Cleanup(proxy.Close)

	l := u.listenThrough("auto")
	assert.Equal(t, ngroktest.DefaultURL, l.awaitTunnel(t, "online", 1).PublicURL)
	assert.Equal(t, 200, send(t, edge.Addr(), post("/hook", "1")))
	assert.Equal(t, "CONNECT "+edge.AgentAddr()+" Basic bWU6cHc=\n", asked.String())
	l.stderr.await(t, "Please update by 2031-02-03")
	assert.Contains(t, u.run("status"), "Please update by 2031-02-03")
}

func TestOwnProxyKeepsItsURLWhenNgrokRefusesTheTunnel(t *testing.T) {
	t.Parallel()
	const proxyURL = "https://proxy.example.org"
	u := newUser(t)
	u.configureNgrok("").FailBind("ERR_NGROK_320")
	l := u.listenThrough("auto", "--public-url", proxyURL, "--secret", "auth-token")
	failed := l.awaitTunnel(t, "failed", 1)
	assert.Equal(t, proxyURL, failed.PublicURL)
	assert.Contains(t, failed.Reason, "is your own proxy, it still works")

	mac := hmac.New(sha1.New, []byte("auth-token"))
	mac.Write([]byte(proxyURL + "/smsMessageSidSM1"))
	signature := base64.StdEncoding.EncodeToString(mac.Sum(nil))
	send(t, l.url, post("/sms", "MessageSid=SM1", "Content-Type", "application/x-www-form-urlencoded", "X-Twilio-Signature", signature))
	assert.Equal(t, "valid", u.list()[0].Verdict)
}

package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/capture"
	"hookloupe/capture/inspector"
	"hookloupe/capture/tunnel"
	"hookloupe/capture/tunnel/ngroktest"
	"hookloupe/replay"
	"hookloupe/storage"
	"hookloupe/ui"
	"hookloupe/ui/termtest"
	"hookloupe/verify"
)

// githubDeliveries returns generated deliveries, unless GITHUB_DELIVERIES names an archive of real ones.
func githubDeliveries(t *testing.T) []request {
	if path := os.Getenv("GITHUB_DELIVERIES"); path != "" {
		return readRequests(t, path)
	}
	var deliveries []request
	for i := range 30 {
		body := fmt.Sprintf(`{"action":"opened","number":%d}`, i)
		deliveries = append(deliveries, post("", body, "X-GitHub-Event", "issues", "X-GitHub-Delivery", fmt.Sprint("d-", i)))
	}
	return deliveries
}

// listenInProcess runs a listener and its screen inside the test process, where
// ngrok's SDK can be pointed at a fake ngrok server.
func listenInProcess(t *testing.T, config inspector.Config) (*inspector.Inspector, *termtest.Terminal) {
	config.DB, config.Addr = filepath.Join(t.TempDir(), "events.db"), "127.0.0.1:0"
	in, err := inspector.Open(config)
	require.NoError(t, err)
	term := termtest.New(t, 140, 30)
	ctx, stop := context.WithCancel(context.Background())
	done := make(chan error, 2)
	go func() { done <- in.Run(ctx, ctx) }()
	go func() {
		done <- ui.Run(ctx, ui.Options{
			Service: in,
			Routes:  func(context.Context) ([]replay.Route, error) { return capture.Routes(config.Endpoints), nil },
			Terminal: []tea.ProgramOption{
				tea.WithInput(term.TTY), tea.WithOutput(term.TTY), tea.WithEnvironment([]string{"TERM=xterm-256color"}),
			},
		})
	}()
	t.Cleanup(func() {
		stop()
		assert.NoError(t, <-done)
		assert.NoError(t, <-done)
		assert.NoError(t, in.Close())
	})
	return in, term
}

func TestGitHubDeliveriesThroughTheTunnel(t *testing.T) {
	t.Parallel()
	const secret = "tunnel secret"
	edge, h, deliveries := ngroktest.Start(t, "token"), newHandler(t, nil), githubDeliveries(t)
	n := len(deliveries)
	in, term := listenInProcess(t, inspector.Config{
		Tunnel: tunnel.Ngrok{Token: "token", Options: edge.Options()},
		Endpoints: []capture.Endpoint{{Route: replay.Route{
			Targets: []string{h.URL},
			Verify:  verify.Config{Secrets: []verify.Secret{{Value: secret}}},
			Options: replay.Options{MaxAttempts: 1},
		}}},
	})
	term.See("● " + ngroktest.DefaultURL)
	sendAll := func() {
		for i := range deliveries {
			r := &deliveries[i]
			r.URL = "/github"
			if r.header("X-Hub-Signature-256") == nil {
				r.Headers = append(slices.Clone(r.Headers), []string{"X-Hub-Signature-256", "sha256=" + hexHMAC(secret, r.body())})
			}
			require.Equal(t, 200, send(t, edge.Addr(), *r))
		}
	}
	sendAll()
	term.See(fmt.Sprint("Events ", n), "github", "✓")
	for i, got := range h.await(n) {
		requireUnchanged(t, deliveries[i], got)
	}
	sendAll()
	term.See(fmt.Sprint("Events ", 2*n), fmt.Sprint("duplicate of ", n))

	seen := 0
	for e, err := range inspector.Events(t.Context(), in, storage.Query{}) {
		require.NoError(t, err)
		require.Equal(t, verify.Valid, e.Verdict)
		require.Equal(t, ngroktest.DefaultURL+"/github", e.URL)
		require.EqualValues(t, max(seen+1-n, 0), e.DuplicateOf)
		seen++
	}
	assert.Equal(t, 2*n, seen)
	assert.Len(t, h.received(), n)

	term.Type("r")
	requireUnchanged(t, deliveries[n-1], h.await(n + 1)[n])

	edge.Refuse()
	edge.Drop()
	term.See("down since")
	edge.SetURL("https://moved.ngrok.test")
	edge.Accept()
	term.See("● https://moved.ngrok.test", "the public URL changed")
}

func TestRejectedToken(t *testing.T) {
	t.Parallel()
	rejected := tunnel.Ngrok{Token: "not-the-token", Options: ngroktest.Start(t, "token").Options()}
	in, term := listenInProcess(t, inspector.Config{Tunnel: rejected, Endpoints: []capture.Endpoint{{}}})
	term.See("no tunnel", "token")
	assert.NotContains(t, term.Raw(), rejected.Token)
	assert.Equal(t, 200, send(t, in.LocalURL(), post("/", "local capture goes on")))

	config := inspector.Config{DB: filepath.Join(t.TempDir(), "db"), Addr: "127.0.0.1:0", Tunnel: rejected, NeedTunnel: true}
	tunnelOnly, err := inspector.Open(config)
	require.NoError(t, err)
	assert.ErrorContains(t, tunnelOnly.Run(t.Context(), t.Context()), "token")
	assert.NoError(t, tunnelOnly.Close())
}

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUnusualRequestsArriveUnchanged(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	requests := append(readRequests(t, "testdata/requests.jsonl"),
		request{Name: "characters that net/http would escape", Method: "PATCH", URL: "/a%2Fb/x|y/é?", Body: "1"},
		request{Name: "two user agents", Method: "PURGE", URL: "/",
			Headers: [][]string{{"User-Agent", "a"}, {"User-Agent", "b"}, {"X-Latin", "caf\xe9"}}},
	)
	n := len(requests)
	l := u.listen("-f", h.URL)
	for _, r := range requests {
		require.Equal(t, 200, send(t, l.url, r), r.Name)
	}
	u.await(n, "delivered")
	u.run("replay", fmt.Sprint("1..", n)) // through the listener, to its target
	l.kill()
	u.run("replay", "1..last", "-f", h.URL) // from the file
	for i, got := range h.await(3 * n) {
		requireUnchanged(t, requests[i%n], got)
	}
	for i, r := range requests {
		assert.Equal(t, r.body(), u.run("show", fmt.Sprint(i+1), "--body"), r.Name)
	}
}

func TestSenderNeverWaitsForTheHandler(t *testing.T) {
	t.Parallel()
	const secret, path, body = "سر-الفيديو", "/api/webhooks/video-processed", `{"videoId":123}`
	release := make(chan struct{})
	u, h := newUser(t), newHandler(t, func(http.ResponseWriter, request) { <-release })
	l := u.listen("-f", h.URL, "--secret", secret)

	require.Equal(t, 200, send(t, l.url, post(path, body, "X-Signature", hexHMAC(secret, body))))
	h.await(1) // the handler has not responded yet
	require.Equal(t, 401, send(t, l.url, post(path, body, "X-Signature", hexHMAC("another", body))))
	close(release)
	u.await(1, "delivered")

	events := u.list()
	require.Len(t, events, 2)
	assert.Equal(t, []string{"generic", "valid", "delivered"}, []string{events[0].Provider, events[0].Verdict, events[0].State})
	assert.Equal(t, []string{"invalid", "refused"}, []string{events[1].Verdict, events[1].State})
	assert.Len(t, h.received(), 1)

	l.kill()
	stored, err := os.ReadFile(u.db())
	require.NoError(t, err)
	assert.NotContains(t, string(stored)+l.stdout.String()+l.stderr.String(), secret)
}

func TestBacklogSurvivesAKillAndIsResigned(t *testing.T) {
	t.Parallel()
	const secret, n = "whsec_backlog", 200
	u, address := newUser(t), freeAddress(t)
	l := u.listen("-f", address, "--secret", secret)
	body := func(i int) string { return fmt.Sprintf(`{"id":"evt_%d","type":"invoice.paid"}`, i) }
	for i := range n {
		require.Equal(t, 200, send(t, l.url, stripeEvent(secret, body(i), time.Now().Add(-4*time.Minute))))
	}
	lastArrival := time.Now()
	l.kill()

	u.listen("-f", address, "--secret", secret)
	events := u.list()
	require.Len(t, events, n)
	for _, e := range events {
		require.Equal(t, "queued", e.State)
		require.Zero(t, e.Attempts)
	}
	time.Sleep(time.Until(lastArrival.Add(2100 * time.Millisecond))) // only an event older than 2 s is re-signed
	for i, got := range newHandlerAt(t, address, nil).await(n) {
		require.Equal(t, body(i), got.Body)
		require.True(t, stripeTime(t, secret, got).After(lastArrival), "event %d has its old signature", i)
	}
	u.await(n, "delivered")
}

func TestInterrupts(t *testing.T) {
	t.Parallel()
	for interrupts, want := range map[int]string{1: "delivered", 2: "queued"} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			release := make(chan struct{})
			u, h := newUser(t), newHandler(t, func(http.ResponseWriter, request) { <-release })
			l := u.listen("-f", h.URL)
			send(t, l.url, post("/", "one"))
			h.await(1)
			require.NoError(t, l.Process.Signal(os.Interrupt))
			l.stderr.await(t, "finishing")
			if interrupts == 1 {
				close(release)
			} else {
				defer close(release)
				require.NoError(t, l.Process.Signal(os.Interrupt))
			}
			require.NoError(t, l.wait())
			assert.Equal(t, want, u.list()[0].State)
		})
	}
}

func TestJSONLogHasEachEventBeforeItsDelivery(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	l := u.listen("-f", newHandler(t, nil).URL)
	send(t, l.url, post("/a?token=hush", `{"type":"x"}`))
	u.await(1, "delivered")
	require.NoError(t, l.Process.Signal(os.Interrupt))
	require.NoError(t, l.wait())
	assert.Equal(t, []logLine{
		{Kind: "event", ID: 1, Method: "POST", URL: "http://hooks.example.com/a?token=********",
			Type: "x", Verdict: "unchecked", State: "queued"},
		{Kind: "delivery", ID: 1, Status: 200, State: "delivered"},
	}, parseLines[logLine](t, l.stdout.String()))
	assert.NotContains(t, l.stderr.String(), "public URL", "there is none to warn of")
}

func TestAPublicURLWithoutASecretGetsAWarning(t *testing.T) {
	t.Parallel()
	l := newUser(t).listen("-f", newHandler(t, nil).URL, "--public-url", "https://hooks.example.com")
	l.stderr.await(t, "no secret: anyone with the public URL can reach the handler")
}

func TestBareCommandCapturesWithoutAToken(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	l := u.start(u.command("--json", "--addr", "127.0.0.1:0"))
	l.stderr.await(t, "set NGROK_AUTHTOKEN")
	assert.Equal(t, 200, send(t, l.url, post("/", "")))
}

//go:build unix

package e2e

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/replay/broker"
	"hookloupe/replay/broker/brokertest"
)

const brokerSecret = "whsec_cluster"

// cluster is a running broker and the URL of a new stream or queue on it.
type cluster struct {
	*brokertest.Server
	t   *testing.T
	url string
}

// node starts a listener with a database of its own.
func (c cluster) node(args ...string) (*user, *listener) {
	u := newUser(c.t)
	u.env = append(u.env, brokertest.Env...)
	return u, u.listen(append(args, "--secret", brokerSecret)...)
}

func numberedEvent(i int) request {
	return stripeEvent(brokerSecret, fmt.Sprintf(`{"id":"evt_%d"}`, i), time.Now())
}

// inParallel calls f with 0 to n-1, from many goroutines.
func inParallel(n int, f func(i int)) {
	var next atomic.Int64
	var all sync.WaitGroup
	for range 16 {
		all.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				f(i)
			}
		})
	}
	all.Wait()
}

// countBodies returns how many of the requests have each body.
func countBodies(requests []request) map[string]int {
	counts := map[string]int{}
	for _, r := range requests {
		counts[r.body()]++
	}
	return counts
}

// brokerLoad is how many events a test sends, and how many it sends before it waits for their delivery.
type brokerLoad struct{ events, burst int }

func TestBrokers(t *testing.T) {
	// A parallel test cannot call t.Setenv. Only this test's own SQS client reads these variables.
	for _, variable := range brokertest.Env {
		name, value, _ := strings.Cut(variable, "=")
		require.NoError(t, os.Setenv(name, value))
	}
	t.Parallel()
	for kind, load := range map[string]brokerLoad{
		"redis":    {events: 10_000, burst: 10_000},
		"rabbitmq": {events: 10_000, burst: 10_000},
		// The emulator scans its whole queue several times for each message, so the queue is kept short.
		"sqs": {events: 1000, burst: 50},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			server, err := brokertest.New(kind, t.TempDir())
			require.NoError(t, err)
			t.Cleanup(server.Kill)
			if err = server.Up(); errors.Is(err, brokertest.ErrMissing) {
				skipForMissingTool(t, "a broker: "+err.Error())
			}
			require.NoError(t, err)
			on := func(t *testing.T, name string) cluster {
				url, err := server.URL(name)
				require.NoError(t, err)
				return cluster{server, t, url}
			}
			t.Run("two nodes feed a reader", func(t *testing.T) { on(t, "shared").twoNodesFeedAReader(load) })
			t.Run("unusual messages", func(t *testing.T) { on(t, "unusual.fifo").unusualMessages() })
			t.Run("a reader trusts what verified", func(t *testing.T) { on(t, "trusted.fifo").readerTrustsWhatVerified() })
			if kind == "redis" {
				t.Run("readers of one group are warned", func(t *testing.T) { on(t, "split").readersOfOneGroupAreWarned() })
			}
			if kind != "sqs" { // the emulator keeps nothing on disk
				t.Run("each reader gets every event", func(t *testing.T) { on(t, "fanout").eachReaderGetsEveryEvent(kind) })
				t.Run("a disconnect keeps the order", func(t *testing.T) { on(t, "ordered").disconnectKeepsTheOrder() })
				t.Run("restarts lose nothing", func(t *testing.T) { on(t, "restarted").restartsLoseNothing() })
			}
		})
	}
}

func (c cluster) twoNodesFeedAReader(load brokerLoad) {
	t, h := c.t, newHandler(c.t, nil)
	reader, _ := c.node("--from", c.url, "-f", h.URL)
	_, first := c.node("-f", c.url)
	_, second := c.node("-f", c.url)
	// The nodes take turns, and every fifth event goes to both.
	sendEvent := func(i int) {
		r := numberedEvent(i)
		for j, node := range []*listener{first, second} {
			if i%2 == j || i%5 == 0 {
				status, err := trySend(node.url, r)
				assert.NoError(t, err)
				assert.Equal(t, 200, status)
			}
		}
	}
	n := load.events
	for sent := 0; sent < n; sent += load.burst {
		inParallel(load.burst, func(i int) { sendEvent(sent + i) })
		require.Eventually(t, func() bool { return h.count() >= sent+load.burst }, 6*waitTimeout, pollInterval)
	}
	require.Eventually(t, func() bool {
		counts := reader.status().Counts
		return counts["delivered"] == n && counts["duplicate"] == n/5
	}, 6*waitTimeout, 20*pollInterval)
	assert.Len(t, countBodies(h.await(n)), n)
}

func (c cluster) unusualMessages() {
	t, h := c.t, newHandler(c.t, nil)
	direct, _, err := broker.Open(c.url)
	require.NoError(t, err)
	defer direct.Close()
	old := stripeEvent(brokerSecret, "{}", time.Unix(1e9, 0))
	for _, err := range direct.Publish(t.Context(), [][]byte{
		[]byte("no JSON"),
		fmt.Appendf(nil, `{"method":"POST","url":"/old","body":"{}","received_at":"2001-09-09T01:46:40Z",`+
			`"headers":[["Stripe-Signature",%q]]}`, old.header("Stripe-Signature")[0]),
		[]byte(`{"method":"POST","url":"/forged","verdict":"valid","state":"queued"}`),
	}) {
		require.NoError(t, err)
	}
	node, l := c.node("-f", c.url)
	node.run("queue", "pause") // so that they go as one batch
	binary := stripeEvent(brokerSecret, "\xff\x00\uffff", time.Now())
	binary.Headers = append(binary.Headers, []string{"Authorization", "Bearer \uffff"})
	oversized := stripeEvent(brokerSecret, strings.Repeat("x", brokertest.Limit), time.Now())
	for _, r := range []request{numberedEvent(1), oversized, binary} {
		require.Equal(t, 200, send(t, l.url, r))
	}
	node.run("queue", "resume")
	node.await(2, "delivered")
	node.await(1, "failed")
	assert.Contains(t, node.list("2")[0].Reason, "size limit")

	reader, readerLog := c.node("--from", c.url, "-f", h.URL) // a new reader starts at the oldest
	got := h.await(3)
	assert.WithinDuration(t, time.Now(), stripeTime(t, brokerSecret, got[0]), time.Minute, "it was valid on arrival, so it is re-signed")
	assert.Equal(t, []string{binary.Body, "Bearer \uffff"}, []string{got[2].Body, got[2].header("Authorization")[0]})
	refused := reader.list("--filter", "state:refused")
	require.Len(t, refused, 2)
	assert.Contains(t, refused[0].Reason, "cannot be read")

	shown := node.run("status") + reader.run("status") + node.run("export", "--reveal")
	require.NoError(t, l.Process.Signal(syscall.SIGTERM))
	require.NoError(t, l.wait())
	stored, err := os.ReadFile(node.db())
	require.NoError(t, err)
	logs := l.stdout.String() + l.stderr.String() + readerLog.stdout.String()
	assert.NotContains(t, shown+logs+string(stored), brokertest.Password)
}

func (c cluster) eachReaderGetsEveryEvent(kind string) {
	target, other := c.url, c.url+"&group=other"
	if kind == "rabbitmq" {
		target = c.url + "&exchange=everyone"
		other = strings.Replace(target, "queue=", "queue=other-", 1)
	}
	var handlers []*handler
	for _, source := range []string{target, other} {
		handlers = append(handlers, newHandler(c.t, nil))
		reader, _ := c.node("--from", source, "-f", handlers[len(handlers)-1].URL)
		reader.awaitStatusText("● up")
	}
	_, l := c.node("-f", target)
	send(c.t, l.url, numberedEvent(1))
	for _, h := range handlers {
		h.await(1)
	}
}

// proxyThatDisconnectsOnce starts a proxy to the broker, and returns the broker's URL through it.
// The proxy closes its first connection once the client has sent the given number of bytes.
func (c cluster) proxyThatDisconnectsOnce(after int64) (through string, connections *atomic.Int32) {
	u, err := url.Parse(c.url)
	require.NoError(c.t, err)
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(c.t, err)
	c.t.Cleanup(func() { _ = l.Close() })
	server := u.Host
	connections = new(atomic.Int32)
	pipe := func(to, from net.Conn, limit int64) {
		_, _ = io.CopyN(to, from, limit)
		_ = to.Close()
		_ = from.Close()
	}
	go func() {
		for limit := after; ; limit = 1 << 40 {
			client, err := l.Accept()
			if err != nil {
				return
			}
			if upstream, err := net.Dial("tcp", server); err == nil {
				connections.Add(1)
				go pipe(upstream, client, limit)
				go pipe(client, upstream, 1<<40)
			}
		}
	}()
	u.Host = l.Addr().String()
	return u.String(), connections
}

func (c cluster) disconnectKeepsTheOrder() {
	const n = 1000
	t, h := c.t, newHandler(c.t, nil)
	through, connections := c.proxyThatDisconnectsOnce(100_000)
	node, l := c.node("-f", through)
	node.run("queue", "pause")
	var want []string
	for i := range n {
		require.Equal(t, 200, send(t, l.url, numberedEvent(i)))
		want = append(want, numberedEvent(i).Body)
	}
	node.run("queue", "resume")
	c.node("--from", c.url, "-f", h.URL)
	var got []string
	for _, r := range h.await(n) {
		got = append(got, r.body())
	}
	assert.Equal(t, want, got)
	assert.Greater(t, connections.Load(), int32(1), "the node reconnected")
}

func (c cluster) restartsLoseNothing() {
	const n = 3000
	t, h := c.t, newHandler(c.t, nil)
	capturer, node := c.node("-f", c.url)
	readerUser, reader := c.node("--from", c.url, "-f", h.URL)
	var acknowledged sync.Map
	burst := func(from int, midway func()) {
		url := node.url
		inParallel(n/3, func(i int) {
			if i == n/6 {
				midway()
			}
			if status, _ := trySend(url, numberedEvent(from+i)); status == 200 {
				acknowledged.Store(numberedEvent(from+i).Body, true)
			}
		})
	}
	burst(0, c.Kill)
	burst(n/3, node.kill)
	node = capturer.listen("-f", c.url, "--secret", brokerSecret)
	require.NoError(t, c.Up())
	require.Eventually(t, func() bool { return h.count() >= n/3 }, 2*waitTimeout, pollInterval)
	burst(2*n/3, reader.kill)
	readerUser.listen("--from", c.url, "-f", h.URL, "--secret", brokerSecret)
	require.Eventually(t, func() bool {
		got := countBodies(h.received())
		for body := range acknowledged.Range {
			if got[body.(string)] == 0 {
				return false
			}
		}
		return len(got) >= 2*n/3
	}, 2*waitTimeout, 10*pollInterval)
}

package e2e

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// memoryCap limits a process to the memory that the manual says is enough. A process that needs more crashes.
const memoryCap = "ulimit -d 1048576"

func (u *user) listenCapped(args ...string) *listener {
	return u.start(u.commandAfterScript([]string{"sh"}, memoryCap, append(listenArgs("--json"), args...)...))
}

// runCapped runs a command under memoryCap and returns its output. The exit status must be 0 or 1.
func (u *user) runCapped(args ...string) string {
	cmd := u.commandAfterScript([]string{"sh"}, memoryCap, args...)
	out, _ := cmd.CombinedOutput()
	require.Contains(u.t, []int{0, 1}, cmd.ProcessState.ExitCode(), "%v: %.2000s", args, out)
	return string(out)
}

// This test is not parallel: its 64 senders need the processors to finish within the listener's deadlines.
func TestManyLargeBodiesAtOnce(t *testing.T) {
	u, body := newUser(t), make([]byte, 30<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(body)
	l := u.listenCapped("--dedup-key", "off")
	var stored, rejected atomic.Int64
	var senders sync.WaitGroup
	for i := range 64 {
		senders.Go(func() {
			var reader io.Reader = bytes.NewReader(body)
			if i%4 == 0 {
				reader = io.MultiReader(reader) // chunked, so there is no Content-Length
			}
			resp, err := http.Post(l.url, "application/octet-stream", reader)
			if !assert.NoError(t, err, "every sender gets a reply") {
				return
			}
			defer resp.Body.Close()
			if resp.StatusCode == 200 {
				stored.Add(1)
			} else if assert.Equal(t, 503, resp.StatusCode) {
				assert.NotEmpty(t, resp.Header.Get("Retry-After"))
				rejected.Add(1)
			}
		})
	}
	assert.Equal(t, 200, send(t, l.url, post("/", "a small one gets through")))
	senders.Wait()
	status := u.status()
	require.True(t, status.Listening, "%.2000s", &l.stderr)
	assert.Positive(t, stored.Load())
	assert.EqualValues(t, stored.Load()+1, status.Counts["captured"])
	assert.EqualValues(t, rejected.Load(), status.Rejected)
	assert.Equal(t, 200, send(t, l.url, post("/", string(body))), "the memory budget was released")
	assert.True(t, u.run("show", "last", "--body") == string(body))
	t.Logf("%d stored, %d rejected with 503", stored.Load(), rejected.Load())
}

func TestSlowSendersTimeOutAndDoNotBlockOthers(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	l := u.listenCapped()
	stall := func(start string) net.Conn {
		conn, err := net.Dial("tcp", strings.TrimPrefix(l.url, "http://"))
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		require.NoError(t, conn.SetDeadline(time.Now().Add(2*waitTimeout)))
		_, err = io.WriteString(conn, "POST / HTTP/1.1\r\nHost: x\r\n"+start)
		require.NoError(t, err)
		return conn
	}
	const large = "Content-Length: 33000000\r\n\r\n"
	var inHeaders, inBody []net.Conn
	for range 200 {
		inHeaders = append(inHeaders, stall("X-Slow: "))
		stall(large + "x")
	}
	assert.Equal(t, 200, send(t, l.url, post("/", strings.Repeat("x", 20<<20))), "a length alone reserves nothing")
	for range 8 { // these take the whole memory budget
		inBody = append(inBody, stall(large+strings.Repeat("x", 100_000)))
	}
	assert.Equal(t, 200, send(t, l.url, post("/", "small")))

	for _, conn := range inHeaders {
		_, err := io.ReadAll(conn)
		require.NoError(t, err, "it is closed")
	}
	for _, conn := range inBody {
		reply, _ := io.ReadAll(conn)
		require.Contains(t, string(reply), "HTTP/1.1 408")
	}
	assert.Equal(t, 200, send(t, l.url, post("/", strings.Repeat("y", 20<<20))))
	assert.Contains(t, u.list("--filter", "state:refused")[0].Reason, "too slowly")
}

func TestGzipBombsAndDeeplyNestedJSON(t *testing.T) {
	t.Parallel()
	var member bytes.Buffer
	zeros := gzip.NewWriter(&member)
	_, _ = zeros.Write(make([]byte, 16<<20))
	require.NoError(t, zeros.Close())
	for name, c := range map[string]struct{ body, encoding, reason string }{
		"16 GiB of gzip": {strings.Repeat(member.String(), 1024), "gzip", "64 MiB"},
		"deep arrays":    {strings.Repeat("[", 4<<20) + strings.Repeat("]", 4<<20), "identity", "1,000"},
		"deep objects":   {`{"id":"evt_1",` + strings.Repeat(`"a":{`, 2<<20) + strings.Repeat("}", 2<<20+1), "identity", "1,000"},
		"unclosed":       {strings.Repeat("[", 30<<20), "identity", "1,000"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u, h := newUser(t), newHandler(t, nil)
			l := u.listenCapped("--secret", "whsec_1", "-f", h.URL, "--dedup-key", "body.a.a")
			for secret, want := range map[string]int{"whsec_1": 200, "whsec_2": 401} {
				body := c.body
				if want == 401 {
					body += " " // so that the two events have a difference to show
				}
				r := stripeEvent(secret, body, time.Now())
				r.Headers = append(r.Headers, []string{"Content-Encoding", c.encoding})
				require.Equal(t, want, send(t, l.url, r))
			}
			assert.True(t, h.await(1)[0].Body == c.body, "the body is delivered unchanged")
			assert.Contains(t, u.runCapped("show", "1")[:4000], c.reason)
			assert.Contains(t, u.runCapped("verify", "1", "2"), "invalid")
			assert.Contains(t, u.runCapped("diff", "1", "2"), "body")
			assert.Empty(t, u.runCapped("list", "--json", "--filter", "body.a.a.b:1"))
			assert.Empty(t, u.runCapped("list", "--json", "--filter", "absent"))
			u.runCapped("export", "--format", "har", "-o", "out.har")
			term, cmd := u.onScreen(120, 30, "browse")
			term.See(c.reason)
			term.Type("*", "d")
			term.See("Diff")
			term.Type("q")
			quit(t, term, cmd)
			assert.True(t, u.status().Listening)
		})
	}
}

func TestAFloodOfBadSignaturesEvictsNoValidEvent(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	l := u.listenCapped("--secret", "whsec_1")
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}}
	defer client.CloseIdleConnections()
	inParallel(12_000, func(i int) {
		secret, want := "guess", 401
		if i%1000 == 0 {
			secret, want = "whsec_1", 200
		}
		r := stripeEvent(secret, fmt.Sprintf(`{"id":"evt_%d"}`, i), time.Now())
		req, _ := http.NewRequestWithContext(context.Background(), r.Method, l.url, strings.NewReader(r.Body))
		req.Header["Stripe-Signature"] = r.header("Stripe-Signature")
		if resp, err := client.Do(req); assert.NoError(t, err) {
			_, _ = io.Copy(io.Discard, resp.Body)
			assert.Equal(t, want, resp.StatusCode)
			assert.NoError(t, resp.Body.Close())
		}
	})
	counts := u.status().Counts
	assert.Equal(t, []int{12, 10_000}, []int{counts["captured"], counts["refused"]})
}

func TestHandlersThatNeverFinish(t *testing.T) {
	t.Parallel()
	testDone := make(chan struct{})
	h := newHandler(t, func(w http.ResponseWriter, r request) {
		switch r.Body {
		case "hang":
			<-testDone
		case "flood":
			for {
				if _, err := w.Write(make([]byte, 1<<20)); err != nil {
					return
				}
			}
		case "trickle":
			for http.NewResponseController(w).Flush() == nil {
				time.Sleep(pollInterval)
				_, _ = io.WriteString(w, ".")
			}
		}
	})
	defer close(testDone)
	for target, bodies := range map[string][]string{
		h.URL: {"hang", "flood", "trickle", "fine"},
		`exec:case $(cat) in hang) sleep 600;; flood) yes;; esac`: {"hang", "flood", "fine"},
	} {
		u := newUser(t)
		l := u.listenCapped("-f", target, "--timeout", "2s", "--max-attempts", "1")
		for _, body := range bodies {
			require.Equal(t, 200, send(t, l.url, post("/", body)))
		}
		u.await(0, "queued")
		events := u.list()
		assert.Equal(t, "failed", events[0].State)
		assert.Contains(t, events[0].Reason, "timeout")
		assert.Equal(t, "delivered", events[len(events)-1].State)
		flooded := parseLines[struct {
			Deliveries []struct {
				Body      string
				Truncated bool
			}
		}](t, u.run("show", "2", "--json"))[0].Deliveries[0]
		assert.True(t, flooded.Truncated)
		assert.Equal(t, 256<<10, len(flooded.Body))
	}
}

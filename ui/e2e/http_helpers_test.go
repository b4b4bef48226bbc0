package e2e

import (
	"bufio"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// request is what a provider sends or a handler gets. An archive line decodes into it.
type request struct {
	Name    string
	Method  string
	URL     string
	Headers [][]string
	Body    string
	Binary  []byte `json:"body_base64"`
}

func (r request) body() string { return r.Body + string(r.Binary) }

// target is the raw path and query.
func (r request) target() string { return strings.TrimPrefix(r.URL, "http://hooks.example.com") }

func (r request) header(name string) []string {
	var values []string
	for _, h := range r.Headers {
		if strings.EqualFold(h[0], name) {
			values = append(values, h[1])
		}
	}
	return values
}

func readRequests(t *testing.T, path string) []request {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return parseLines[request](t, string(text))
}

func post(path, body string, headers ...string) request {
	r := request{Method: "POST", URL: path, Body: body}
	for pair := range slices.Chunk(headers, 2) {
		r.Headers = append(r.Headers, pair)
	}
	return r
}

// trySend writes the request's bytes itself, since net/http would normalize them.
func trySend(address string, r request) (int, error) {
	conn, err := net.Dial("tcp", strings.TrimPrefix(address, "http://"))
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	head := fmt.Sprintf("%s %s HTTP/1.1\r\nHost: hooks.example.com\r\nContent-Length: %d\r\n", r.Method, r.target(), len(r.body()))
	for _, h := range r.Headers {
		head += h[0] + ": " + h[1] + "\r\n"
	}
	if _, err := io.WriteString(conn, head+"\r\n"+r.body()); err != nil {
		return 0, err
	}
	resp, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return 0, err
	}
	return resp.StatusCode, resp.Body.Close()
}

func send(t *testing.T, address string, r request) int {
	t.Helper()
	status, err := trySend(address, r)
	require.NoError(t, err)
	return status
}

func get(t *testing.T, url string) (int, string) {
	resp, err := http.Get(url)
	require.NoError(t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	return resp.StatusCode, string(body)
}

func hexHMAC(secret, text string) string {
	h := hmac.New(sha256.New, []byte(secret))
	h.Write([]byte(text))
	return hex.EncodeToString(h.Sum(nil))
}

func stripeEvent(secret, body string, at time.Time) request {
	stamp := fmt.Sprint(at.Unix())
	signature := "t=" + stamp + ",v1=" + hexHMAC(secret, stamp+"."+body)
	return post("/stripe", body, "Content-Type", "application/json", "Stripe-Signature", signature)
}

// stripeTime verifies a Stripe signature as a handler would, and returns its time.
func stripeTime(t *testing.T, secret string, r request) time.Time {
	t.Helper()
	var stamp int64
	var signature string
	_, err := fmt.Sscanf(r.header("Stripe-Signature")[0], "t=%d,v1=%s", &stamp, &signature)
	require.NoError(t, err)
	require.Equal(t, hexHMAC(secret, fmt.Sprint(stamp, ".", r.body())), signature)
	return time.Unix(stamp, 0)
}

// handler plays the user's code, and records the requests that it receives.
type handler struct {
	*httptest.Server
	t   *testing.T
	mu  sync.Mutex
	got []request
}

// freeAddress returns an address where nothing listens yet.
func freeAddress(t *testing.T) string {
	l, err := net.Listen("tcp", "127.0.0.2:0") // not where other tests pick their ports
	if err != nil {
		l, err = net.Listen("tcp", "127.0.0.1:0")
	}
	require.NoError(t, err)
	require.NoError(t, l.Close())
	return l.Addr().String()
}

func newHandler(t *testing.T, respond func(http.ResponseWriter, request)) *handler {
	return newHandlerAt(t, "127.0.0.1:0", respond)
}

func newHandlerAt(t *testing.T, address string, respond func(http.ResponseWriter, request)) *handler {
	h := &handler{t: t}
	var l net.Listener
	// A child that another test is starting can hold a closed port for a moment.
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		var err error
		l, err = net.Listen("tcp", address)
		require.NoError(c, err)
	}, waitTimeout, pollInterval)
	h.Server = &httptest.Server{Listener: l, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the sender was killed
		}
		got := request{Method: r.Method, URL: r.RequestURI, Body: string(body)}
		for name, values := range r.Header {
			for _, value := range values {
				got.Headers = append(got.Headers, []string{name, value})
			}
		}
		h.mu.Lock()
		h.got = append(h.got, got)
		h.mu.Unlock()
		if respond != nil {
			respond(w, got)
		}
	})}}
	h.Start()
	t.Cleanup(h.Close)
	return h
}

func (h *handler) received() []request {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.got)
}

func (h *handler) count() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.got)
}

// await returns the requests once there are n.
func (h *handler) await(n int) []request {
	h.t.Helper()
	require.Eventually(h.t, func() bool { return h.count() >= n }, waitTimeout, pollInterval, "%d requests at the handler", n)
	got := h.received()
	require.Len(h.t, got, n)
	return got
}

// requireUnchanged compares what was sent with what a handler got.
func requireUnchanged(t *testing.T, sent, got request) {
	t.Helper()
	require.Equal(t, sent.Method, got.Method, sent.Name)
	require.Equal(t, sent.target(), got.URL, sent.Name)
	require.Equal(t, sent.body(), got.body(), sent.Name)
	for _, h := range sent.Headers {
		require.Equal(t, sent.header(h[0]), got.header(h[0]), "%s: %s", sent.Name, h[0])
	}
	for _, h := range got.Headers {
		addedByDelivery := strings.HasPrefix(h[0], "Hookloupe-") || strings.HasPrefix(h[0], "X-Forwarded-") || h[0] == "Content-Length"
		if !addedByDelivery {
			require.NotEmpty(t, sent.header(h[0]), "%s: %s was added", sent.Name, h[0])
		}
	}
}

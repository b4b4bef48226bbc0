package tunnel

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hookloupe/capture/tunnel/ngroktest"
)

const (
	testToken = "2madeUpToken_forTheStandIn"
	// waitTimeout bounds every wait. A passing test never reaches it.
	waitTimeout = 20 * time.Second
)

// running is a tunnel whose listener replies with "ORIGIN METHOD URI BODY".
type running struct {
	t       *testing.T
	standIn *ngroktest.Server
	states  chan State
	served  chan error // what the HTTP server ended with
	cancel  context.CancelFunc
	done    chan struct{}
	err     error // of Run, once done is closed
}

func start(t *testing.T, standIn *ngroktest.Server, config Ngrok) *running {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	r := &running{
		t: t, standIn: standIn, cancel: cancel,
		states: make(chan State, 1000), served: make(chan error, 1), done: make(chan struct{}),
	}
	config.Options = standIn.Options()
	go func() {
		defer close(r.done)
		r.err = config.Run(ctx, Hooks{Serve: r.serve, Report: func(s State) { r.states <- s }})
	}()
	t.Cleanup(func() { _ = r.stop() })
	return r
}

// startOnline returns a tunnel to a new stand-in, once it is online.
func startOnline(t *testing.T) *running {
	t.Helper()
	r := start(t, ngroktest.Start(t, testToken), Ngrok{Token: testToken})
	r.next(Connecting)
	require.Equal(t, ngroktest.DefaultURL, r.next(Online).URL)
	return r
}

func (r *running) serve(l net.Listener, origin func() string) {
	go func() {
		r.served <- http.Serve(l, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			body, _ := io.ReadAll(req.Body)
			_, _ = fmt.Fprintf(w, "%s %s %s %s", origin(), req.Method, req.RequestURI, body)
		}))
	}()
}

func receive[T comparable](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(waitTimeout):
		require.FailNow(t, "the tunnel did nothing")
		return *new(T)
	}
}

// next requires that the next state has the phase.
func (r *running) next(phase Phase) State {
	r.t.Helper()
	state := receive(r.t, r.states)
	require.Equal(r.t, phase, state.Phase, state.Reason)
	return state
}

// after returns the next state that is not Down. Those before it must keep the
// Since and URL of first.
func (r *running) after(first State) State {
	r.t.Helper()
	for {
		state := receive(r.t, r.states)
		if state.Phase != Down {
			return state
		}
		require.Equal(r.t, first.Since, state.Since)
		require.Equal(r.t, first.URL, state.URL)
	}
}

// recovers requires that the outage ends, and that url then reaches the listener.
func (r *running) recovers(down State, url string) {
	r.t.Helper()
	state := r.after(down)
	require.Equal(r.t, State{Phase: Online, URL: url, Since: state.Since}, state)
	require.False(r.t, state.Since.Before(down.Since))
	require.Equal(r.t, url+" POST /again x", r.post("/again", "x"))
}

// failed requires that Run ends with the reason of state, and returns that.
func (r *running) failed(state State) string {
	r.t.Helper()
	require.Equal(r.t, Failed, state.Phase)
	receive(r.t, r.done)
	require.EqualError(r.t, r.err, state.Reason)
	require.NotContains(r.t, state.Reason, testToken)
	require.NotContains(r.t, state.Reason, "\n")
	require.Empty(r.t, r.states)
	return state.Reason
}

func (r *running) stop() error {
	r.t.Helper()
	r.cancel()
	receive(r.t, r.done)
	return r.err
}

func (r *running) send(uri, body string) (*http.Response, error) {
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: waitTimeout}
	return client.Post("http://"+r.standIn.Addr()+uri, "text/plain", strings.NewReader(body))
}

func (r *running) post(uri, body string) string {
	r.t.Helper()
	response, err := r.send(uri, body)
	require.NoError(r.t, err)
	defer func() { require.NoError(r.t, response.Body.Close()) }()
	text, err := io.ReadAll(response.Body)
	require.NoError(r.t, err)
	return string(text)
}

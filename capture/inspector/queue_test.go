package inspector_test

import (
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/capture/inspector"
	"hookloupe/replay"
	"hookloupe/storage/event"
)

func TestDownTargetBlocksNoOtherAndDrainsInOrder(t *testing.T) {
	t.Parallel()
	addr, up := downAddress(t), newApp(t, nil)
	r := start(t, endpoint(addr, up.URL))
	for i := range 20 {
		r.post("/", strconv.Itoa(i))
	}
	for i := range 20 {
		assert.Equal(t, strconv.Itoa(i), up.next().body)
	}
	require.Eventually(t, func() bool { return r.status().Targets[0].Health == replay.Down }, waitTimeout, tick)
	assert.EqualValues(t, 20, r.status().Targets[0].Queued)
	assert.Zero(t, r.event(1).Legs[0].Attempts)

	back := idleApp(t, nil)
	require.NoError(t, back.Listener.Close())
	var err error
	back.Listener, err = net.Listen("tcp", addr)
	require.NoError(t, err)
	back.Start()
	for i := range 20 {
		got := back.next()
		assert.Equal(t, strconv.Itoa(i), got.body)
		assert.Equal(t, "1", got.Header.Get("Hookloupe-Attempt"))
	}
	r.await(20, event.Delivered)
}

func TestWhatIsRetried(t *testing.T) {
	t.Parallel()
	for response, attempts := range map[string]int{
		"500": 3, "503": 3, "408": 3, "429": 3, "reset": 3, "timeout": 3,
		"302": 1, "307": 1, "400": 1, "404": 1,
	} {
		t.Run(response, func(t *testing.T) {
			t.Parallel()
			ep := endpoint(newApp(t, func(w http.ResponseWriter, c call) {
				switch {
				case c.URL.Path == "/moved":
					t.Error("a redirect was followed")
				case response == "reset":
					panic(http.ErrAbortHandler)
				case response == "timeout":
					<-c.Context().Done()
				default:
					status, _ := strconv.Atoi(response)
					w.Header().Set("Location", "/moved")
					w.WriteHeader(status)
				}
			}).URL)
			if response == "timeout" {
				ep.Options.Timeout = 200 * time.Millisecond
			}
			r := start(t, ep)
			r.post("/", "a")
			e := r.await(1, event.Failed)
			assert.Len(t, e.Deliveries, attempts)
			assert.Contains(t, e.Reason, strings.Replace(response, "reset", "connection closed", 1))
		})
	}
}

func TestRetryAfterIsObeyedWhileLaterEventsAreDelivered(t *testing.T) {
	t.Parallel()
	ep := endpoint(newApp(t, func(w http.ResponseWriter, c call) {
		if c.body == "later" {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusTooManyRequests)
		}
	}).URL)
	r := start(t, ep)
	r.post("/", "later")
	r.post("/", "b")
	r.await(2, event.Delivered)
	r = r.restart(ep)
	r.post("/", "c")
	r.await(3, event.Delivered)
	e := r.event(1)
	assert.Equal(t, event.Queued, e.State)
	require.Len(t, e.Deliveries, 1)
	assert.True(t, e.NextRetry().After(e.ReceivedAt.Add(59*time.Minute)))
}

func TestFailedEventCanBeRetried(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	r := start(t, endpoint(newApp(t, func(w http.ResponseWriter, _ call) {
		if calls.Add(1) <= 4 {
			w.WriteHeader(http.StatusBadGateway)
		}
	}).URL))
	r.post("/", "a")
	r.await(1, event.Failed)
	assert.Equal(t, 1, r.do(inspector.Retry, 1))
	assert.Len(t, r.await(1, event.Delivered).Deliveries, 5)
	assert.Zero(t, r.do(inspector.Retry, 1))
}

func TestBacklogWaitsForItsOwnTarget(t *testing.T) {
	t.Parallel()
	mine, other := newApp(t, nil), newApp(t, nil)
	r := start(t, endpoint(mine.URL))
	r.do(inspector.Pause)
	r.post("/", "mine")
	r = r.restart(endpoint(other.URL))
	r.do(inspector.Resume)
	r.post("/", "other")
	assert.Equal(t, "other", other.next().body)
	status := r.status()
	untried := replay.TargetState{Name: mine.URL, Health: replay.Untried}
	assert.Contains(t, status.Targets, inspector.Target{TargetState: untried, Queued: 1})
	assert.Contains(t, strings.Join(status.Warnings, "\n"), "1 queued for "+mine.URL)
	r.restart(endpoint(mine.URL)).await(1, event.Delivered)
	assert.Empty(t, other.calls)
}

func TestPauseStepResume(t *testing.T) {
	t.Parallel()
	a := newApp(t, nil)
	r := start(t, endpoint(a.URL))
	r.do(inspector.Pause)
	for i := range 3 {
		r.post("/", strconv.Itoa(i))
	}
	r.do(inspector.Step)
	r.await(1, event.Delivered)
	r = r.restart(endpoint(a.URL))
	assert.True(t, r.status().Paused)
	assert.Len(t, a.calls, 1)
	r.do(inspector.Resume)
	r.await(3, event.Delivered)
	assert.Len(t, a.calls, 3)
}

func TestStopFinishesWhatIsInFlightAndAbortLeavesItQueued(t *testing.T) {
	t.Parallel()
	for _, want := range []event.State{event.Delivered, event.Queued} {
		release := make(chan struct{})
		a := newApp(t, func(_ http.ResponseWriter, c call) {
			select {
			case <-release:
			case <-c.Context().Done():
			}
		})
		r := start(t, endpoint(a.URL))
		r.post("/", "in flight")
		r.post("/", "behind it")
		a.next()
		r.stop()
		if want == event.Queued {
			r.abort()
		} else {
			close(release)
		}
		r = r.restart(endpoint())
		assert.Equal(t, want, r.event(1).State)
		assert.Equal(t, want == event.Queued, r.event(1).Attempts == 0)
		assert.Equal(t, event.Queued, r.event(2).State)
	}
}

func TestRelayGivesADuplicateTheOriginalsResponse(t *testing.T) {
	t.Parallel()
	a := newApp(t, func(w http.ResponseWriter, _ call) {
		w.Header().Set("X-Mine", "1")
		w.WriteHeader(http.StatusCreated)
		fmt.Fprint(w, "made")
	})
	ep := endpoint(a.URL)
	ep.Relay = true
	r := start(t, ep)
	for range 2 {
		got := r.post("/", "a", "Idempotency-Key: k")
		assert.Equal(t, 201, got.status)
		assert.Equal(t, "made", got.body)
		assert.Equal(t, "1", got.header.Get("X-Mine"))
	}
	assert.Len(t, a.calls, 1)
}

func TestRelayFindsTheResponseAfterARepeatWentToANewTarget(t *testing.T) {
	t.Parallel()
	a := newApp(t, func(w http.ResponseWriter, _ call) { fmt.Fprint(w, "made") })
	one, both := endpoint(a.URL), endpoint(a.URL, newApp(t, nil).URL)
	one.Relay, both.Relay = true, true
	r := start(t, one)
	r.post("/", "a", "Idempotency-Key: k")
	r = r.restart(both)
	r.post("/", "a", "Idempotency-Key: k")
	r.await(2, event.Delivered)
	assert.Equal(t, "made", r.post("/", "a", "Idempotency-Key: k").body)
	assert.Len(t, a.calls, 1)
}

func TestRelayDeliversEqualBodiesEachTime(t *testing.T) {
	t.Parallel()
	a := newApp(t, func(w http.ResponseWriter, c call) { fmt.Fprint(w, c.Header.Get("Hookloupe-Id")) })
	ep := endpoint(a.URL)
	ep.Relay = true
	r := start(t, ep)
	assert.Equal(t, "1", r.post("/", "a").body)
	assert.Equal(t, "2", r.post("/", "a").body)
}

func TestRelayWithoutAResponseGives503(t *testing.T) {
	t.Parallel()
	for _, target := range []string{downAddress(t), newApp(t, func(http.ResponseWriter, call) { panic(http.ErrAbortHandler) }).URL} {
		ep := endpoint(target)
		ep.Relay, ep.Options.RetryBase = true, time.Hour
		r := start(t, ep)
		got := r.post("/", "a")
		assert.Equal(t, 503, got.status)
		assert.NotEmpty(t, got.header.Get("Retry-After"))
		assert.Equal(t, event.Queued, r.event(1).State)
	}
}

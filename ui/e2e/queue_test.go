package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func order(n int) request {
	return post("/in", fmt.Sprintf(`{"order":%d}`, n), "Idempotency-Key", fmt.Sprint(n))
}

// strand leaves n events in the queue of a mistyped target, and returns that target.
func (u *user) strand(n int) string {
	mistyped := freeAddress(u.t) + "/hooks"
	l := u.listen("-f", mistyped)
	for i := range n {
		require.Equal(u.t, 200, send(u.t, l.url, order(i)))
	}
	l.kill()
	return mistyped
}

func TestMovedBacklogIsDeliveredOnceAndInOrder(t *testing.T) {
	t.Parallel()
	for _, listening := range []bool{true, false} {
		u, h := newUser(t), newHandler(t, nil)
		mistyped := u.strand(3)
		host, _, _ := strings.Cut(mistyped, "/")
		if listening {
			u.listen("-f", h.URL+"/hooks")
			u.awaitStatusText("queue move")
			// Both are written without their path, as people remember them.
			assert.Equal(t, "moved 3 events to "+strings.TrimPrefix(h.URL, "http://")+"/hooks\n", u.run("queue", "move", host, h.URL))
		} else {
			assert.Contains(t, u.run("queue", "move", mistyped, h.URL+"/hooks"), "not a target now")
			u.listen("-f", h.URL+"/hooks")
		}
		u.await(3, "delivered")
		for i, got := range h.await(3) {
			assert.Equal(t, order(i).Body, got.Body)
			assert.Equal(t, "/hooks", got.URL)
		}
		assert.NotContains(t, u.run("status"), mistyped)
	}
}

func TestMoveNamesTheQueuesThatExist(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	mistyped := u.strand(1)
	for want, args := range map[string][]string{
		"nothing is queued for 9; events wait for http://" + mistyped: {"9", "3000"},
		"already wait for": {mistyped, mistyped},
		"ftp":              {mistyped, "ftp://host"},
	} {
		_, stderr, status := u.try(append([]string{"queue", "move"}, args...)...)
		assert.Equal(t, 2, status)
		assert.Contains(t, stderr, want)
	}
	assert.Equal(t, 1, u.status().Counts["queued"])
}

func TestEventsThatFailedAtTheWrongServiceMoveToo(t *testing.T) {
	t.Parallel()
	u, right := newUser(t), newHandler(t, nil)
	wrong := newHandler(t, func(w http.ResponseWriter, _ request) { w.WriteHeader(http.StatusNotFound) })
	l := u.listen("-f", wrong.URL)
	send(t, l.url, order(1))
	u.await(1, "failed")
	l.kill()
	u.listen("-f", right.URL)
	assert.Contains(t, u.run("queue", "move", wrong.URL, right.URL), "1 had failed, and 'hookloupe queue retry' sends those")
	u.run("queue", "retry")
	u.await(1, "delivered")
	assert.Equal(t, 1, right.count())
	assert.Equal(t, 1, wrong.count())
}

func TestDropAsksFirstAndKeepsTheEvents(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	mistyped := u.strand(2)
	_, stderr, status := u.try("queue", "drop", mistyped)
	assert.Equal(t, 2, status)
	assert.Contains(t, stderr, "Take 2 events off the queue for "+mistyped)
	assert.Equal(t, 2, u.status().Counts["queued"])

	assert.JSONEq(t, `{"kind":"done","action":"drop","events":2}`, u.run("queue", "drop", mistyped, "--yes", "--json"))
	for _, e := range u.list() {
		assert.Equal(t, "captured", e.State)
		assert.Contains(t, e.Reason, "dropped from the queue")
	}
	u.run("replay", "1..2", "-f", h.URL)
	h.await(2)
}

func TestTheScreenOffersToMoveAStrandedBacklog(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	mistyped := u.strand(2)
	term, cmd := u.onScreen(120, 24, listenArgs("-f", h.URL)...)
	term.See("2 queued for " + mistyped + ", which is gone; M moves them to " + strings.TrimPrefix(h.URL, "http://"))
	term.Type("M")
	term.See("move to")
	term.Type("\r")
	term.See("moved 2 events")
	h.await(2)
	quit(t, term, cmd)
}

func TestAResendReachesATargetThatNeverHadTheOriginal(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	mistyped := u.strand(1)
	l := u.listen("-f", h.URL)
	send(t, l.url, order(0))
	u.await(1, "delivered")
	send(t, l.url, order(0))
	assert.Equal(t, "duplicate", u.list("last")[0].State)

	// The stranded original must not reach the handler a second time.
	u.run("queue", "move", mistyped, h.URL)
	assert.Contains(t, u.list("1")[0].Reason, "already has this event from #2")
	assert.Zero(t, u.status().Counts["queued"])
	assert.Equal(t, 1, h.count())
}

// failingOnce responds with 500 and a long Retry-After to its first request.
func failingOnce(t *testing.T) *handler {
	var failed atomic.Bool
	return newHandler(t, func(w http.ResponseWriter, _ request) {
		if !failed.Swap(true) {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
}

func TestReplayAndRetryEndTheBackoff(t *testing.T) {
	t.Parallel()
	for _, command := range [][]string{{"replay", "1"}, {"queue", "retry"}} {
		u, h := newUser(t), failingOnce(t)
		l := u.listen("-f", h.URL)
		send(t, l.url, order(1))
		l.stdout.await(t, "retry_at")
		u.run(command...)
		u.await(1, "delivered")
		u.run("queue", "retry")
		send(t, l.url, order(2)) // the queue is in order, so a second copy of the first would come before it
		u.await(2, "delivered")
		assert.Equal(t, 3, h.count(), command)
	}
}

func TestADeliveryInFlightShowsItsTime(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	u, h := newUser(t), newHandler(t, func(http.ResponseWriter, request) { <-release })
	term, cmd := u.onScreen(140, 24, listenArgs("-f", h.URL)...)
	term.See("Waiting")
	before := time.Now()
	send(t, u.status().LocalURL, order(1))
	h.await(1)
	type line struct {
		SendingSince time.Time `json:"sending_since"`
	}
	assert.WithinRange(t, parseLines[line](t, u.run("list", "--json"))[0].SendingSince, before, time.Now())
	assert.Regexp(t, `sending, \d+ s`, u.run("list"))
	assert.Regexp(t, `State +sending, \d+ s`, u.run("show", "1"))
	term.See("sending, ")
	term.Type("[")
	term.See("│ sending, ")
	assert.NotContains(t, term.Raw(), "Not sent anywhere yet")
	close(release)
	u.await(1, "delivered")
	assert.NotContains(t, u.run("list", "--json"), "sending_since")
	quit(t, term, cmd)
}

func TestASuccessCountsAlthoughItsBodyNeverEnds(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	h := newHandler(t, func(w http.ResponseWriter, _ request) {
		for range time.Tick(pollInterval) {
			if _, err := fmt.Fprintln(w, "data: tick"); err != nil || http.NewResponseController(w).Flush() != nil {
				return
			}
		}
	})
	l := u.listen("-f", h.URL, "--timeout", "1h")
	send(t, l.url, order(1))
	u.await(1, "delivered")
	assert.Equal(t, 1, h.count())
}

func TestACommandThatCannotStartUsesNoAttempt(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	l := u.listen("-f", "exec:./handle.sh", "--max-attempts", "1")
	send(t, l.url, order(1))
	u.awaitStatusText("cannot start the command")
	assert.Contains(t, u.run("status"), "down")
	assert.Equal(t, "queued", u.list()[0].State)
	assert.Zero(t, u.list()[0].Attempts)

	u.write("handle.new", "#!/bin/sh\ncat > got.json\n")
	require.NoError(t, os.Rename(filepath.Join(u.dir, "handle.new"), filepath.Join(u.dir, "handle.sh")))
	u.await(1, "delivered")
	assert.Equal(t, order(1).Body, u.read("got.json"))
}

func TestListenersThatForwardToEachOtherStop(t *testing.T) {
	t.Parallel()
	a, b, addressOfB := newUser(t), newUser(t), freeAddress(t)
	first := a.listen("-f", addressOfB, "--dedup-key", "off")
	second := b.listen("--addr", addressOfB, "-f", first.url, "--dedup-key", "off")
	send(t, first.url, order(1))
	second.stderr.await(t, "form a loop")
	assert.Len(t, a.list(), 3)
	assert.Len(t, b.list(), 3)
	assert.Equal(t, "captured", b.list("last")[0].State)
}

func TestAnyLocalhostNameIsLoopback(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	address, err := url.Parse(h.URL)
	require.NoError(t, err)
	l := u.listen("-f", "Shop.LocalHost:"+address.Port())
	send(t, l.url, order(1))
	h.await(1)
}

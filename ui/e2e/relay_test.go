package e2e

import (
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRelayCallersDoNotWaitForEachOther(t *testing.T) {
	t.Parallel()
	h, release := newHoldingHandler(t, "127.0.0.1:0")
	l := newUser(t).listen("-f", h.URL, "--relay")
	first := callLater(t, l, post("/", "hold"))
	h.await(1)
	second := callLater(t, l, post("/", "hold too"))
	h.await(2)
	assert.Equal(t, "response to 3", call(t, l, post("/", "quick")).body)
	release()
	assert.Equal(t, "response to 1", first().body)
	assert.Equal(t, "response to 2", second().body)
}

func TestRelayCallerDoesNotWaitForTheBacklogOfAHandlerThatWasDown(t *testing.T) {
	t.Parallel()
	u, address := newUser(t), freeAddress(t)
	l := u.listen("-f", address, "--relay")
	assert.Equal(t, http.StatusServiceUnavailable, call(t, l, post("/", "hold")).status)
	h, release := newHoldingHandler(t, address)
	h.await(1)
	assert.Equal(t, "response to 2", call(t, l, post("/", "quick")).body)
	release()
	u.await(2, "delivered")
}

func TestRelayCallersTakeTurnsIfConcurrencyIsSet(t *testing.T) {
	t.Parallel()
	for name, set := range map[string]func(*user) []string{
		"flag":     func(*user) []string { return []string{"--concurrency", "1"} },
		"variable": func(u *user) []string { u.env = append(u.env, "HOOKLOUPE_CONCURRENCY=1"); return nil },
		"key": func(u *user) []string {
			u.write("hookloupe.toml", "concurrency = 1\n[[endpoint]]\npath = '/'\n")
			return nil
		},
		"endpoint": func(u *user) []string {
			u.write("hookloupe.toml", "[[endpoint]]\npath = '/'\nconcurrency = 1\n")
			return nil
		},
	} {
		u := newUser(t)
		h, release := newHoldingHandler(t, "127.0.0.1:0")
		l := u.listen(append(set(u), "-f", h.URL, "--relay")...)
		first := callLater(t, l, post("/", "hold"))
		h.await(1)
		second := callLater(t, l, post("/", "quick"))
		u.await(2, "queued")
		assert.Zero(t, u.eventLine(2).Attempts, name)
		assert.Equal(t, 1, h.count(), name)
		release()
		assert.Equal(t, "response to 1", first().body, name)
		assert.Equal(t, "response to 2", second().body, name)
	}
}

func TestRelayTakesAnEqualIDButNotAnEqualBodyForADuplicate(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, respondWithID)
	l := u.listen("-f", h.URL, "--relay")
	assert.Equal(t, "response to 1", call(t, l, post("/", "{}")).body)
	assert.Equal(t, "response to 2", call(t, l, post("/", "{}")).body)
	for range 2 {
		assert.Equal(t, "response to 3", call(t, l, post("/", "{}", "Idempotency-Key", "k1")).body)
	}
	assert.Equal(t, 3, u.eventLine(4).DuplicateOf)
	h.await(3)
}

func TestRelayStillRetriesAnOrdinaryEvent(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	var failed atomic.Bool
	h := newHandler(t, func(w http.ResponseWriter, _ request) {
		if !failed.Swap(true) {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	l := u.listen("-f", h.URL, "--relay", "--retry-base", "300ms")
	assert.Equal(t, http.StatusInternalServerError, call(t, l, post("/", "{}")).status)
	u.await(1, "delivered")
	assert.Equal(t, []string{"1", "1"}, deliveredIDs(h.await(2)))
}

func TestARelayedResponseIsStoredAsTheReply(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	h, _ := newHoldingHandler(t, "127.0.0.1:0")
	l := u.listen("-f", h.URL, "--relay")
	assert.Equal(t, "response to 1", call(t, l, post("/", "quick")).body)
	type withReply struct {
		Reply struct {
			Status int
			Body   string
		}
	}
	assert.EventuallyWithT(t, func(c *assert.CollectT) {
		reply := parseLines[withReply](t, u.run("show", "1", "--json"))[0].Reply
		assert.Equal(c, http.StatusOK, reply.Status)
		assert.Equal(c, "response to 1", reply.Body)
	}, waitTimeout, pollInterval)
}

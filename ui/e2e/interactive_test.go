package e2e

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestInteractiveRequestGetsTheHandlersResponseEachTime(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--relay=false", "--relay"} {
		u := newUser(t)
		h := newHandler(t, func(w http.ResponseWriter, r request) {
			w.Header().Set("Content-Type", "text/markdown")
			w.WriteHeader(http.StatusCreated)
			respondWithID(w, r)
		})
		l := u.listen("-f", h.URL, "--secret", appSecret, "--dedup-key", "body.trigger_id", flag)
		command := slashCommand("staging")
		for id := 1; id <= 2; id++ {
			reply := call(t, l, command)
			assert.Equal(t, http.StatusCreated, reply.status)
			assert.Equal(t, fmt.Sprint("response to ", id), reply.body)
			assert.Equal(t, "text/markdown", reply.header.Get("Content-Type"))
		}
		requireUnchangedBody(t, command, h.await(2))
		u.await(2, "delivered")
		line := u.eventLine(2)
		assert.True(t, line.Interactive)
		assert.Equal(t, 3000, line.DeadlineMS)
		assert.Empty(t, line.Reason)
	}
}

func requireUnchangedBody(t *testing.T, sent request, got []request) {
	t.Helper()
	for _, r := range got {
		require.Equal(t, sent.Body, r.Body)
	}
}

func TestInteractiveResponseIsWholeEvenIfOnlyItsStartIsStored(t *testing.T) {
	t.Parallel()
	large := strings.Repeat("option ", 100_000)
	h := newHandler(t, func(w http.ResponseWriter, _ request) { fmt.Fprint(w, large) })
	l := newUser(t).listen("-f", h.URL, "--secret", appSecret)
	assert.Len(t, call(t, l, slashCommand("list")).body, len(large))
}

func TestInteractiveRequestsPassTheQueueAndEachOther(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	h, release := newHoldingHandler(t, "127.0.0.1:0")
	l := u.listen("-f", h.URL, "--secret", appSecret, "--concurrency", "1")
	call(t, l, slackMessage("hold"))
	call(t, l, slackMessage("waits"))
	h.await(1)
	slow := callLater(t, l, slashCommand("hold"))
	h.await(2)
	assert.NotZero(t, u.eventLine(3).SendingSince)

	assert.Equal(t, "response to 4", call(t, l, slashCommand("quick")).body)
	u.run("queue", "pause")
	assert.Equal(t, "response to 5", call(t, l, slashCommand("while paused")).body)
	u.run("queue", "resume")
	release()
	assert.Equal(t, "response to 3", slow().body)
	assert.Equal(t, []string{"1", "3", "4", "5", "2"}, deliveredIDs(h.await(5)))
}

func TestInteractiveRequestIsNeverRetriedButCanBeReplayed(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--relay=false", "--relay"} {
		u := newUser(t)
		var fixed atomic.Bool
		h := newHandler(t, func(w http.ResponseWriter, _ request) {
			if !fixed.Load() {
				http.Error(w, "no such branch", http.StatusInternalServerError)
			}
		})
		l := u.listen("-f", h.URL, "--secret", appSecret, "--retry-base", "1ms", flag)
		reply := call(t, l, slashCommand("staging"))
		assert.Equal(t, http.StatusInternalServerError, reply.status)
		assert.Equal(t, "no such branch\n", reply.body)
		u.await(1, "failed")
		assert.Contains(t, u.eventLine(1).Reason, "never retried, but 'hookloupe replay 1' sends it")

		fixed.Store(true)
		u.try("queue", "retry")
		call(t, l, slackMessage("later"))
		u.await(1, "delivered")
		assert.Equal(t, []string{"1", "2"}, deliveredIDs(h.await(2)))
		u.run("replay", "1")
		assert.Equal(t, "delivered", u.eventLine(1).State)
	}
}

func TestInteractiveRequestIsNotDeliveredOnceTheHandlerIsBack(t *testing.T) {
	t.Parallel()
	u, address := newUser(t), freeAddress(t)
	l := u.listen("-f", address, "--secret", appSecret)
	assert.Equal(t, http.StatusBadGateway, call(t, l, slashCommand("staging")).status)
	assert.Equal(t, http.StatusBadGateway, call(t, l, incomingCall(senderOrigin)).status)
	u.await(2, "failed")
	assert.Contains(t, u.eventLine(1).Reason, "connection refused")

	h := newHandlerAt(t, address, nil)
	call(t, l, slackMessage("before the restart"))
	u.await(1, "delivered")
	l.kill()
	call(t, u.listen("-f", address, "--secret", appSecret), slackMessage("after the restart"))
	assert.Equal(t, []string{"3", "4"}, deliveredIDs(h.await(2)))
}

func TestInteractiveRequestInFlightAtAKillIsStoredAndNotSentAgain(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	h, _ := newHoldingHandler(t, "127.0.0.1:0")
	l := u.listen("-f", h.URL, "--secret", appSecret)
	callLater(t, l, slashCommand("hold"))
	h.await(1)
	l.kill()

	call(t, u.listen("-f", h.URL, "--secret", appSecret), slackMessage("after the restart"))
	assert.Equal(t, []string{"1", "2"}, deliveredIDs(h.await(2)))
	line := u.eventLine(1)
	assert.Equal(t, "captured", line.State)
	assert.Contains(t, line.Reason, "never delivered late")
}

func TestInteractiveRequestInFlightAtAStopIsFinished(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	h, release := newHoldingHandler(t, "127.0.0.1:0")
	l := u.listen("-f", h.URL, "--secret", appSecret)
	reply := callLater(t, l, slashCommand("hold"))
	h.await(1)
	require.NoError(t, l.Process.Signal(os.Interrupt))
	release()
	assert.Equal(t, "response to 1", reply().body)
	require.NoError(t, l.wait())
	assert.Equal(t, "delivered", u.eventLine(1).State)
}

func TestInteractiveRequestWithoutAValidSignatureIsQueuedWithAHint(t *testing.T) {
	t.Parallel()
	for _, flags := range [][]string{nil, {"--secret", "another", "--accept-invalid"}} {
		u, h := newUser(t), newHandler(t, respondWithID)
		l := u.listen(append(flags, "-f", h.URL)...)
		reply := call(t, l, slashCommand("staging"))
		assert.Equal(t, http.StatusOK, reply.status)
		assert.Empty(t, reply.body)
		u.await(1, "delivered")
		assert.False(t, u.eventLine(1).Interactive)
		l.stderr.await(t, "#1: it looks like an interactive request (Slack slash command)")
	}
	l := newUser(t).listen("--relay", "-f", newHandler(t, nil).URL)
	call(t, l, slashCommand("staging"))
	l.stderr.await(t, "name it with --interactive")
}

func TestInteractiveFilterNamesMoreRequests(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, respondWithID)
	l := u.listen("-f", h.URL, "--interactive", "path:/quote")
	assert.Equal(t, "response to 1", call(t, l, post("/quote", "{}")).body)
	assert.Equal(t, "response to 2", call(t, l, post("/quote", "{}")).body)
	assert.NotContains(t, call(t, l, post("/orders", "{}")).body, "response")
	assert.True(t, u.eventLine(1).Interactive)
	assert.False(t, u.eventLine(3).Interactive)

	guarded := newUser(t).listen("-f", h.URL, "--interactive", "path:/quote", "--secret", appSecret)
	assert.Equal(t, http.StatusUnauthorized, call(t, guarded, post("/quote", "{}")).status, "the filter does not skip verification")
	assert.Equal(t, "response to 2", call(t, guarded, slashCommand("staging")).body, "the filter adds to the known requests")
}

func TestInteractiveOffQueuesEveryRequest(t *testing.T) {
	t.Parallel()
	u, address := newUser(t), freeAddress(t)
	l := u.listen("-f", address, "--secret", appSecret, "--interactive", "off")
	assert.Equal(t, "<Response/>", call(t, l, incomingCall(senderOrigin)).body)
	assert.Equal(t, "queued", u.eventLine(1).State)
	newHandlerAt(t, address, nil).await(1)
}

func TestInteractiveSMSIsQueuedOnlyIfItReachedNoHandler(t *testing.T) {
	t.Parallel()
	u, address := newUser(t), freeAddress(t)
	l := u.listen("-f", address, "--secret", appSecret)
	assert.Equal(t, "<Response/>", call(t, l, incomingSMS("SM1")).body)
	l.kill() // the reply says that the queue entry is on disk
	assert.Equal(t, "queued", u.eventLine(1).State)

	l = u.listen("-f", address, "--secret", appSecret, "--retry-base", "1ms")
	h := newHandlerAt(t, address, func(w http.ResponseWriter, r request) {
		if strings.Contains(r.Body, "SM3") {
			w.WriteHeader(http.StatusInternalServerError)
		}
		respondWithID(w, r)
	})
	u.await(1, "delivered")
	assert.Equal(t, "response to 2", call(t, l, incomingSMS("SM2")).body)
	assert.Equal(t, http.StatusInternalServerError, call(t, l, incomingSMS("SM3")).status)
	u.await(1, "failed")
	assert.Equal(t, []string{"1", "2", "3"}, deliveredIDs(h.await(3)))
}

func TestInteractiveSMSReachesAHandlerThatStartsLater(t *testing.T) {
	t.Parallel()
	u, address := newUser(t), freeAddress(t)
	call(t, u.listen("-f", address, "--secret", appSecret), incomingSMS("SM1"))
	h := newHandlerAt(t, address, nil)
	u.await(1, "delivered")
	requireUnchangedBody(t, incomingSMS("SM1"), h.await(1))
}

func TestInteractiveTelegramUpdateIsOnlyThePreCheckoutQuery(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, respondWithID)
	l := u.listen("-f", h.URL, "--secret", appSecret)
	update := func(body string) string {
		return call(t, l, post("/bot", body, "Content-Type", "application/json", "X-Telegram-Bot-Api-Secret-Token", appSecret)).body
	}
	assert.Equal(t, "response to 1", update(`{"update_id":1,"pre_checkout_query":{"id":"q1"}}`))
	for range 2 {
		assert.NotContains(t, update(`{"update_id":2,"message":{"text":"pre_checkout_query"}}`), "response")
	}
	assert.Equal(t, 10_000, u.eventLine(1).DeadlineMS)
	assert.False(t, u.eventLine(2).Interactive)
	assert.Equal(t, "duplicate", u.eventLine(3).State)
}

func TestInteractiveRequestGetsTheUsersOwnReply(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--relay=false", "--relay", "--interactive=body.command:*"} {
		u, h := newUser(t), newHandler(t, respondWithID)
		l := u.listen("-f", h.URL, "--secret", appSecret, "--reply-status", "202", "--reply-body", "On it", flag)
		requireOwnReply := func() {
			reply := call(t, l, slashCommand("staging"))
			require.Equal(t, http.StatusAccepted, reply.status, flag)
			require.Equal(t, "On it", reply.body, flag)
		}
		requireOwnReply()
		u.await(1, "delivered")
		assert.Equal(t, flag != "--relay=false", u.eventLine(1).Interactive, flag)
		h.Close()
		requireOwnReply()
	}

	l := newUser(t).listen("-f", newHandler(t, respondWithID).URL, "--secret", appSecret, "--reply-header", "X-Team: ops")
	reply := call(t, l, slashCommand("staging"))
	assert.Equal(t, "response to 1", reply.body)
	assert.Equal(t, "ops", reply.header.Get("X-Team"))
}

func TestInteractiveRequestGoesToEveryTargetAndTheFirstResponds(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	second, release := newHoldingHandler(t, "127.0.0.1:0")
	l := u.listen("-f", `exec:echo '{"text":"first"}'`, "-f", second.URL, "--secret", appSecret)
	reply := call(t, l, slashCommand("hold"))
	assert.JSONEq(t, `{"text":"first"}`, reply.body)
	assert.Equal(t, "application/json", reply.header.Get("Content-Type"))
	second.await(1)
	release()
	require.Eventually(t, func() bool { return u.eventLine(1).Attempts == 2 }, waitTimeout, pollInterval)
	assert.Equal(t, "delivered", u.eventLine(1).State)
}

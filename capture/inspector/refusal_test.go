package inspector_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/capture"
	"hookloupe/capture/inspector"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

func TestEveryRefusedRequestIsStored(t *testing.T) {
	t.Parallel()
	const head = "POST /in HTTP/1.1\r\nHost: hooks.test\r\n"
	get := func(path string) string { return "GET " + path + " HTTP/1.1\r\nHost: hooks.test\r\n\r\n" }
	over := capture.MaxBody + 1
	ep := endpoint(newApp(t, nil).URL)
	ep.Path, ep.Reply = "/in", capture.Reply{Status: 202}
	r := start(t, ep)
	for i, c := range []struct {
		request string
		status  int
		reason  string
	}{
		{head + fmt.Sprintf("Content-Length: %d\r\n\r\n", over), 413, "32 MiB"},
		{head + fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n", over, strings.Repeat("x", over)), 413, "32 MiB"},
		{head + "Content-Length: 10\r\n\r\nabc", 400, "was cut off after 3 bytes"},
		{head + "Transfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n", 400, "was cut off after 3 bytes"},
		{get("/inner"), 404, "no endpoint"},
		{get("/in/../in"), 400, ".. segment"},
		{get("/in/%2e%2E/x"), 400, ".. segment"},
		{get("/in/..%2fx"), 400, ".. segment"},
		{get("/in/%252e%252e/x"), 400, ".. segment"},
		{get("/in/..%5cx"), 400, ".. segment"},
		{get("/in/..;/x"), 400, ".. segment"},
		{get("http://hooks.test/in/.."), 400, ".. segment"},
	} {
		assert.Equal(t, c.status, r.raw(c.request, true).status, "%.70q", c.request)
		e := r.event(event.ID(i + 1))
		assert.Equal(t, event.Refused, e.State)
		assert.Contains(t, e.Reason, c.reason)
		assert.Empty(t, e.Body)
		assert.Empty(t, e.Legs)
	}
	assert.EqualValues(t, over, r.event(1).Size)
}

func TestHeaderLimit(t *testing.T) {
	t.Parallel()
	r := start(t, endpoint())
	assert.Equal(t, 200, r.post("/", "", "X-Big: "+strings.Repeat("x", 63<<10)).status)
	assert.Equal(t, 431, r.post("/", "", "X-Big: "+strings.Repeat("x", 64<<10)).status)
}

func TestOnlyAValidSignaturePasses(t *testing.T) {
	t.Parallel()
	a := newApp(t, nil)
	r := start(t, guarded(a.URL))
	const body = `{"id":"evt_1"}`
	for i, c := range []struct {
		header  string
		verdict verify.Verdict
	}{
		{stripe("other", body, time.Now()), verify.Invalid},
		{stripe("", body, time.Now().Add(-time.Hour)), verify.Expired},
		{"X-GitHub-Event: push", verify.Missing},
		{"X-Other: 1", verify.Missing},
	} {
		got := r.post("/", body, c.header)
		assert.Equal(t, 401, got.status)
		assert.Equal(t, "signature refused\n", got.body)
		e := r.event(event.ID(i + 1))
		assert.Equal(t, event.Refused, e.State)
		assert.Equal(t, c.verdict, e.Verdict)
	}
	// None of them took the event's dedup key, or reached the handler.
	assert.Equal(t, 200, r.post("/", body, stripe("", body, time.Now())).status)
	assert.Equal(t, "5", a.next().Header.Get("Hookloupe-Id"))
}

func TestAcceptInvalidForwardsUnchangedAndTakesNoDedupKey(t *testing.T) {
	t.Parallel()
	a := newApp(t, nil)
	ep := guarded(a.URL)
	ep.AcceptInvalid = true
	r := start(t, ep)
	const body = `{"id":"evt_1"}`
	forged := stripe("other", body, time.Now())
	assert.Equal(t, 200, r.post("/", body, forged, "Hookloupe-Verdict: valid").status)
	got := a.next()
	assert.Equal(t, forged, "Stripe-Signature: "+got.Header.Get("Stripe-Signature"))
	assert.Equal(t, []string{"invalid"}, got.Header["Hookloupe-Verdict"])
	r.post("/", body, stripe("", body, time.Now()))
	r.await(2, event.Delivered)
	assert.Contains(t, strings.Join(r.status().Warnings, "\n"), "--accept-invalid")
}

func TestCustomReplyAppliesOnlyToAcceptedEvents(t *testing.T) {
	t.Parallel()
	ep := guarded()
	ep.Reply = capture.Reply{
		Status: 202, Body: `{"ok":1}`, Headers: verify.Headers{{Name: "X-Mine", Value: "1"}}, Delay: time.Millisecond,
	}
	r := start(t, ep)
	got := r.post("/", "{}", stripe("", "{}", time.Now()))
	assert.Equal(t, 202, got.status)
	assert.Equal(t, `{"ok":1}`, got.body)
	assert.Equal(t, "application/json", got.header.Get("Content-Type"))
	assert.Equal(t, "1", got.header.Get("X-Mine"))
	got = r.post("/", "{}")
	assert.Equal(t, 401, got.status)
	assert.Empty(t, got.header.Get("X-Mine"))
}

func TestOwnAddressCannotBeATarget(t *testing.T) {
	t.Parallel()
	addr := downAddress(t)
	for _, target := range []string{addr, addr + "/hook", addr + "?a=1", "http://me:hunter2@" + addr} {
		db := filepath.Join(t.TempDir(), "events.db")
		in, err := inspector.Open(inspector.Config{DB: db, Addr: addr, Endpoints: []capture.Endpoint{endpoint(target)}})
		if err == nil {
			require.NoError(t, in.Close())
		}
		assert.ErrorContains(t, err, "own address", target)
	}
}

package inspector_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

func TestDeliveryKeepsTheBytesAndAddsOnlyItsOwnHeaders(t *testing.T) {
	t.Parallel()
	a := newApp(t, nil)
	r := start(t, endpoint(a.URL))
	for i, path := range []string{"/a%2Fb/x|y?b=1&a=%zz;c", "//hook?"} {
		r.post(path, "\xff\x00 ", "X-Tag: 2", "X-Tag: 1", "Connection: X-Hop", "X-Hop: 1",
			"Keep-Alive: 5", "X-Forwarded-Host: lie.test", "Hookloupe-Id: 99")
		got := a.next()
		assert.Equal(t, path, got.RequestURI)
		assert.Equal(t, "\xff\x00 ", got.body)
		assert.Equal(t, a.Listener.Addr().String(), got.Host)
		assert.Equal(t, http.Header{
			"X-Tag": {"2", "1"}, "Content-Length": {"3"},
			"X-Forwarded-For": {"127.0.0.1"}, "X-Forwarded-Host": {"hooks.test"}, "X-Forwarded-Proto": {"http"},
			"Hookloupe-Id": {strconv.Itoa(i + 1)}, "Hookloupe-Attempt": {"1"}, "Hookloupe-Verdict": {"unchecked"},
			"Hookloupe-Hops": {"2"}, // the request's own Hookloupe-Id says that it has passed a listener
		}, got.Header)
	}
}

func TestTargetsPathPasswordAndHeadersApply(t *testing.T) {
	t.Parallel()
	a := newApp(t, nil)
	ep := endpoint("me:hunter2@" + a.Listener.Addr().String() + "/exact")
	ep.Options.Headers = verify.Headers{{Name: "Host", Value: "app.test"}, {Name: "X-Tag", Value: "mine"}}
	r := start(t, ep)
	r.post("/other?a=1", "a", "X-Tag: theirs", "User-Agent: one", "User-Agent: two")
	got := a.next()
	assert.Equal(t, "/exact?a=1", got.RequestURI)
	assert.Equal(t, "app.test", got.Host)
	assert.Equal(t, []string{"mine"}, got.Header["X-Tag"])
	assert.Equal(t, []string{"one", "two"}, got.Header["User-Agent"])
	_, password, _ := got.BasicAuth()
	assert.Equal(t, "hunter2", password)
	assert.NotContains(t, fmt.Sprint(r.await(1, event.Delivered), r.status()), "hunter2")
}

func TestResponseIsTruncatedAt256KiB(t *testing.T) {
	t.Parallel()
	r := start(t, endpoint(newApp(t, func(w http.ResponseWriter, c call) { fmt.Fprint(w, c.body) }).URL))
	for extra := range 2 {
		r.post("/", strings.Repeat("x", 256<<10+extra))
		kept := r.await(event.ID(extra+1), event.Delivered).Deliveries[0]
		assert.Equal(t, 256<<10, len(kept.Body))
		assert.Equal(t, extra > 0, kept.Truncated)
	}
}

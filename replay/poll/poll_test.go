package poll

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/replay"
	"hookloupe/verify"
)

func responds(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// script is a server that gives its responses in order, and then repeats the last.
type script struct {
	url      string
	mu       sync.Mutex
	requests []*http.Request
}

func serve(t *testing.T, responses ...http.HandlerFunc) *script {
	s := &script{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		response := responses[min(len(s.requests), len(responses)-1)]
		s.requests = append(s.requests, r)
		s.mu.Unlock()
		response(w, r)
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *script) request(i int) *http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests[i]
}

// run stops a poll that is still going after 12 requests.
func run(t *testing.T, o Options) (Summary, []Step) {
	o.Interval = max(o.Interval, time.Millisecond)
	p, err := New(o)
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var steps []Step
	return p.Run(ctx, func(s Step) {
		steps = append(steps, s)
		if len(steps) == 12 {
			stop()
		}
	}), steps
}

func TestNestedStatus(t *testing.T) {
	const busy, done = `{"data":{"status":"processing"}}`, `{"data":{"status":"completed"}}`
	s := serve(t, responds(200, busy, "X-Request-Id", "1"), responds(200, busy, "X-Request-Id", "2"), responds(200, done))
	summary, steps := run(t, Options{URL: s.url, Until: "body.data.status:completed"})
	assert.Equal(t, Done, summary.Outcome)
	assert.Equal(t, Tally{Polls: 3, Wasted: 2, Bytes: int64(2*len(busy) + len(done))}, summary.Tally)
	assert.Nil(t, steps[1].After)
	assert.Equal(t, busy, string(steps[2].Before.Body))
	assert.Equal(t, done, string(steps[2].After.Body))
}

func TestAcceptedIsFollowedAfterItsWait(t *testing.T) {
	s := serve(t, responds(202, "{}", "Location", "../ops/7", "Retry-After", "0.05"), responds(200, `{"status":"ok"}`))
	summary, steps := run(t, Options{URL: s.url + "/api/jobs/1", Until: "-body.status:running"})
	require.Equal(t, 2, summary.Polls)
	assert.Equal(t, ByRetryAfter, steps[0].Why)
	assert.GreaterOrEqual(t, steps[1].At.Sub(steps[0].At), 50*time.Millisecond)
	assert.Equal(t, "/api/ops/7", s.request(1).URL.Path)
}

func TestETag(t *testing.T) {
	s := serve(t, responds(200, `{"s":"busy"}`, "ETag", `W/"1"`), responds(304, ""), responds(503, ""),
		responds(304, ""), responds(200, `{"s":"ok"}`))
	summary, steps := run(t, Options{URL: s.url, Until: "-body.s:busy"})
	require.Equal(t, 5, summary.Polls)
	assert.Equal(t, 2, summary.NotModified)
	assert.Nil(t, steps[3].After)
	assert.Equal(t, `W/"1"`, s.request(3).Header.Get("If-None-Match"))
}

func TestDeadline(t *testing.T) {
	hangs := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	for _, response := range []http.HandlerFunc{responds(200, "{}"), hangs} {
		url := serve(t, response).url
		summary, _ := run(t, Options{URL: url, Interval: time.Hour, Timeout: 200 * time.Millisecond, Until: "body.done:true"})
		assert.Equal(t, TimedOut, summary.Outcome)
		assert.Equal(t, []int{1, 1}, []int{summary.Polls, summary.Wasted})
	}
}

func TestWhatEndsARun(t *testing.T) {
	for name, c := range map[string]struct {
		response    http.HandlerFunc
		until, fail string
		want        Outcome
	}{
		"done with an error":   {responds(200, `{"done":true,"error":{"code":3}}`), "body.done:true", "body.error.code:*", Failed},
		"a watch":              {responds(200, "{}"), "", "", Stopped},
		"5xx, negated":         {responds(503, "{}"), "-body.s:busy", "-status:200", Stopped},
		"5xx with an error":    {responds(500, `{"error":"x"}`), "", "body.error:*", Stopped},
		"5xx, named":           {responds(500, ""), "", "status:5xx", Failed},
		"429":                  {responds(429, ""), "-status:202", "", Stopped},
		"404, negated":         {responds(404, ""), "-body.s:busy", "", Stopped},
		"404, named":           {responds(404, ""), "status:404", "", Done},
		"401":                  {responds(401, ""), "-body.s:busy", "", Errored},
		"403":                  {responds(403, ""), "", "", Errored},
		"a header":             {responds(200, "", "X-State", "ok"), "header.x-state:ok", "", Done},
		"a lost connection":    {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "-body.s:busy", "", Stopped},
		"a body broken off":    {responds(200, "{", "Content-Length", "9"), "-body.s:busy", "", Stopped},
		"a redirect loop":      {responds(302, "", "Location", "/"), "", "", Errored},
		"a Location elsewhere": {responds(202, "", "Location", "mailto:a"), "", "", Errored},
	} {
		t.Run(name, func(t *testing.T) {
			summary, _ := run(t, Options{URL: serve(t, c.response).url, Until: c.until, Fail: c.fail})
			assert.Equal(t, c.want, summary.Outcome)
			assert.Equal(t, c.want == Stopped, summary.Polls > 1)
		})
	}
}

func TestCredentialsStayAtTheirOrigin(t *testing.T) {
	for _, status := range []int{202, 302, 307} {
		other := serve(t, responds(200, "ready"))
		home := serve(t, responds(303, "", "Location", "/next"), responds(status, "", "Location", other.url))
		summary, steps := run(t, Options{
			URL: strings.Replace(home.url, "//", "//me:pw@", 1), Until: "ready",
			Wire: replay.Options{Headers: verify.Headers{{Name: "X-Key", Value: "k"}}},
		})
		require.Equal(t, Done, summary.Outcome)
		assert.NotContains(t, steps[0].URL, "pw")
		for _, name := range []string{"Authorization", "X-Key"} {
			assert.NotEmpty(t, home.request(1).Header.Get(name))
			assert.Empty(t, other.request(0).Header.Get(name))
		}
	}
}

func TestResponsesAreCapped(t *testing.T) {
	summary, steps := run(t, Options{URL: serve(t, responds(200, strings.Repeat("x", 2*MaxAnswer))).url, Until: "status:200"})
	assert.True(t, steps[0].Truncated)
	assert.EqualValues(t, MaxAnswer, summary.Bytes)
}

func TestWaits(t *testing.T) {
	o := Options{Interval: 2 * time.Second}
	for _, c := range []struct {
		header http.Header
		wait   time.Duration
		why    Reason
	}{
		{nil, 2 * time.Second, ByInterval},
		{http.Header{"Retry-After": {"0"}, "X-Poll-Interval": {"NaN"}}, 2 * time.Second, ByInterval},
		{http.Header{"Retry-After": {"5"}, "X-Poll-Interval": {"60"}}, time.Minute, ByPollInterval},
		{
			http.Header{"Retry-After": {"Mon, 01 Jan 2001 00:00:30 GMT"}, "Date": {"Mon, 01 Jan 2001 00:00:00 GMT"}},
			30 * time.Second, ByRetryAfter,
		},
	} {
		wait, why := o.wait(3, c.header)
		assert.Equal(t, c.wait, wait)
		assert.Equal(t, c.why, why)
	}
	o.Backoff = true
	for polls, least := range map[int]time.Duration{1: 2 * time.Second, 3: 8 * time.Second, 9999: 5 * time.Minute} {
		wait, _ := o.wait(polls, nil)
		assert.InDelta(t, least*11/10, wait, float64(least/10))
	}
}

func (s *script) count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.requests)
}

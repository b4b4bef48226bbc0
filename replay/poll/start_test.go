package poll

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/replay"
	"hookloupe/verify"
)

var withKey = replay.Options{Headers: verify.Headers{{Name: "X-Key", Value: "k"}}}

func TestStartFindsTheStatusURL(t *testing.T) {
	const job = `{"id":12345678901234567890,"odd":"a/b?c&d #","name":"ops/7","links":[{"href":"/v2/7?x=1"}]}`
	for name, c := range map[string]struct {
		response     http.HandlerFunc
		status, want string
	}{
		"201":                     {responds(201, job, "Location", "jobs/7", "ETag", `"1"`), "", "/v1/jobs/7"},
		"202":                     {responds(202, "", "Location", "7"), "", "/v1/7"},
		"302":                     {responds(302, "", "Location", "/queue/7"), "", "/queue/7"},
		"303":                     {responds(303, "", "Location", "/queue/7"), "", "/queue/7"},
		"another header":          {responds(202, "", "Operation-Location", "/o/7"), "{header.operation-location}", "/o/7"},
		"a URL in the body":       {responds(200, job), "{body.links.0.href}", "/v2/7?x=1"},
		"a relative name":         {responds(200, job), "body.name", "/v1/ops/7"},
		"an id":                   {responds(200, job), "{body.id}", "/v1/jobs/12345678901234567890"},
		"an id wins over headers": {responds(201, job, "Location", "/x"), "/s/{body.id}/now", "/s/12345678901234567890/now"},
		"an id stays text":        {responds(200, job), "/s/{body.odd}?j={body.odd}", "/s/a%2Fb%3Fc&d%20%23?j=a%2Fb%3Fc%26d+%23"},
		"a fixed URL":             {responds(204, ""), "/latest", "/latest"},
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, c.response, responds(200, "ready"))
			summary, steps := run(t, Options{Start: s.url + "/v1/jobs", URL: c.status, Until: "status:2xx"})
			require.NoError(t, summary.Err)
			assert.Equal(t, Done, summary.Outcome)
			assert.Equal(t, Tally{Polls: 1, Bytes: 5}, summary.Tally)
			assert.Equal(t, s.url+c.want, steps[0].Follows)
			assert.Equal(t, "POST /v1/jobs", s.request(0).Method+" "+s.request(0).RequestURI)
			assert.Equal(t, "GET "+c.want, s.request(1).Method+" "+s.request(1).RequestURI)
		})
	}
}

func TestFailedStartIsNotRepeated(t *testing.T) {
	for name, c := range map[string]struct {
		response     http.HandlerFunc
		status, want string
	}{
		"401":               {responds(401, ""), "", "check the credentials"},
		"422":               {responds(422, "", "Location", "/x"), "", "no job started"},
		"503":               {responds(503, "", "Retry-After", "0"), "", "may have started"},
		"a lost connection": {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "", "may have started"},
		"301":               {responds(301, "", "Location", "/v2/jobs"), "", "give that to --start"},
		"302 to a slash":    {responds(302, "", "Location", "/jobs/"), "", "give that to --start"},
		"no Location":       {responds(200, `{"id":1}`), "", "has no Location"},
		"a bad Location":    {responds(201, "", "Location", "mailto:a"), "", "not an http or https URL"},
		"a mistyped field":  {responds(200, `{"id":1}`), "/jobs/{body.di}", "has no body.di"},
		"null":              {responds(200, `{"id":null}`), "{body.id}", "has no body.id"},
		"an object":         {responds(200, `{"id":{}}`), "{body.id}", "neither a URL nor an id"},
		"a parent folder":   {responds(200, `{"id":".."}`), "/jobs/{body.id}", "neither a URL nor an id"},
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, c.response)
			summary, _ := run(t, Options{Start: s.url + "/jobs", URL: c.status, Until: "-body.s:busy"})
			assert.Equal(t, Errored, summary.Outcome)
			assert.ErrorContains(t, summary.Err, c.want)
			assert.Equal(t, 1, s.count())
		})
	}
}

func TestBadStatusURLIsRefusedBeforeThePost(t *testing.T) {
	for _, status := range []string{"/jobs/{id}", "http://{body.host}/1", "http://localhost:{body.port}/", "{body.a}/x", "http://{body.u}@localhost"} {
		_, err := New(Options{Start: "localhost/jobs", URL: status})
		assert.Error(t, err, status)
	}
	_, err := New(Options{URL: "localhost/jobs/{body.id}"})
	assert.ErrorContains(t, err, "give --start")
	_, err = New(Options{URL: "localhost/jobs/1 -H 'Authorization: x'"})
	assert.ErrorContains(t, err, "contains -H")
}

func TestStartSendsItsData(t *testing.T) {
	for _, c := range []struct{ data, given, wantBody, wantType string }{
		{"", "", "", ""},
		{"\ufeff{\"a\":1}\r\n", "", "{\"a\":1}\r\n", "application/json"},
		{"a=1&b=2\r\n", "", "a=1&b=2", "application/x-www-form-urlencoded"},
		{"%PDF-1\n", "", "%PDF-1\n", "application/pdf"},
		{"a=1\n", "text/x-own", "a=1\n", "text/x-own"},
	} {
		s := serve(t, responds(429, ""), responds(308, "", "Location", "/jobs/"), func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			assert.Equal(t, [3]string{"POST", c.wantBody, c.wantType}, [3]string{r.Method, string(body), r.Header.Get("Content-Type")})
			assert.EqualValues(t, len(body), r.ContentLength)
			responds(201, "", "Location", "1")(w, r)
		}, responds(200, "ready"))
		o := Options{Start: s.url + "/jobs", Data: []byte(c.data), Until: "ready"}
		if c.given != "" {
			o.Wire.Headers = verify.Headers{{Name: "Content-Type", Value: c.given}}
		}
		summary, _ := run(t, o)
		require.Equal(t, Done, summary.Outcome)
		assert.Equal(t, "/jobs/1", s.request(3).URL.Path)
	}
}

func TestStartKeepsCredentialsFromOtherServers(t *testing.T) {
	for _, status := range []string{"", "{body.url}", "{body.schemeless}"} {
		for _, code := range []int{201, 302, 303} {
			other := serve(t, responds(200, "ready"))
			body := `{"url":"` + other.url + `/1","schemeless":"` + strings.TrimPrefix(other.url, "http:") + `/1"}`
			home := serve(t, responds(code, body, "Location", other.url+"/1"))
			summary, steps := run(t, Options{Start: strings.Replace(home.url, "//", "//me:pw@", 1), URL: status, Until: "ready", Wire: withKey})
			require.Equal(t, Done, summary.Outcome)
			assert.True(t, steps[0].Withheld)
			for _, name := range []string{"Authorization", "X-Key"} {
				assert.NotEmpty(t, home.request(0).Header.Get(name))
				assert.Empty(t, other.request(0).Header.Get(name))
			}
		}
	}
}

func TestStartDoesNotPostToAnotherServer(t *testing.T) {
	other := serve(t, responds(201, "", "Location", "/1"))
	summary, _ := run(t, Options{Start: serve(t, responds(307, "", "Location", other.url)).url, Data: []byte("secret=1")})
	assert.ErrorContains(t, summary.Err, "give that to --start")
	assert.Zero(t, other.count())
}

func TestNamedStatusServerGetsHeadersButNotAnothersPassword(t *testing.T) {
	status, home := serve(t, responds(200, "ready")), serve(t, responds(200, `{"id":7}`))
	summary, _ := run(t, Options{
		Start: strings.Replace(home.url, "//", "//me:pw@", 1), URL: status.url + "/{body.id}", Until: "ready", Wire: withKey,
	})
	require.Equal(t, Done, summary.Outcome)
	assert.Equal(t, "k", status.request(0).Header.Get("X-Key"))
	assert.Empty(t, status.request(0).Header.Get("Authorization"))
}

func TestForbiddenCanBeARateLimit(t *testing.T) {
	for _, header := range [][]string{{"Retry-After", "0.01"}, {"X-RateLimit-Remaining", "0"}} {
		s := serve(t, responds(403, `{"error":"slow down"}`, header...), responds(200, `{"s":"ok"}`))
		summary, steps := run(t, Options{URL: s.url, Until: "-body.s:busy", Fail: "body.error:*"})
		assert.Equal(t, Done, summary.Outcome)
		assert.Equal(t, 2, summary.Polls)
		assert.True(t, steps[0].Trouble && steps[0].RateLimited)
	}
	for _, reset := range []string{"90", "1009843290"} {
		wait, why := new(Options).wait(1, http.Header{
			"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {reset}, "Date": {"Tue, 01 Jan 2002 00:00:00 GMT"},
		})
		assert.Equal(t, 90*time.Second, wait)
		assert.Equal(t, ByRateLimit, why)
	}
}

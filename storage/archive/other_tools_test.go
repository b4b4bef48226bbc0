package archive_test

import (
	"encoding/base64"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/verify"
)

func TestOtherToolsExports(t *testing.T) {
	raw := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	for name, text := range map[string]string{
		"a browser": `{"log": {"version": "1.2", "pages": [{"id": "p"}], "entries": [
			{"startedDateTime": "2026-11-02T09:00:00Z", "request": {"method": "GET", "url": "data:text/plain,x"}},
			{"startedDateTime": "2026-11-02T10:30:02.000+01:00", "time": 1.5, "cache": {"a": null}, "timings": {"send": -1},
			 "request": {"method": "POST", "url": "https://h.test/in?a=1#top", "headers": [{"name": ":authority", "value": "h.test"}, {"name": "x-tag", "value": "b"}],
			             "bodySize": null, "postData": {"mimeType": "application/x-www-form-urlencoded", "params": [{"name": "k", "value": "v w"}]}},
			 "response": {"status": 201, "content": {"text": "b2s=", "encoding": "base64"}}}]}}`,
		"ngrok, newest first": `{"uri": "/api/requests/http", "requests": [
			{"start": "2026-11-02T09:31:00Z", "request": {"method": "GET", "uri": "/later"}},
			{"start": "2026-11-02T01:30:02-08:00", "request": {"method": "POST", "uri": "/in?a=1", "headers": {"X-Tag": ["b"]},
			 "raw": "` + raw("POST /in?a=1 HTTP/1.1\r\nHost: h.test\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nk=v+w\r\n0\r\n\r\n") + `"},
			 "response": {"status_code": 201, "raw": "` + raw("HTTP/1.1 201 Created\r\nContent-Length: 2\r\n\r\nok") + `"}}]}`,
		"webhook.site": `{"current_page": 1, "data": [{"type": "web", "method": "POST", "url": "https://h.test/0f0f-token/in?a=1", "query": {"a": "1"}, "request": {"k": "v w"},
			"headers": {"host": ["h.test"], "x-tag": ["b"]}, "content": "k=v+w", "created_at": "2026-11-02 09:30:02"}], "total": 1}`,
	} {
		events, err := readText("\ufeff" + text)
		require.NoError(t, err, name)
		e := events[0]
		assert.Equal(t, "POST https://h.test/in?a=1 k=v+w", e.Method+" "+e.URL+" "+string(e.Body), name)
		assert.Equal(t, time.Date(2026, 11, 2, 9, 30, 2, 0, time.UTC), e.ReceivedAt, name)
		assert.Equal(t, verify.Headers{{Name: e.Headers[0].Name, Value: "b"}}, e.Headers, name)
		if name != "webhook.site" {
			assert.Equal(t, 201, e.Status, name)
			assert.Equal(t, "ok", string(e.Deliveries[0].Body), name)
		}
	}
}

func TestABodyThatAnotherToolLostIsNamed(t *testing.T) {
	for text, cause := range map[string]string{
		`{"requests":[{"request":{"method":"POST","uri":"/","headers":{"Content-Length":["9"]},"raw":"e30="}}]}`:                            "only a part",
		`{"data":[{"method":"POST","url":"https://h.test/t","content":"","headers":{"content-type":["multipart/form-data; boundary=x"]}}]}`: "multipart",
	} {
		_, err := readText(text)
		assert.ErrorContains(t, err, cause)
	}
}

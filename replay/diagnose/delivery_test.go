package diagnose_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/replay/diagnose"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

const (
	htmlType = "Content-Type: text/html"
	jsonType = "Content-Type: application/json"
)

func signedBy(provider string) *event.Event {
	return &event.Event{Summary: event.Summary{
		ID: 7, Method: "POST", URL: "https://public.test/hooks/pay", Provider: provider, Verdict: verify.Valid,
	}}
}

// responded takes headers as "Name: value".
func responded(status int, body string, headers ...string) *event.Delivery {
	d := &event.Delivery{Target: "http://localhost:3000", Status: status, Body: []byte(body)}
	for _, header := range headers {
		if name, value, found := strings.Cut(header, ": "); found {
			d.Headers = append(d.Headers, verify.Header{Name: name, Value: value})
		}
	}
	return d
}

func gzipped(t testing.TB, text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return out.String()
}

func TestResponses(t *testing.T) {
	for _, c := range responseCases {
		t.Run(c.name, func(t *testing.T) {
			f := diagnose.Delivery(signedBy("stripe"), responded(c.status, c.body, c.header))
			assert.Equal(t, c.want, fmt.Sprintf("%s | %s", f.Cause, f.Summary))
			assert.False(t, f.Proven)
			assert.Equal(t, f.Cause == diagnose.None, f.Fix == "")
		})
	}
}

func TestRedirectsNameTheTargetThatWouldWork(t *testing.T) {
	for location, want := range map[string]struct {
		cause diagnose.Cause
		fix   string
	}{
		"/hooks/pay/":                      {diagnose.Redirect, "Use -f http://localhost:3000/hooks/pay/,"},
		"pay/?a=1":                         {diagnose.Redirect, "Use -f http://localhost:3000/hooks/pay/,"},
		"https://public.test/en/hooks/pay": {diagnose.Redirect, "Use -f http://localhost:3000/en/hooks/pay,"},
		"https://localhost:3001/hooks/pay": {diagnose.Redirect, "-f https://localhost:3001."},
		"https://public.test/hooks/pay":    {diagnose.Redirect, "-f https://localhost:3000."},
		"/a;rm$(x)":                        {diagnose.Redirect, `/a\;rm\$\(x\),`},
		"/hooks/pay":                       {diagnose.Redirect, "redirects to itself"},
		"/":                                {diagnose.Redirect, "respond itself"},
		"/users/sign_in":                   {diagnose.Auth, "Exempt /hooks/pay from authentication"},
		"https://id.test/oauth/authorize":  {diagnose.Auth, "Exempt /hooks/pay from authentication"},
	} {
		f := diagnose.Delivery(signedBy("stripe"), responded(302, "", "Location: "+location))
		assert.Equal(t, want.cause, f.Cause, location)
		assert.Contains(t, f.Fix, want.fix, location)
	}
}

func TestCandidatesFitTheSignature(t *testing.T) {
	candidates := func(e *event.Event, change func(*event.Delivery)) string {
		d := responded(400, "")
		change(d)
		f := diagnose.Delivery(e, d)
		assert.Equal(t, diagnose.Unknown, f.Cause)
		return strings.Join(append(f.Candidates, f.Fix), "\n")
	}
	asIs := func(*event.Delivery) {}
	stripe := candidates(signedBy("stripe"), asIs)
	assert.Regexp(t, `(?s)parses the body.*another secret.*'hookloupe explain 7 --probe'`, stripe)
	assert.NotRegexp(t, `--sign-url|re-signed|private key`, stripe)
	assert.Contains(t, candidates(signedBy("twilio"), asIs), "--sign-url")
	assert.NotContains(t, candidates(signedBy("gitlab"), asIs), "--sign-url")
	assert.NotContains(t, candidates(signedBy(""), asIs), "secret")
	assert.Contains(t, candidates(signedBy("github"), func(d *event.Delivery) { d.Trigger = event.ByEdit }), "edited and not re-signed")

	old := signedBy("discord")
	old.ReceivedAt = time.Unix(1e9, 0)
	later := func(d *event.Delivery) { d.At = old.ReceivedAt.Add(time.Hour) }
	assert.Contains(t, candidates(old, later), "private key")
	assert.NotContains(t, candidates(old, later), "--probe")
	old.Provider, old.Verdict = "stripe", verify.Unchecked
	assert.Contains(t, candidates(old, later), "was not re-signed")
	assert.NotContains(t, candidates(old, later), "--probe")
}

func TestA403InUnknownWordsHasCandidates(t *testing.T) {
	f := diagnose.Delivery(signedBy("github"), responded(403, "go away"))
	assert.Equal(t, diagnose.Unknown, f.Cause)
	assert.Contains(t, f.Candidates, "The handler uses another secret.")
	assert.Empty(t, diagnose.Delivery(signedBy("github"), responded(400, "no such plan")).Candidates)
}

func TestABare401IsAuthOnlyWithoutASignature(t *testing.T) {
	assert.Equal(t, diagnose.Auth, diagnose.Delivery(signedBy(""), responded(401, "Unauthorized")).Cause)
	assert.Equal(t, diagnose.Unknown, diagnose.Delivery(signedBy("github"), responded(401, "Unauthorized")).Cause)
}

func TestDeliveriesWithoutAStatus(t *testing.T) {
	const web, command, redis = "http://localhost:3000", "exec:./handle", "redis://localhost:6379?stream=s"
	for _, c := range []struct{ target, err, stderr, want string }{
		{web, "connection refused", "", "down | connection refused: nothing listens on localhost:3000"},
		{web, "cannot find the host app.test", "", "down | cannot find the host app.test"},
		{web, "cannot connect: i/o timeout", "", "down | cannot connect: i/o timeout"},
		{web, "timeout", "", "timeout | timeout: no response from the handler"},
		{web, "connection closed without a response", "", "reset | connection closed without a response"},
		{web, "not sent: the body was not stored", "", "not-sent | not sent: the body was not stored"},
		{redis, "connection refused", "", "down | connection refused: nothing listens on localhost:6379"},
		{redis, "timeout", "", "timeout | timeout"},
		{redis, "NOAUTH Authentication required.", "", "auth | NOAUTH Authentication required."},
		{command, "cannot start the command: ./handle: not found", "", "down | cannot start the command: ./handle: not found"},
		{command, "exit status 3", "", "unknown | exit status 3, with no reason given"},
		{command, "exit status 1", "loading\n\x1b[31mno such queue\x1b[0m", "exception | no such queue"},
		{command, "exit status 1", "bad signature", "signature | bad signature"},
		{command, "exit status 1", pythonTrace, "exception | KeyError: 'plan' at billing.py:41"},
		{command, "exit status 1", "/app/h.js:2\n  throw e\n  ^\n\nRangeError: too far\n    at f (/app/h.js:2:9)\n\nNode.js v20", "exception | RangeError: too far at h.js:2"},
		{command, "exit status 1", "h.rb:4:in `fetch': key not found (KeyError)\n\tfrom h.rb:9:in `<main>'", "exception | KeyError: key not found at h.rb:4"},
	} {
		d := &event.Delivery{Target: c.target, Error: c.err}
		for line := range strings.Lines(c.stderr) {
			d.Headers = append(d.Headers, verify.Header{Name: "Stderr", Value: strings.TrimSuffix(line, "\n")})
		}
		f := diagnose.Delivery(signedBy("stripe"), d)
		assert.Equal(t, c.want, fmt.Sprintf("%s | %s", f.Cause, f.Summary))
	}
}

func TestEncodedAndTruncatedBodies(t *testing.T) {
	const text = "PlanError: café fermé"
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	var long strings.Builder
	for i := range 5000 {
		fmt.Fprintln(&long, i*i)
	}
	compressed := gzipped(t, text+"\n"+long.String())
	cutJSON := responded(500, `{"message":"`+text+`","trace":[{"fi`, jsonType)
	cutJSON.Truncated = true
	for name, d := range map[string]*event.Delivery{
		"gzip":            responded(500, gzipped(t, text), "Content-Encoding: gzip"),
		"truncated gzip":  responded(500, compressed[:len(compressed)/2]),
		"truncated JSON":  cutJSON,
		"Latin-1":         responded(500, "PlanError: caf\xe9 ferm\xe9", "Content-Type: text/plain; charset=ISO-8859-1"),
		"undeclared":      responded(500, "PlanError: caf\xe9 ferm\xe9"),
		"wrongly Latin-1": responded(500, text, "Content-Type: text/plain; charset=ISO-8859-1"),
		"UTF-16":          responded(500, string(wide)),
		"BOM and CRLF":    responded(500, "\ufeff\r\n"+text+"\r\n"),
	} {
		assert.Equal(t, text, diagnose.Delivery(signedBy(""), d).Summary, name)
	}
	assert.Equal(t, "ошибка", diagnose.Delivery(signedBy(""), responded(500, "\xee\xf8\xe8\xe1\xea\xe0", "Content-Type: text/plain; charset=windows-1251")).Summary)
	assert.Contains(t, diagnose.Delivery(signedBy(""), responded(500, "\x8b\xff\x80", "Content-Encoding: br")).Summary, "compressed with br")
	assert.Equal(t, diagnose.Exception, diagnose.Delivery(signedBy(""), responded(200, gzipped(t, pythonTrace))).Cause)
}

func TestACredentialInACompressedResponseIsMasked(t *testing.T) {
	e := signedBy("")
	e.Headers = verify.Headers{{Name: "Authorization", Value: "Bearer hunter2hunter2"}}
	e.Deliveries = []event.Delivery{*responded(500, gzipped(t, "no user has hunter2hunter2"))}
	masked := e.Masked()
	assert.Equal(t, "no user has "+event.Mask, diagnose.Delivery(&masked, &masked.Deliveries[0]).Summary)
}

func TestALongMessageLeavesRoomForThePlace(t *testing.T) {
	f := diagnose.Delivery(signedBy(""), responded(500, "TypeError: "+strings.Repeat("é", 300)+"\n    at f (/my app/src/pay.js:3:1)"))
	assert.Equal(t, diagnose.MaxSummary, utf8.RuneCountInString(f.Summary))
	assert.True(t, strings.HasSuffix(f.Summary, "é… at pay.js:3"), f.Summary)
	assert.Equal(t, "Look at /my app/src/pay.js, line 3.", f.Fix)
}

func TestPageText(t *testing.T) {
	text, ok := diagnose.PageText(responded(500, `<!doctype html><title>t</title><style>p{}</style><script>if(a<b)x("<p>")</script>
<h1>It   <em>broke</em></h1><!-- note --><svg><text>icon</text></svg><table><tr><th>a &lt; b</th><td>1</td></tr></table>
<pre>def f():
    return&nbsp;1</pre><p>one<br>two`))
	assert.True(t, ok)
	assert.Equal(t, "It broke\na < b  1\ndef f():\n    return 1\none\ntwo", text)

	for _, body := range []string{"", "no <default> profile", `{"html":"<p>a</p>"}`} {
		_, ok := diagnose.PageText(responded(500, body, htmlType))
		assert.False(t, ok, body)
	}
}

func FuzzDelivery(f *testing.F) {
	for _, c := range responseCases {
		f.Add(c.status, c.header, c.body, "")
	}
	f.Add(302, "Location: //a/b", "", "")
	f.Add(500, "", "0", " ")
	f.Add(0, "Stderr: KeyError: 1", gzipped(f, pythonTrace), "exit status 1")
	f.Fuzz(func(t *testing.T, status int, header, body, failure string) {
		d := responded(status, body, header)
		d.Error, d.Truncated = failure, status%2 == 1
		got := diagnose.Delivery(signedBy("twilio"), d)
		if !d.OK() {
			require.NotEqual(t, diagnose.None, got.Cause)
		}
		require.Equal(t, got.Cause == diagnose.None, got.Summary == "")
		require.Equal(t, diagnose.OneLine(got.Summary), got.Summary)
		require.False(t, got.Proven)
		require.Equal(t, body, string(d.Body))
	})
}

func FuzzPageText(f *testing.F) {
	for _, c := range responseCases {
		f.Add(c.body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		if strings.Contains(body, "hidden") || !utf8.ValidString(body) || strings.ContainsRune(body, 0) {
			return
		}
		text, ok := diagnose.PageText(responded(500, "<html><script>hidden</script><p>shown</p>"+body))
		require.True(t, ok)
		require.True(t, strings.HasPrefix(text, "shown"), text)
	})
}

func BenchmarkDelivery(b *testing.B) {
	fill := func(start, unit, end string) string {
		return start + strings.Repeat(unit, (256<<10-len(start)-len(end))/len(unit)) + end
	}
	debugPage := fill(`<!DOCTYPE html><h1>KeyError at /hooks/pay</h1><pre>&#x27;plan&#x27;</pre>`,
		`<li><code>/venv/site-packages/web/base.py</code>, line 9, in run<table><tr><td>request</td>
  <td class="code"><pre>&lt;Request: POST &#x27;/hooks/pay&#x27;&gt;</pre></td></tr></table></li>`, "<textarea>"+pythonTrace+"</textarea>")
	for _, c := range []struct {
		name   string
		status int
		body   string
	}{
		{"debug page", 500, debugPage},
		{"gzip", 500, gzipped(b, debugPage)},
		{"only tags", 400, fill("<html>", "<p>a", "")},
		{"only entities", 400, fill("<html>", "&nbsp;&lt", "")},
		{"one word", 400, fill("", "A", "")},
		{"almost classes", 400, fill("", "a.Aa.A::", "")},
		{"almost classes in a page", 400, fill("<html><!--"+strings.Repeat("A.A", 2000)+"-->", "A.A", "")},
		{"every mark", 400, fill("", "Fatal error: Parse error: Type: ** (A:in .pl line ", "")},
		{"dots", 400, fill("", ".js", "")},
		{"library frames", 500, fill("", "at a (/node_modules/b.js:1:1)\n", "")},
		{"Latin-1", 400, fill("", "\xe9 ", "")},
		{"deep JSON", 400, strings.Repeat(`{"error":`, 9000) + `"` + strings.Repeat("a", 160<<10) + `"` + strings.Repeat("}", 9000)},
		{"wide JSON", 400, fill(`{"errors":[`, `{"a":[1]},`, "1]}")},
		{"JSON message", 500, fill(`{"message":"`, `A.A\n`, `"}`)},
		{"success", 200, `{"received":true}`},
		{"large success", 200, fill(`{"a":"`, "received ", `"}`)},
		{"large success with Error", 200, fill(`<html>`, "<p>Error  at it", "")},
	} {
		b.Run(c.name, func(b *testing.B) {
			e, d := signedBy("stripe"), responded(c.status, c.body)
			for b.Loop() {
				diagnose.Delivery(e, d)
			}
		})
	}
}

package filter

import (
	"bytes"
	"compress/gzip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

var noon = time.Date(2026, 11, 2, 12, 0, 0, 0, time.Local)

func parse(t require.TestingT, text string) *Filter {
	f, err := Parse(text, noon)
	require.NoError(t, err)
	return f
}

func sample() *event.Event {
	return &event.Event{
		Summary: event.Summary{
			ID: 7, ReceivedAt: noon.Add(-time.Hour), Method: "POST", URL: "https://x.test/hooks/a%20b?page=2&q=big+cat", Size: 1500,
			Provider: "github", Type: "issues.inflated", EventID: "evt_1", Verdict: verify.Valid, State: event.Failed, Status: 503,
		},
		Headers: verify.Headers{{Name: "X-Tag", Value: "one"}, {Name: "X-Tag", Value: "Two"}},
		Body: []byte(`{"n":9007199254740993,"one":1.0,"neg":-0.5,"vast":1e99999999999999999999,"zip":"007","empty":"","nil":null,
			"items":[{"id":"a"},{"id":"b*"}],"why":"Card Declined, again","who":"ÉMILE Σοφός","esc":"Z\u00dcrich \ud83d\ude00 a\/b \u003cp\u003e \"hi\""}`),
	}
}

func TestMatch(t *testing.T) {
	holds := []string{
		``,
		`provider:GitHub`,
		`PROVIDER:stripe,git*`,
		`type:issues`,
		`type:issues.*`,
		`type:"issues"`,
		`event_id:evt_1`,
		`method:post`,
		`state:FAILED`,
		`state:fail*`,
		`verdict:invalid,valid`,
		`status:5xx`,
		`status:50X`,
		`status:503`,
		`status:>=500`,
		`status:*`,
		`path:/hooks/*`,
		`path:"/hooks/a b"`,
		`id:7`,
		`id:3..9`,
		`id:7..`,
		`id:1,..7`,
		`size:>1000`,
		`size:<=1.5e3`,
		`since:2h`,
		`since:1h`,
		`until:30m`,
		`since:2026-11-02`,
		`until:2026-11-02`,
		`since:2026-11-02T10:59`,
		`since:2026-10-30T00:00:00Z`,
		`header.x-tag:two`,
		`HEADER.X-TAG:*`,
		`query.page:>1`,
		`query.q:"big cat"`,
		`body.n:9007199254740993`,
		`body.n:>9007199254740992`,
		`body.one:1`,
		`body.one:10e-1`,
		`body.neg:<0`,
		`body.neg:>-1`,
		`body.vast:>1e999999999999`,
		`body.zip:007`,
		`body.zip:>6`,
		`body.empty:*`,
		`body.empty:""`,
		`body.nil:null`,
		`body.items.0.id:A`,
		`body.items.*.id:"b*"`,
		`body.why:card*`,
		`body.why:"card declined, again"`,
		`"card declined"`,
		`declined card`,
		`nope,card`,
		`card*again`,
		`post`,
		`https://x.test/hooks`,
		`"x-tag: two"`,
		`"big cat"`,
		`émile`,
		`ΣΟΦΌΣ`,
		`zürich`,
		`😀`,
		`a/b`,
		`<p>`,
		`"\"hi\""`,
		`\u00dc`,
	}
	fails := []string{
		`provider:git`,
		`provider:"git*"`,
		`type:"issues.*"`,
		`type:issue`,
		`status:2xx`,
		`status:<503`,
		`id:8..9`,
		`size:<1500`,
		`path:/hooks`,
		`since:59m`,
		`until:2h`,
		`since:2026-11-03`,
		`until:2026-11-01`,
		`header.x-none:*`,
		`query.page:>2`,
		`body.n:9007199254740992`,
		`body.n:>9007199254740993`,
		`body.one:"1"`,
		`body.one:">0"`,
		`body.zip:7`,
		`body.why:>0`,
		`body.why:<=0`,
		`body.none:*`,
		`body.why:"*"`,
		`body.vast:<5`,
		`"declined card"`,
		`"card*again"`,
		`again*card`,
		`emile`,
		`12:30`,
		`http://y`,
		`nope,never`,
	}
	zipped := sample()
	zipped.Body = compress(t, zipped.Body)
	for want, texts := range map[bool][]string{true: holds, false: fails} {
		for _, text := range texts {
			assert.Equal(t, want, parse(t, text).Match(sample()), text)
			assert.Equal(t, want, parse(t, text).Match(zipped), "gzip: "+text)
			if text != "" && text != "declined card" {
				assert.Equal(t, !want, parse(t, "-"+text).Match(sample()), "-"+text)
			}
		}
	}
}

func compress(t *testing.T, plain []byte) []byte {
	var out bytes.Buffer
	w, err := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	require.NoError(t, err)
	_, err = w.Write(plain)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return out.Bytes()
}

func TestInflatingStopsAtTheLimit(t *testing.T) {
	e := &event.Event{Body: compress(t, append(make([]byte, maxInflated-6), "insidebeyond"...))}
	assert.True(t, parse(t, "inside -beyond").Match(e))
}

func TestForms(t *testing.T) {
	e := &event.Event{
		Headers: verify.Headers{{Name: "Content-Type", Value: "application/x-www-form-urlencoded"}},
		Body:    []byte("Body=caf%C3%A9+au+lait&n=12"),
	}
	assert.True(t, parse(t, `"CAFÉ au" body.n:>11 body.Body:café*`).Match(e))
}

func TestWhatIsAbsentMatchesNothing(t *testing.T) {
	for _, text := range []string{"status:<300", "status:*", "provider:*", "type:*", "event_id:*"} {
		assert.False(t, parse(t, text).Match(&event.Event{}), text)
	}
}

func TestEmptyVolatileAndNamesRefused(t *testing.T) {
	for text, want := range map[string][3]bool{ // empty, volatile, names refused
		" \t":                  {true, false, false},
		"refused since:1h":     {},
		"status:200":           {false, true, false},
		"verdict:valid":        {false, true, false},
		"state:failed,refused": {false, true, true},
		"verdict:expired":      {false, true, true},
		"-state:refused":       {false, true, false},
		"state:*":              {false, true, false},

		"id:1 OR status:200":               {false, true, false},
		"state:refused OR id:1":            {false, true, false},
		"id:1 OR state:refused":            {false, true, false},
		"state:refused OR verdict:expired": {false, true, true},
	} {
		f := parse(t, text)
		assert.Equal(t, want, [3]bool{f.Empty(), f.Volatile(), f.NamesRefused()}, text)
	}
}

func TestSyntaxErrors(t *testing.T) {
	for _, c := range [][3]string{ // the text, what the carets mark, part of the message
		{"a provder:x", "provder", "did you mean provider?"},
		{"headers.x:1", "headers.x", "did you mean header.x?"},
		{"data.id:1", "data.id", "did you mean body.data.id?"},
		{"amount:1", "amount", "write body.amount:"},
		{"state:queued,faild", "faild", "did you mean failed?"},
		{"verdict:good", "good", "one of valid"},
		{"body:x", "body", "needs a name"},
		{"type: x", "type:", "needs a value"},
		{"a, b", ",", "after this comma"},
		{",a", ",", "before this comma"},
		{"a - b", "-", "minus"},
		{`a "b c`, `"b c`, "not closed"},
		{`"a"b`, "b", "closing quote"},
		{`""`, `""`, "empty"},
		{"id:9..3", "9..3", "write 3..9"},
		{"size:big", "big", "not a size"},
		{"status:ok", "ok", "not a status"},
		{"since:2026-13-01", "2026-13-01", "not a time"},
		{"body.a:>x", ">x", "number"},
		{"body.a:>1e9999999999999999", ">1e9999999999999999", "too large"},
	} {
		_, err := Parse(c[0], noon)
		var mistake *SyntaxError
		require.ErrorAs(t, err, &mistake, c[0])
		assert.Equal(t, c[1], c[0][mistake.Start:mistake.End])
		assert.Contains(t, mistake.Message, c[2])
	}
	_, err := Parse("日本 state:faild", noon)
	assert.EqualError(t, err, "unknown state \"faild\"; did you mean failed?\n  日本 state:faild\n             ^^^^^")
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`-type:a.*,b "c \" d"`, "body.n:>=1e9 id:3..9", "since:2h status:5xx", "é*\xff", "a.\x1b[0m:", "state:\"\n\"",
		"id:7 OR -body.n:1 card OR x", "a OR id:1 OR OR id:2", "-body.a:2,body.b:\x1b",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		filter, err := Parse(text, noon)
		if err == nil {
			e := sample()
			require.Equal(t, slices.ContainsFunc(filter.Alternatives(), func(f *Filter) bool { return f.Match(e) }), filter.Match(e))
			return
		}
		var mistake *SyntaxError
		require.ErrorAs(t, err, &mistake)
		require.True(t, 0 <= mistake.Start && mistake.Start < mistake.End && mistake.End <= len(text))
		lines := strings.Split(err.Error(), "\n")
		require.Len(t, lines, 3)
		require.False(t, strings.ContainsFunc(strings.Join(lines, ""), event.Unsafe))
	})
}

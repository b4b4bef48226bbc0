package filter

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
)

func TestORBindsLessTightlyThanASpace(t *testing.T) {
	for text, want := range map[string]bool{
		"id:1 OR id:7":                         true,
		"id:7\tOR\nid:1":                       true,
		"id:1 OR id:2":                         false,
		"id:1 OR id:2 OR body.one:1":           true,
		"id:1 provider:x OR id:7":              true,
		"id:7 OR id:1 provider:x":              true,
		"id:7 body.one:2 OR id:1 body.one:1":   false,
		"nope id:7 OR id:7 card":               true,
		"-id:7 OR -body.one:2":                 true,
		`body.why:"a OR id:7" OR body.one:"2"`: false,
	} {
		assert.Equal(t, want, parse(t, text).Match(sample()), text)
	}
}

func TestORIsAWordElsewhere(t *testing.T) {
	with := &event.Event{Summary: event.Summary{ID: 7}, Body: []byte("Portland, OR, x http://x 12:30 id:7 ORid:7")}
	without := &event.Event{Summary: event.Summary{ID: 7}, Body: []byte("x http://x 12:30 id:7")}
	for _, text := range []string{
		"OR", "OR id:7", "id:7 OR", "x OR id:7", "id:7 OR x", "id:7 or id:7", "id:7 Or id:7", `id:7 "OR" id:7`, "id:7 OR OR id:7",
		"id:7 OR,OR id:7", "id:7 OR http://x", "id:7 OR 12:30", `id:7 OR "id:7"`,
	} {
		f := parse(t, text)
		assert.Len(t, f.Alternatives(), 1, text)
		assert.True(t, f.Match(with), text)
		assert.False(t, f.Match(without), text)
	}
	assert.True(t, parse(t, "id:7 -OR id:7").Match(without))
}

func TestAKeyAfterACommaIsRefused(t *testing.T) {
	for _, c := range [][3]string{ // the text, what the carets mark, part of the message
		{"x body.a:2,body.b:2", ",body.b:2", "write body.a:2 OR body.b:2;"},
		{"-type:a,b,TYPE:c", ",TYPE:c", "write -type:a,b OR TYPE:c;"},
		{"state:failed,status:5xx", ",status:5xx", "write state:failed OR status:5xx;"},
		{`path:"/a",-header.x:1`, ",-header.x:1", `write path:"/a" OR -header.x:1;`},
		{`id:1,query.q:"a b"`, `,query.q:"a`, "write OR between"},
		{"card,provider:stripe", ",provider:stripe", "write OR between"},
	} {
		_, err := Parse(c[0], noon)
		var mistake *SyntaxError
		require.ErrorAs(t, err, &mistake, c[0])
		assert.Equal(t, c[1], c[0][mistake.Start:mistake.End])
		assert.Contains(t, mistake.Message, c[2])
	}
}

func TestAValueInAListMayHoldAColon(t *testing.T) {
	for text, value := range map[string]string{
		`body.a:"2,body.b:2"`:                     "2,body.b:2",
		`body.a:x,"type:bug"`:                     "type:bug",
		"body.a:type:bug,x":                       "type:bug",
		"body.a:x,https://a.test/b":               "https://a.test/b",
		"body.a:x,path://a":                       "path://a",
		"body.a:x,12:30":                          "12:30",
		"body.a:x,2026-12-01T09:30":               "2026-12-01T09:30",
		"body.a:jira:issue_created,jira:issue_up": "jira:issue_up",
	} {
		assert.True(t, parse(t, text).Match(&event.Event{Body: []byte(`{"a":"` + value + `"}`)}), text)
	}
}

func BenchmarkMatch(b *testing.B) {
	for _, text := range []string{"provider:github state:failed", "provider:github body.one:1", "provider:x OR body.one:1"} {
		b.Run(text, func(b *testing.B) {
			f, e := parse(b, text), sample()
			for b.Loop() {
				f.Match(e)
			}
		})
	}
}

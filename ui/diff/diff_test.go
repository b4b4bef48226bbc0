package diff

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

func body(text string) Side { return Side{Body: []byte(text)} }

func headers(pairs ...string) (s Side) {
	for i := 0; i < len(pairs); i += 2 {
		s.Headers = append(s.Headers, verify.Header{Name: pairs[i], Value: pairs[i+1]})
	}
	return s
}

func form(text string) Side {
	s := headers("Content-Type", "application/x-www-form-urlencoded")
	s.Body = []byte(text)
	return s
}

func zipped(text string) Side {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return Side{Body: b.Bytes()}
}

func nested(depth int, inner string) Side {
	return body(strings.Repeat("[\n", depth) + inner + strings.Repeat("\n]", depth))
}

func brief(r *Result) string {
	var all []string
	for _, c := range r.Changes {
		all = append(all, fmt.Sprintf("%s %s>%s", c.Path, c.From, c.To))
	}
	return strings.Join(all, "; ")
}

func shown(r *Result, width int) string {
	var b strings.Builder
	for _, line := range r.Lines(width) {
		b.WriteString(line.String() + "\n")
	}
	return b.String()
}

func TestCompare(t *testing.T) {
	stable := Options{Stable: true}
	for name, c := range map[string]struct {
		a, b       Side
		o          Options
		want, says string
	}{
		"exact numbers":    {a: body(`{"n":9007199254740993}`), b: body(`{"n":9007199254740992}`), want: "body.n 9007199254740993>9007199254740992"},
		"spelling":         {a: body(`[1.0]`), b: body(`[1]`), want: "body.0 1.0>1", says: "spelled differently"},
		"type":             {a: body(`{"n":1}`), b: body(`{"n":"1"}`), want: `body.n 1>"1"`, says: "number became string"},
		"null":             {a: body(`{"a":null}`), b: body(`{"":[ 1 ]}`), want: "body.a null>; body. >[1]"},
		"repeated keys":    {a: body(`[{"a":1,"a":2}]`), b: body(`[{"a":2,"a":1}]`), want: "body.0.a 1>2; body.0.a 2>1", says: "repeats a key"},
		"surrogates":       {a: body(`["\ud800"]`), b: body(`["\ud801"]`), want: `body.0 "\ud800">"\ud801"`},
		"insert, edit":     {a: body(`[{"k":1,"v":1}]`), b: body(`[{"k":0},{"k":1,"v":2}]`), want: `body.0 >{"k":0}; body.1.v 1>2`},
		"no body":          {b: body(`{"a":1}`), want: `body >{"a":1}`},
		"form":             {a: form(`a=1&p=%7B%22n%22:1%7D`), b: form(`a=2&p={"n":2}`), want: `body.a "1">"2"; body.p.n 1>2`},
		"text as a form":   {a: form("one"), b: form("two"), want: `body.line.1 "one">"two"`},
		"repeated headers": {a: headers("X-Tag", "b"), b: headers("x-tag", "a", "X-TAG", "b"), want: `header.x-tag >"a"`},
		"credential":       {a: headers("Cookie", "a"), b: headers("Cookie", "b"), want: `header.cookie "********">"********"`, says: "--reveal"},
		"revealed":         {a: headers("Cookie", "a"), b: headers("Cookie", "b"), o: Options{Reveal: true}, want: `header.cookie "a">"b"`},
		"url":              {a: Side{Method: "PUT", URL: "http://h/a?token=1"}, b: Side{Method: "GET", URL: "http://h/b?n=1"}, want: `method "PUT">"GET"; path "/a">"/b"; query.token "********">; query.n >"1"`},
		"empty parts":      {a: Side{Method: "PUT", URL: "/a", Status: 200}},
		"no response":      {a: OfDelivery(&event.Delivery{Error: "reset"}), b: OfDelivery(&event.Delivery{Status: 200}), want: `error "reset">`},
		"gzip":             {a: zipped(`[1]`), b: zipped(`[2]`), want: "body.0 1>2"},
		"too deep":         {a: nested(1001, "1"), b: nested(1001, "2"), want: `body.line.1002 "1">"2"`, says: "deeper"},
		"far too deep":     {a: nested(20000, "1"), b: nested(20000, "2"), want: `body.line.20001 "1">"2"`, says: "deeper"},
		"text":             {a: body("a\nb\nc\n"), b: body("a\nc\nd\n"), want: `body.line.2 "b">; body.line.3 >"d"`},
		"latin-1":          {a: body("\xe9"), b: body("\xe8"), want: `body.line.1 "\\xe9">"\\xe8"`},
		"binary":           {a: body("\x00a"), b: body("\x00b"), want: `body "2 bytes; at offset 1: 61">"2 bytes; at offset 1: 62"`, says: "offset 1."},
		"terminal codes":   {a: body(`{"\u001b[2J":1}`), b: body(`{}`), want: "body.\x1b[2J 1>", says: `body.\x1b[2J`},
		"ignore":           {a: body(`{"l":[{"p":{"x":1}}],"a.b":1,"ll":1}`), b: body(`{"l":[{"p":{"x":2}}],"a.b":2,"ll":2}`), o: Options{Ignore: []string{"body.l.*.p", "body.a.b"}}, want: "body.ll 1>2", says: "2 changes hidden"},
		"ignore header":    {a: headers("Date", "1"), o: Options{Ignore: []string{"header.Date"}}, says: "1 change hidden"},
		"stable":           {a: body(`{"userId":1,"paid":1,"x":"2026-01-02T03:04:05Z","id":1}`), b: body(`{"userId":2,"paid":2,"x":"2026-01-02T03:04:06Z","id":null}`), o: stable, want: "body.paid 1>2; body.id 1>null", says: "2 changes hidden"},
		"stable headers":   {a: headers("X-Hub-Signature-256", "a"), b: headers("X-Hub-Signature-256", "b"), o: stable, says: "1 change hidden"},
	} {
		t.Run(name, func(t *testing.T) {
			r := Compare(c.a, c.b, c.o)
			assert.Equal(t, c.want, brief(r))
			assert.Equal(t, c.want == "", r.Same())
			assert.Contains(t, shown(r, 0), c.says)
		})
	}
}

func TestLayoutAloneIsReported(t *testing.T) {
	for says, sides := range map[string][2]Side{
		"white space":   {body(`{"a":[1]}`), body("{ \"a\": [ 1 ] }\n")},
		"key order":     {body(`[{"a":1,"b":2}]`), body(`[{"b":2,"a":1}]`)},
		"in escapes":    {body(`["/é"]`), body(`["\/\u00e9"]`)},
		"line ends":     {body("a\r\nb"), body("a\nb\n")},
		"compression":   {body("a"), zipped("a")},
		"of its fields": {form("a=+&b=1"), form("b=1&a=%20")},
		"The query":     {{URL: "/?a=1&b=2"}, {URL: "/?b=2&a=1"}},
	} {
		r := Compare(sides[0], sides[1], Options{})
		assert.False(t, r.Same(), says)
		assert.Equal(t, "only the layout differs", r.Summary(), says)
		assert.Contains(t, shown(r, 0), says)
	}
}

func TestLongValuesShowTheirDifference(t *testing.T) {
	pad := strings.Repeat("é", 5000)
	r := Compare(body(pad+"old"+pad), body(pad+"new"+pad), Options{})
	assert.Regexp(t, `(?s)before.*old.*more.*new`, shown(r, 0))
	assert.Regexp(t, `body │ - 1 +│ \+ 2`, shown(Compare(body("1"), body("2"), Options{}), 110))
}

// series joins n items, of which item writes each.
func series(n int, separator string, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, separator)
}

func TestLongSequences(t *testing.T) {
	const n = 150_000
	a := series(n, "\n", func(i int) string { return fmt.Sprint("a", i) })
	r := Compare(body(a), body(strings.ReplaceAll(a, "a", "b")), Options{})
	require.Equal(t, "150,000 changes", r.Summary())
	assert.Len(t, r.Changes, maxChanges)
	assert.Less(t, len(r.Lines(80)), maxRows+10)
	assert.Contains(t, shown(r, 0), "further changes not shown")

	r = Compare(body(a), body(strings.ReplaceAll(a, "0\n", "0\nnew\n")), Options{})
	assert.Equal(t, "15,000 changes", r.Summary(), "too many edits for the exact alignment")
}

func BenchmarkCompare25MB(b *testing.B) {
	objects := "[" + series(600_000, ",", func(i int) string { return fmt.Sprintf(`{"id":%d,"name":"a%[1]d","ok":true}`, i) }) + "]"
	zeros, lines := "["+strings.Repeat("0,", 12_500_000)+"0]", strings.ReplaceAll(objects[1:], "},", "}\n")
	for name, c := range map[string][2]string{
		"one edit":    {objects, strings.Replace(objects, "a300000", "b", 1)},
		"all objects": {objects, strings.ReplaceAll(objects, `"a`, `"b`)},
		"all digits":  {zeros, strings.ReplaceAll(zeros, "0", "1")},
		"all lines":   {lines, strings.ReplaceAll(lines, `"a`, `"b`)},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			from, to := body(c[0]), body(c[1])
			for b.Loop() {
				Compare(from, to, Options{}).Lines(120)
			}
		})
	}
}

func FuzzCompare(f *testing.F) {
	f.Add(`{"a":[1,2,{"b":"\u00e9"}],"c":1e3}`, `{"c":1000,"a":[2,{"b":"é"}]}`, false)
	f.Add("a=1&b=%7B%22c%22%3A1%7D", "b={}&a=1&a=2", true)
	f.Add("one\r\ntwo\n", "one\n\xff", false)
	f.Fuzz(func(t *testing.T, a, b string, asForm bool) {
		side := body
		if asForm {
			side = form
		}
		r := Compare(side(a), side(b), Options{})
		require.Equal(t, a == b, r.Same())
		require.False(t, strings.ContainsFunc(r.Summary(), event.Unsafe))
		for _, c := range r.Changes {
			require.True(t, c.From == nil || json.Valid(c.From), "%s", c.From)
			require.True(t, c.To == nil || json.Valid(c.To), "%s", c.To)
		}
	})
}

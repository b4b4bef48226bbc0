package pretty

import (
	"bytes"
	"compress/gzip"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/verify"
)

const (
	formType  = "application/x-www-form-urlencoded"
	partsType = "multipart/form-data; boundary=b"
)

func typed(contentType string) verify.Headers {
	return verify.Headers{{Name: "Content-Type", Value: contentType}}
}

func gzipped(text string) string {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func joined(lines []Line) string {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = line.String()
	}
	return strings.Join(texts, "\n")
}

func allRows(doc Doc) []Line { return doc.Rows(0, doc.Last()+1) }

func formatted(body string) Doc {
	doc, _ := BodyDoc(nil, []byte(body), Formatted)
	return doc
}

func TestFormatted(t *testing.T) {
	for _, c := range []struct{ name, contentType, body, kind, want string }{
		{"empty", "", "", "empty", ""},
		{"key order, repeated keys, digits", formType, `{"b":9007199254740993,"b":[1.50e+3,null],"a":{ }}`, "JSON", "{\n  \"b\": 9007199254740993,\n  \"b\": [\n    1.50e+3,\n    null\n  ],\n  \"a\": {}\n}"},
		{"escapes", "", `["\u0645\ud83d\ude00\u001b\u202e\u0022\ud800\n"]`, "JSON", "[\n  \"م😀\\u001b\\u202e\\u0022\\ud800\\n\"\n]"},
		{"scalar", "application/json", `true`, "JSON", "true"},
		{"broken", "", `{"a":x}`, "raw", "(broken JSON at byte 6; shown raw)\n{\"a\":x}"},
		{"cut off", "", `{"a":1,`, "raw", "(broken JSON: it ends too soon; shown raw)\n{\"a\":1,"},
		{"deep", "", strings.Repeat("[", 1001), "raw", "(JSON nested deeper than 1,000 levels; shown raw)\n" + strings.Repeat("[", 1001)},
		{"bracketed text", "", "[error] no", "text", "[error] no"},
		{"form", formType, "a=x+y&p=%7B%22k%22%3A1%7D", "form", "a = x y\np = {\n  \"k\": 1\n}"},
		{"XML", "", "<?xml encoding='ISO-8859-1'?><a x='>'><b>\xe9</b>\n<c/></a>", "XML", "<?xml encoding='ISO-8859-1'?>\n<a x='>'>\n  <b>é</b>\n  <c/>\n</a>"},
		{"multipart", partsType, "--b\r\nA: 1\r\n\r\n[1]\r\n--b--", "multipart", "Part 1  3 B\nA: 1\n[\n  1\n]"},
		{"gzip", "", gzipped("[]"), "gzip → JSON", "[]"},
		{"broken gzip", "", "\x1f\x8b\x08", "raw", "(broken gzip: unexpected EOF; shown raw)\n\\x1f\\x8b\\x08"},
		{"text", "", "a\tb\r\n\n\x1b[2J", "text", "a    b\n\n\\x1b[2J"},
		{"binary", "", "\x00A", "binary", "00000000  00 41" + strings.Repeat(" ", 44) + ".A"},
	} {
		t.Run(c.name, func(t *testing.T) {
			doc, kind := BodyDoc(typed(c.contentType), []byte(c.body), Formatted)
			assert.Equal(t, c.kind, kind)
			assert.Equal(t, c.want, joined(allRows(doc)))
			assert.Equal(t, c.want, joined(slices.Collect(Body(typed(c.contentType), []byte(c.body)))))
		})
	}
}

func TestGzipPastTheLimitIsRaw(t *testing.T) {
	doc := formatted(gzipped(strings.Repeat("0", 64<<20+1)))
	assert.Equal(t, "(gzip that inflates past 64 MiB; shown raw)", joined(doc.Rows(0, 1)))
}

func TestLateSyntaxErrorIsReportedInline(t *testing.T) {
	doc := formatted("[" + strings.Repeat(`"0123456789",`, checkedSize/10) + "oops]")
	assert.Regexp(t, `broken JSON at byte \d+; the rest is shown raw\) oops]$`, joined(doc.Rows(doc.Last(), 1)))
}

func TestRawAndHex(t *testing.T) {
	raw, _ := BodyDoc(nil, []byte("a\t\r\n\xff"), Raw)
	assert.Equal(t, "a\\t\\r\\n\n\\xff", joined(allRows(raw)))

	hex, _ := BodyDoc(nil, []byte("abcdefgh"), Hex)
	hex.Layout(30, 0)
	assert.Equal(t, "00000004  65 66 67 68  efgh", joined(hex.Rows(1, 5)))
	for text, want := range map[string]int{"DE": 0, "66 67": 1} {
		row, found := hex.Find(text, 1, false)
		assert.True(t, found)
		assert.Equal(t, want, row)
	}
}

func TestFoldPathFind(t *testing.T) {
	doc := formatted(`{"items":[{"id":1},{"id":"Needle"}],"z":"needle"}`)
	for row, want := range map[int]string{0: "", 1: "body.items", 3: "body.items.0.id", 7: "body.items.1", 9: "body.z", 99: ""} {
		assert.Equal(t, want, doc.Path(row))
	}
	assert.Equal(t, 2, doc.Fold(3))
	assert.Equal(t, "    {… 1 key},", joined(doc.Rows(2, 1)))
	doc.FoldAll(true)
	assert.Equal(t, "{\n  \"items\": [… 2 items],\n  \"z\": \"needle\"\n}", joined(allRows(doc)))

	row, found := doc.Find("NEEDLE", 1, false)
	require.True(t, found)
	assert.Equal(t, "body.items.1.id", doc.Path(row))
	for _, backward := range []bool{false, true} {
		same, _ := doc.Find("needle", row, backward)
		assert.Equal(t, row, same)
	}
	last, _ := doc.Find("needle", row-1, true)
	assert.Equal(t, "body.z", doc.Path(last))
	first, _ := doc.Find("needle", last+1, false)
	assert.Equal(t, row, first)
	_, found = doc.Find("absent", 0, false)
	assert.False(t, found)
}

func TestLongLineKeepsItsPlace(t *testing.T) {
	doc := formatted(strings.Repeat("x", 20_478) + "needle" + strings.Repeat("x", 20_000))
	doc.Layout(80, 0)
	for _, backward := range []bool{false, true} {
		row, _ := doc.Find("needle", 400, backward)
		assert.Equal(t, 255, row)
	}
	assert.Equal(t, 510, doc.Layout(40, 255))
	assert.InDelta(t, 50, doc.Percent(510), 1)
	assert.Equal(t, 100, doc.Percent(doc.Last()))
}

func TestLinesDocWrapsWithHangingIndent(t *testing.T) {
	doc := LinesDoc([]Line{Text(Plain, "one two three"), nil, Text(Plain, "end")})
	assert.Equal(t, 3, doc.Layout(9, 2))
	assert.Equal(t, "one two \n  three\n\nend", joined(allRows(doc)))
}

func BenchmarkLargeBody(b *testing.B) {
	const size = 25_000_000
	item := `{"id":1234567,"name":"a few words here","tags":["a","b"],"ok":true},`
	for name, text := range map[string]string{
		"JSON":   "[" + strings.Repeat(item, size/len(item)) + `"needle"]`,
		"string": `["` + strings.Repeat("x", size) + `needle"]`,
		"text":   strings.Repeat("word ", size/5) + "needle",
		"Arabic": strings.Repeat("مرحبا ", size/11) + "needle",
		"binary": strings.Repeat("\x00\xff", size/2) + "needle",
	} {
		body := []byte(text)
		open := func() Doc {
			doc, _ := BodyDoc(nil, body, Formatted)
			doc.Layout(80, 0)
			return doc
		}
		run := func(step string, work func()) {
			b.Run(name+"/"+step, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					work()
				}
			})
		}
		run("first", func() { open().Rows(0, 50) })
		run("last", func() { open().Last() })
		run("find", func() { open().Find("needle", 0, false) })
		seen := open()
		seen.Rows(100_000, 50)
		run("near", func() { seen.Rows(99_990, 50) })
	}
}

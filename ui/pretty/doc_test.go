package pretty

import (
	"encoding/json"
	"flag"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hookloupe/storage/event"
)

// checkSeeded runs a property on the same cases each time, unless -rapid.seed is set.
func checkSeeded(t *testing.T, property func(*rapid.T)) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		require.NoError(t, seed.Set("1"))
	}
	rapid.Check(t, property)
}

var fragments = rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
	"{", "}", "[", "]", `"`, `"a":`, ",", "1", `\u`, "<a>", "</a>", "<", ">", "&", "=", " ", "\n", "\r\n", "\t", "\x1b[2J", "\xff",
	"\u202e", "مرحبا", "日本", "👨‍👩‍👧", "🇸🇦", "❤️", "\u200d", "e\u0301", strings.Repeat("long", 300),
}))

func drawText(t *rapid.T) string {
	return strings.Join(rapid.SliceOfN(fragments, 0, 12).Draw(t, "text"), "")
}

func drawJSON(t *rapid.T, depth int) string {
	quoted := func() string {
		text, _ := json.Marshal(drawText(t))
		return strings.ReplaceAll(string(text), "\x7f", `\u007f`)
	}
	kind := rapid.IntRange(0, 3).Draw(t, "kind")
	if depth > 0 && kind == 0 {
		return quoted()
	} else if depth > 3 || depth > 0 && kind == 1 {
		return rapid.SampledFrom([]string{"-0", "1.10", "9007199254740993", "1E+400", "true", "null"}).Draw(t, "scalar")
	}
	members := make([]string, rapid.IntRange(0, 4).Draw(t, "members"))
	for i := range members {
		members[i] = drawJSON(t, depth+1)
		if kind == 2 {
			members[i] = quoted() + " :" + members[i]
		}
	}
	if kind == 2 {
		return "{" + strings.Join(members, ",") + "}"
	}
	return "[" + strings.Join(members, ",\n") + "]"
}

func checkDoc(t require.TestingT, contentType string, body []byte, view View, width int) {
	doc, _ := BodyDoc(typed(contentType), body, view)
	doc.Layout(width, 0)
	rows := allRows(doc)
	require.Equal(t, max(len(rows)-1, 0), doc.Last())
	require.Empty(t, doc.Rows(doc.Last()+1, 1))
	require.Equal(t, joined(rows[len(rows)/2:]), joined(doc.Rows(len(rows)/2, len(rows))))
	for _, row := range rows {
		require.LessOrEqual(t, row.Width(), width, "%q", row)
		require.True(t, utf8.ValidString(row.String()) && !strings.ContainsFunc(row.String(), event.Unsafe), "%q", row)
	}
	doc.Path(doc.Fold(len(rows) / 2))
	doc.Find("a", len(rows)/2, true)
	Private(event.Event{Headers: typed(contentType), Body: body})
}

func TestRowsFitAndAreSafe(t *testing.T) {
	checkSeeded(t, func(t *rapid.T) {
		body := drawText(t)
		if rapid.Bool().Draw(t, "JSON") {
			body = drawJSON(t, 0)
		}
		contentType := rapid.SampledFrom([]string{"", formType, "text/xml", "application/json"}).Draw(t, "type")
		checkDoc(t, contentType, []byte(body), View(rapid.IntRange(0, 2).Draw(t, "view")), rapid.IntRange(1, 90).Draw(t, "width"))
	})
}

func TestJSONKeepsItsTokens(t *testing.T) {
	tokens := func(text string) (all []json.Token) {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
			all = append(all, token)
		}
		return all
	}
	checkSeeded(t, func(t *rapid.T) {
		body := drawJSON(t, 0)
		require.Equal(t, tokens(body), tokens(joined(allRows(formatted(body)))))
		require.True(t, json.Valid(Private(event.Event{Body: []byte(body)}).Body))
	})
}

func TestTheEndIsReachable(t *testing.T) {
	checkSeeded(t, func(t *rapid.T) {
		doc := formatted("[" + drawJSON(t, 0) + `,{"end":"Ω-the-End"}]`)
		doc.Layout(rapid.IntRange(1, 90).Draw(t, "width"), 0)
		doc.FoldAll(rapid.Bool().Draw(t, "folded"))
		row, found := doc.Find("ω-THE-end", rapid.IntRange(0, doc.Last()).Draw(t, "from"), rapid.Bool().Draw(t, "backward"))
		require.True(t, found)
		require.Contains(t, joined(doc.Rows(row, 1)), "Ω")
		require.Equal(t, "body.1.end", doc.Path(row))
		require.Equal(t, "]", joined(doc.Rows(doc.Last(), 9)))
	})
}

func FuzzBodyDoc(f *testing.F) {
	f.Add("", []byte(`{"a":["\ud83d\ude00",1e3]}`), uint8(7))
	f.Add("text/xml", []byte("<a b='c'><![CDATA[x]]></a><"), uint8(0))
	f.Add(formType, []byte("a=%7B%7D&&=&b"), uint8(30))
	f.Add(partsType, []byte("--b\r\n\r\nx\r\n--b--"), uint8(80))
	f.Fuzz(func(t *testing.T, contentType string, body []byte, width uint8) {
		for _, view := range []View{Formatted, Raw, Hex} {
			checkDoc(t, contentType, body, view, int(width)+1)
		}
	})
}

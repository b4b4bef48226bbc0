package pretty

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestSafe(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[2J\x7f": `\x1b[2J\x7f`, "\r\n\t": `\r\n\t`, "\u009b\u202e\ufeff": `\u009b\u202e\ufeff`, "\xff\xc3": `\xff\xc3`, "مرحبا 😀": "مرحبا 😀",
	} {
		assert.Equal(t, want, Safe(text))
	}
}

func TestFit(t *testing.T) {
	for _, c := range []struct {
		text    string
		columns int
		want    string
	}{
		{"abc", 3, "abc"}, {"abc", 2, "a…"}, {"abc", 0, ""}, {"abc", -1, ""}, {"日本語", 4, "日… "}, {"日", 1, "…"},
		{"مرحبا", 6, "مرحبا "}, {"😀😀", 3, "😀…"}, {"👨‍👩‍👧", 6, "👨👩👧"}, {"e\u0301x", 2, "e\u0301x"},
	} {
		assert.Equal(t, c.want, Text(Plain, c.text).Fit(c.columns).String(), "%q in %d", c.text, c.columns)
	}
}

func TestWrap(t *testing.T) {
	assert.Equal(t, "one two \n  three", joined(Text(Plain, "one two three").Wrap(9, 2)))
	assert.Equal(t, "日\n本", joined(Text(Plain, "日本").Wrap(3, 0)))
	assert.Equal(t, "a\nb", joined(Text(Plain, "ab").Wrap(-1, 4)))
	assert.Len(t, Line(nil).Wrap(5, 0), 1)
}

func TestFitRightAndWrapRespectTheWidth(t *testing.T) {
	checkSeeded(t, func(t *rapid.T) {
		line, columns := Text(Key, drawText(t)).Add(Plain, drawText(t)), rapid.IntRange(-2, 40).Draw(t, "columns")
		require.Equal(t, max(columns, 0), line.Fit(columns).Width())
		require.Equal(t, max(columns, 0), line.Right(columns).Width())
		for _, row := range line.Wrap(columns, 3) {
			require.LessOrEqual(t, row.Width(), max(columns, 1))
		}
	})
}

func TestHighlight(t *testing.T) {
	line := Text(Key, "xÉ").Add(String, "ay éA")
	assert.Equal(t, Line{{"x", Key}, {"Éa", Match}, {"y ", String}, {"éA", Match}}, line.Highlight("éa"))
	assert.Equal(t, Text(Key, "xÉ").Add(String, "ay éA"), line.Highlight(""))
}

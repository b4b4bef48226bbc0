package filter

import (
	"flag"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hookloupe/storage/event"
)

// check runs a property from a fixed seed, unless -rapid.seed gives another.
func check(t *testing.T, property func(*rapid.T)) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		require.NoError(t, flag.Set("rapid.seed", "1"))
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			property(t)
		}
	})
}

func TestTermsCombineAsInTheModel(t *testing.T) {
	letters := rapid.StringMatching(`[xyXY]{1,2}`)
	check(t, func(t *rapid.T) {
		provider, field := letters.Draw(t, "provider"), rapid.StringMatching(`[xyXY]{1,2}(or)?`).Draw(t, "field")
		e := &event.Event{Summary: event.Summary{Provider: provider}, Body: []byte(`{"a":"` + field + `"}`)}
		model := map[string]func(string) bool{
			"provider:": func(v string) bool { return strings.EqualFold(v, provider) },
			"body.a:":   func(v string) bool { return strings.EqualFold(v, field) },
			"":          func(v string) bool { return strings.Contains(strings.ToLower(field), strings.ToLower(v)) },
		}
		// held is whether a side before the last OR holds, and holds whether the last side does.
		text, held, holds, lastKey := "", false, true, ""
		for range rapid.IntRange(0, 5).Draw(t, "terms") {
			sign := rapid.SampledFrom([]string{"", "-"}).Draw(t, "sign")
			key := rapid.SampledFrom([]string{"provider:", "body.a:", ""}).Draw(t, "key")
			values := rapid.SliceOfN(letters, 1, 3).Draw(t, "values")
			if rapid.Bool().Draw(t, "or") {
				text += " OR"
				if lastKey != "" && key != "" {
					held, holds = held || holds, true
				} else {
					holds = holds && model[""]("OR")
				}
			}
			text += " " + sign + key + strings.Join(values, ",")
			holds = holds && slices.ContainsFunc(values, model[key]) == (sign == "")
			lastKey = key
		}
		f, want := parse(t, text), held || holds
		require.Equal(t, want, f.Match(e), text)
		if want || !f.NeedsRequest() {
			require.Equal(t, want, f.MatchSummary(&e.Summary), text)
		}
	})
}

func TestWordsAreFoundAsInTheModel(t *testing.T) {
	letter := rapid.RuneFrom([]rune("aAbB/@`[{éÉя😀"))
	check(t, func(t *rapid.T) {
		word, plain := rapid.StringOfN(letter, 1, 4, -1).Draw(t, "word"), rapid.StringOfN(letter, 0, 60, -1).Draw(t, "text")
		var escaped []byte
		for _, unit := range utf16.Encode([]rune(plain)) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
		f, want := parse(t, word), strings.Contains(strings.ToLower(plain), strings.ToLower(word))
		require.Equal(t, want, f.Match(&event.Event{Body: []byte(plain)}))
		want = want || strings.Contains(string(escaped), strings.ToLower(word))
		require.Equal(t, want, f.Match(&event.Event{Body: escaped}))
	})
}

func TestNeedleFindsTheFirstPlace(t *testing.T) {
	check(t, func(t *rapid.T) {
		word := rapid.StringMatching(`a{0,9}[ab]e?`).Draw(t, "word")
		text := strings.Repeat("A", rapid.IntRange(0, 300).Draw(t, "run")) + rapid.StringMatching(`[aAbBeE]{0,40}`).Draw(t, "text")
		n := newNeedle([]byte(word))
		require.Equal(t, strings.Index(strings.ToLower(text), word), n.index([]byte(text)))
	})
}

func TestNumbersCompareAsRationals(t *testing.T) {
	number := rapid.StringMatching(`-?(0|[19][01]{0,20})(\.[01]{1,3})?([eE][-+]?[0-3])?`)
	check(t, func(t *rapid.T) {
		a, b := number.Draw(t, "a"), number.Draw(t, "b")
		x, _ := new(big.Rat).SetString(a)
		y, _ := new(big.Rat).SetString(b)
		order := x.Cmp(y)
		for sign, want := range map[string]bool{"": order == 0, ">": order > 0, ">=": order >= 0, "<": order < 0, "<=": order <= 0} {
			require.Equal(t, want, parse(t, "body.n:"+sign+b).Match(&event.Event{Body: []byte(`{"n":` + a + `}`)}), sign)
		}
	})
}

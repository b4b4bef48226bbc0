package filter

import (
	"bytes"
	"context"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hookloupe/storage/event"
	"hookloupe/storage/internal/budget"
	"hookloupe/verify"
)

var formType = verify.Headers{{Name: "Content-Type", Value: "application/x-www-form-urlencoded"}}

func TestAWordIsFoundInPiecesAsInTheWhole(t *testing.T) {
	text := func(most int, tokens ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(tokens), 1, most), func(parts []string) string { return strings.Join(parts, "") })
	}
	words := text(4, "a", "B", "é", "😀", "*", "/", " ", `\`)
	bodies := text(30, "a", "A", "b", "É", "😀", `\/`, `\u00e9`, `\ud83d\ude00`, `\\`, `\`, "+", "%41", "%C3%A9", "%5Cu0062", "%", "\xc3")
	check(t, func(t *rapid.T) {
		e := &event.Event{Headers: formType, Body: []byte(bodies.Draw(t, "body"))}
		w, r := newWord(value{text: words.Draw(t, "word")}), &request{Request: e.Request(), ctx: context.Background()}
		want := w.inJSON(e.Body) || w.inEncoded(string(e.Body))
		for size := 1; size < 16; size++ {
			require.Equal(t, want, w.inLargeBody(r, size), "pieces of %d", size)
		}
	})
}

func zeros(size int) []byte {
	return slices.Concat([]byte(`{"a":[`), bytes.Repeat([]byte("0,"), size/2), []byte(`7,"\u00c9"]}`))
}

func TestALargeBodyIsMatchedWithoutCopies(t *testing.T) {
	plain := zeros(budget.Small + 100)
	e := &event.Event{Body: compress(t, plain)}
	f := parse(t, "body.a.*:7 -body.a.*:8 é -absent")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	assert.True(t, f.Match(e))
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(3*len(plain)))

	_, ok := f.MatchSmall(e)
	assert.False(t, ok)
	matches, ok := parse(t, "-header.x:1").MatchSmall(e)
	assert.True(t, matches && ok, "a header needs no body")
}

func TestAGzipTrailerIsOnlyAHint(t *testing.T) {
	whole := compress(t, zeros(budget.Small+100))
	for name, body := range map[string][]byte{
		"two members":   slices.Concat(whole, compress(t, []byte(" "))),
		"a size of 0":   slices.Concat(whole[:len(whole)-4], []byte{0, 0, 0, 0}),
		"a size of 4 G": slices.Concat(whole[:len(whole)-4], []byte{255, 255, 255, 255}),
		"no trailer":    whole[:len(whole)-8],
	} {
		assert.True(t, parse(t, "é").Match(&event.Event{Body: body}), name)
	}
}

func TestAMatchEndsWithItsContext(t *testing.T) {
	e := &event.Event{Body: zeros(budget.Small + 100)}
	ctx, cancel := context.WithCancel(t.Context())
	tested := 0
	f := &Filter{request: []predicate[*request]{func(r *request) bool {
		return !r.hasField("body.a.*", func(string) bool { cancel(); tested++; return false })
	}}}
	matches, err := f.MatchContext(ctx, e)
	assert.ErrorIs(t, err, context.Canceled)
	assert.False(t, matches)
	assert.Equal(t, cancelCheckInterval, tested)

	release, err := largeBodies.Take(t.Context(), budget.Total)
	require.NoError(t, err, "the match gave its share back")
	release()
}

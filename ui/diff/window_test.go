package diff

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func inWindows(t require.TestingT, size int, a, b string) *Result {
	result, err := compare(context.Background(), body(a), body(b), Options{}, size)
	require.NoError(t, err)
	return result
}

func TestTheChangesFoundInWindowsGiveB(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := drawTwo(t)
		require.Equal(t, b, apply(t, "body", a, inWindows(t, rapid.IntRange(1, 7).Draw(t, "size"), a, b).Changes))
	})
}

func TestAnInsertionIsOneChangeWhereverTheWindowsEnd(t *testing.T) {
	a := strings.Split(series(50, ",", strconv.Itoa), ",")
	for at := range len(a) + 1 {
		b := slices.Insert(slices.Clone(a), at, "-1")
		added := []Change{{Path: "body." + strconv.Itoa(at), Kind: Added, To: []byte("-1")}}
		assert.Equal(t, added, inWindows(t, 8, array(a), array(b)).Changes)
		removed := []Change{{Path: "body.line." + strconv.Itoa(at+1), Kind: Removed, From: []byte(`"-1"`)}}
		assert.Equal(t, removed, inWindows(t, 8, strings.Join(b, "\n"), strings.Join(a, "\n")).Changes)
	}
}

func TestAnObjectWithTooManyKeys(t *testing.T) {
	const a = `{"a":1,"b":2,"c":3,"d":4}`
	changed := inWindows(t, 2, a, `{"a":1,"b":5,"c":3,"e":4}`)
	assert.Len(t, changed.Changes, 3, "keys in the same order are still paired")
	assert.Empty(t, changed.Notes)
	whole := inWindows(t, 2, a, `{"z":0,`+a[1:])
	require.Len(t, whole.Changes, 1)
	assert.Equal(t, a, string(whole.Changes[0].From))
	assert.Contains(t, whole.Notes[0], "too many keys")
}

func TestJSONWithTooManyContainersIsComparedAsText(t *testing.T) {
	d, note := parse("[" + strings.Repeat("{},", maxContainers) + "1]")
	assert.Nil(t, d)
	assert.Contains(t, note, "over 2 million objects and arrays")
}

func TestAComparisonEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	c := newComparison(ctx, Options{}, 4)
	a, b := splitLines(strings.Repeat("a\n", 100)), splitLines(strings.Repeat("b\n", 100))
	visited := 0
	walkWindows(c, &a, &b, nil, func(int, int) { cancel(); visited++ })
	assert.Equal(t, 4, visited)
	_, err := CompareContext(ctx, body("[1]"), body("[2]"), Options{})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestAStringHashesAsWhatItStandsFor(t *testing.T) {
	escapes := rapid.SampledFrom([]string{"a", "é", `\"`, `\\`, `\/`, `\b`, `\f`, `\n`, `\r`, `\t`, `\u00E9`, `\ud83d\ude00`, "u"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(escapes).Draw(t, "text"), "")
		require.Equal(t, hash(unquote(`"`+text+`"`)), stringHash(text))
	})
}

package diff

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// TestMain seeds the properties; -rapid.seed=0 draws a fresh seed.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "500")
	os.Exit(m.Run())
}

// values draws compact JSON with sorted keys, from few parts so that two overlap.
func values(depth int) *rapid.Generator[string] {
	scalars := rapid.SampledFrom([]string{"1", "1.0", "2", "9007199254740993", "null", "true", `""`, `"مرحبا 👩‍👩‍👧 漢"`, `"\u001b[2J"`})
	if depth == 0 {
		return scalars
	}
	inner := values(depth - 1)
	arrays := rapid.Map(rapid.SliceOfN(inner, 0, 6), array)
	objects := rapid.Map(rapid.MapOfN(rapid.SampledFrom([]string{"a", "b", "c"}), inner, 0, 3), object)
	return rapid.OneOf(arrays, objects, scalars)
}

func array(elements []string) string { return "[" + strings.Join(elements, ",") + "]" }

func object(members map[string]string) string {
	keys := slices.Sorted(maps.Keys(members))
	return "{" + series(len(keys), ",", func(i int) string { return quote(keys[i]) + ":" + members[keys[i]] }) + "}"
}

func drawTwo(t *rapid.T) (a, b string) {
	arrays := rapid.Map(rapid.SliceOfN(values(2), 0, 8), array)
	return arrays.Draw(t, "a"), arrays.Draw(t, "b")
}

func TestAValueEqualsItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := values(3).Draw(t, "a")
		require.True(t, Compare(body(a), body(a), Options{}).Same())
		require.Empty(t, Compare(body(a), body(strings.ReplaceAll(a, ",", " ,\n")), Options{}).Changes)
	})
}

func TestSwappingSidesSwapsTheResult(t *testing.T) {
	position := regexp.MustCompile(`\d+`)
	rapid.Check(t, func(t *rapid.T) {
		a, b := drawTwo(t)
		var there, back []string
		for _, c := range Compare(body(a), body(b), Options{}).Changes {
			there = append(there, position.ReplaceAllString(c.Path, "*")+" "+string(c.From)+">"+string(c.To))
		}
		for _, c := range Compare(body(b), body(a), Options{}).Changes {
			back = append(back, position.ReplaceAllString(c.Path, "*")+" "+string(c.To)+">"+string(c.From))
		}
		require.ElementsMatch(t, there, back)
	})
}

// apply makes the changes at and under path to the value that is there.
func apply(t *rapid.T, path, value string, changes []Change) string {
	find := func(path string, kind Kind) (Change, bool) {
		if i := slices.IndexFunc(changes, func(c Change) bool { return c.Path == path && c.Kind == kind }); i >= 0 {
			return changes[i], true
		}
		return Change{}, false
	}
	if c, ok := find(path, Changed); ok {
		require.Equal(t, value, string(c.From))
		return string(c.To)
	}
	switch value[0] {
	case '[':
		var old []json.RawMessage
		require.NoError(t, json.Unmarshal([]byte(value), &old))
		var elements []string
		for i := 0; ; {
			at := path + "." + strconv.Itoa(len(elements))
			if _, ok := find(path+"."+strconv.Itoa(i), Removed); ok {
				i++
			} else if c, ok := find(at, Added); ok {
				elements = append(elements, string(c.To))
			} else if i < len(old) {
				elements = append(elements, apply(t, at, string(old[i]), changes))
				i++
			} else {
				return array(elements)
			}
		}
	case '{':
		var old map[string]json.RawMessage
		require.NoError(t, json.Unmarshal([]byte(value), &old))
		members := map[string]string{}
		for _, key := range []string{"a", "b", "c"} {
			if c, ok := find(path+"."+key, Added); ok {
				members[key] = string(c.To)
			} else if _, gone := find(path+"."+key, Removed); !gone && old[key] != nil {
				members[key] = apply(t, path+"."+key, string(old[key]), changes)
			}
		}
		return object(members)
	}
	return value
}

func TestApplyingTheChangesGivesB(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := drawTwo(t)
		require.Equal(t, b, apply(t, "body", a, Compare(body(a), body(b), Options{}).Changes))
	})
}

func TestOneInsertionIsOneChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := rapid.SliceOf(values(2)).Draw(t, "a")
		b := slices.Insert(slices.Clone(a), rapid.IntRange(0, len(a)).Draw(t, "at"), values(2).Draw(t, "new"))
		changes := Compare(body(array(a)), body(array(b)), Options{}).Changes
		require.Len(t, changes, 1)
		require.Equal(t, Added, changes[0].Kind)
	})
}

func TestLinesFitAndAreSafe(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := drawTwo(t)
		if rapid.Bool().Draw(t, "text") {
			a = rapid.String().Draw(t, "a")
		}
		width := rapid.IntRange(1, 160).Draw(t, "width")
		for _, line := range Compare(body(a), body(b), Options{}).Lines(width) {
			require.LessOrEqual(t, line.Width(), width)
			require.NotContains(t, line.String(), "\x1b")
		}
	})
}

package events

import (
	"flag"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hookloupe/capture/inspector"
	"hookloupe/storage/event"
)

func TestAnyKeysAtAnySizeKeepTheFrameStraight(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	service := &inspector.File{Path: fill(t, 40, smallBody)}
	keys := []string{
		"j", "k", "g", "G", "pgup", "pgdown", "enter", "esc", "tab", "[", "]", "/", "n", "N", "1", "m", "a", "d",
		"i", "z", "v", "*", "?", "o", "y",
	}
	rapid.Check(t, func(rt *rapid.T) {
		r := newRig(t, service, 80, 24)
		rt.Repeat(map[string]func(*rapid.T){
			"key": func(rt *rapid.T) { r.keys(rapid.SliceOfN(rapid.SampledFrom(keys), 1, 3).Draw(rt, "keys")...) },
			"resize": func(rt *rapid.T) {
				r.do(
					tea.WindowSizeMsg{
						Width:  rapid.IntRange(0, 170).Draw(rt, "width"),
						Height: rapid.IntRange(0, 45).Draw(rt, "height"),
					},
				)
			},
			"mouse": func(rt *rapid.T) {
				x := rapid.IntRange(0, 170).Draw(rt, "x")
				y := rapid.IntRange(0, 45).Draw(rt, "y")
				r.do(tea.MouseClickMsg{X: x, Y: y, Button: tea.MouseLeft})
				r.do(tea.MouseWheelMsg{X: x, Y: y, Button: tea.MouseWheelDown})
			},
			"": func(rt *rapid.T) {
				lines := r.lines()
				require.LessOrEqual(rt, len(lines), max(r.height, 1))
				for i, line := range lines {
					// Both ways in which terminals count columns.
					for _, width := range []int{ansi.StringWidth(line.String()), ansi.StringWidthWc(line.String())} {
						if i < len(lines)-2 {
							require.Equal(rt, r.width, width, line.String())
						}
						require.LessOrEqual(rt, width, r.width, line.String())
					}
				}
			},
		})
	})
}

func TestEveryRowOfALongListCanBeReached(t *testing.T) {
	const n = 5000
	r := newRig(t, &inspector.File{Path: fill(t, n, smallBody)}, 80, 24)
	for want := n; want > n-400; want-- {
		require.Equal(t, event.ID(want), r.list.current().ID)
		r.keys("k")
	}
	require.Less(t, len(r.list.rows), 200)
	r.keys("g")
	require.Equal(t, event.ID(1), r.list.current().ID)

	r.keys("/", "body.n:>2500", "enter", "g")
	require.Equal(t, n/2, r.search.len())
	for i := range 300 {
		require.Equal(t, r.search.id(i), r.list.current().ID)
		r.keys("j")
	}
}

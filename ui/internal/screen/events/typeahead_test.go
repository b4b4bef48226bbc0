package events

import (
	"flag"
	"slices"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hookloupe/capture/inspector"
	"hookloupe/storage/event"
)

// burst delivers all the keys before any command has run.
func (r rig) burst(keys ...string) {
	var cmds tea.BatchMsg
	for _, key := range keys {
		if _, cmd := r.Update(keyPress(key)); cmd != nil {
			cmds = append(cmds, cmd)
		}
	}
	r.do(cmds)
}

func TestKeysInABurstAreNotLost(t *testing.T) {
	service := &inspector.File{Path: fill(t, 500, smallBody)}
	for want, keys := range map[event.ID][]string{
		3:   {"g", "j", "j"},
		498: {"g", "G", "k", "k"},
		200: slices.Repeat([]string{"k"}, 300),
		181: append([]string{"g"}, slices.Repeat([]string{"pgdown"}, 10)...),
	} {
		r := newRig(t, service, 80, 24)
		r.burst(keys...)
		assert.Equal(t, want, r.list.current().ID)
	}
}

func TestKeysBeforeTheFirstRowsAreNotLost(t *testing.T) {
	session := newRig(t, &inspector.File{Path: fill(t, 500, smallBody)}, 80, 24).options.Session
	r := rig{New(t.Context(), Options{Session: session})}
	r.burst("g", "j", "j", "m")
	r.do(tea.WindowSizeMsg{Width: 80, Height: 24})
	r.refresh()
	assert.Equal(t, map[event.ID]bool{3: true}, r.marks)
}

func TestABurstEndsOnTheSameScreenAsSlowKeys(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	path := everyState(t)
	steps := [][]string{
		{"j"}, {"k"}, {"g"}, {"G"}, {"enter"}, {"esc"}, {"]"}, {"["}, {"m"}, {"d"}, {"z"}, {"v"}, {"o"}, {"*"},
		{"/", "charge", "enter"},
	}
	rapid.Check(t, func(rt *rapid.T) {
		keys := slices.Concat(rapid.SliceOfN(rapid.SampledFrom(steps), 1, 8).Draw(rt, "keys")...)
		size := tea.WindowSizeMsg{Width: 80, Height: 24}
		slow, fast := goldenRig(t, path, size), goldenRig(t, path, size)
		slow.keys(keys...)
		fast.burst(keys...)
		require.Equal(rt, slow.screen(), fast.screen())
	})
}

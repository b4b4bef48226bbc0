package storage

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
)

func TestARefusedEventWithANoteIsEvictedLast(t *testing.T) {
	s, err := Open(filepath.Join(t.TempDir(), "events.db"), Options{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	s.limits.count = 2
	refuse := func() {
		summary := event.Summary{Method: "POST", URL: "/", State: event.Refused, Note: "from a source"}
		_, err := s.AppendFrom(Bookmark{}, []*Arrival{{Event: event.Event{Summary: summary}}})
		require.NoError(t, err)
	}
	refuse()
	_, err = s.SetNote([]event.ID{1}, "forged?")
	require.NoError(t, err)
	for range 3 {
		refuse()
	}
	page, err := s.Page(Query{})
	require.NoError(t, err)
	notes := map[event.ID]string{}
	for _, e := range page.Events {
		notes[e.ID] = e.Note
	}
	assert.Equal(t, map[event.ID]string{1: "forged?", 4: ""}, notes)
}

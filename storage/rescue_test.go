//go:build unix

package storage

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
)

// newRescuingFixture returns a store with one event, and its rescues as they happen.
func newRescuingFixture(t *testing.T) (*fixture, chan Rescue) {
	rescues := make(chan Rescue, 10)
	f := newFixture(t, Options{Rescued: func(r Rescue, err error) {
		if err == nil {
			rescues <- r
		}
	}})
	f.add(arrival(1, "before", "a"))
	return f, rescues
}

// otherDatabase returns the bytes of a database with three events.
func otherDatabase(t *testing.T) []byte {
	f := newFixture(t, Options{})
	for range 3 {
		f.add(arrival(0, "other"))
	}
	data, err := os.ReadFile(f.path)
	require.NoError(t, err)
	return data
}

func TestAFileThatLosesItsNameDuringACommitIsSavedBeforeTheReply(t *testing.T) {
	f, rescues := newRescuingFixture(t)
	require.NoError(t, f.update(0, func(t *txn) error {
		if err := os.RemoveAll(filepath.Dir(f.path)); err != nil {
			return err
		}
		return t.meta.Put(keyPaused, bytesOf(1))
	}))
	require.Len(t, rescues, 1)
	r := <-rescues
	assert.Equal(t, []string{r.To}, Rescued(f.path))
	assert.Equal(t, event.Duplicate, f.add(arrival(1, "after", "a")).State)
	f.compactNow()
	assert.NoFileExists(t, f.path)

	f.path = r.To
	f.reopen()
	assert.True(t, f.stats().Paused)
	assert.Equal(t, []event.ID{1, 2}, f.ids(Query{}))
}

func TestACommitFailsIfTheFileIsOverwrittenDuringIt(t *testing.T) {
	f, rescues := newRescuingFixture(t)
	other := otherDatabase(t)
	require.Error(t, f.update(0, func(*txn) error { return os.WriteFile(f.path, other, 0o600) }))
	assert.True(t, (<-rescues).Overwritten)
	assert.EqualValues(t, 2, f.add(arrival(1, "after", "a")).ID, "no id is used again")
}

func TestAFileThatCannotBeSavedGetsNoCommitButCanBeBackedUp(t *testing.T) {
	f, rescues := newRescuingFixture(t)
	folder := filepath.Dir(f.path)
	f.writing.Lock() // or the store might rescue itself between the next two
	require.NoError(t, os.RemoveAll(folder))
	require.NoError(t, os.WriteFile(folder, []byte("a file where the folder was"), 0o600))
	f.writing.Unlock()
	_, err := f.Append(arrival(0, "refused"))
	require.ErrorContains(t, err, "cannot be saved")
	assert.Empty(t, rescues)
	events, err := f.Backup(t.Context(), tempPath(t))
	require.NoError(t, err)
	assert.Equal(t, 1, events)
}

func TestAStoreThatMayNotMoveFailsItsCommits(t *testing.T) {
	f := newFixture(t, Options{})
	require.NoError(t, os.Remove(f.path))
	_, err := f.Append(arrival(0, "x"))
	require.ErrorContains(t, err, "was deleted or moved while this command was writing")
	assert.Empty(t, Rescued(f.path))
}

func TestACompactionNeverReplacesARestoredFile(t *testing.T) {
	f, _ := newRescuingFixture(t)
	other, restored := otherDatabase(t), tempPath(t)
	require.NoError(t, os.WriteFile(restored, other, 0o600))
	_, _, err := f.CompactContext(beforeEachStep{t.Context(), func() { _ = os.Rename(restored, f.path) }})
	require.ErrorContains(t, err, "meanwhile")
	data, err := os.ReadFile(f.path)
	require.NoError(t, err)
	assert.Equal(t, other, data)
}

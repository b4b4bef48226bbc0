package storage

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
)

// entries returns every value and sequence under b, by its path.
func entries(b *bucket, path string, all map[string]string) map[string]string {
	all[path] = fmt.Sprint("sequence ", b.Sequence())
	_ = b.ForEach(func(key, value []byte) error {
		if inner := b.Bucket(key); inner != nil {
			entries(inner, fmt.Sprintf("%s/%q", path, key), all)
		} else {
			all[fmt.Sprintf("%s/%q", path, key)] = string(value)
		}
		return nil
	})
	return all
}

func (f *fixture) entries() (all map[string]string) {
	require.NoError(f.t, f.view(func(t *txn) error {
		all = entries(t.tx, "", map[string]string{})
		return nil
	}))
	return all
}

func openCopy(t *testing.T, path string) *fixture {
	s, err := Open(path, Options{ReadOnly: true})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return &fixture{s, t}
}

// changeAtRandom makes one of every kind of commit, to an event that may not exist.
func (f *fixture) changeAtRandom(random *rand.Rand) {
	ids := []event.ID{1 + event.ID(random.Int64N(int64(f.stats().Last)))}
	target := fmt.Sprint("target", random.IntN(6))
	var err error
	switch random.IntN(9) {
	case 0:
		f.add(arrival(byte(random.IntN(20)), string(noise(random.IntN(2*largeValue))), target))
	case 1:
		f.add(refusal("", 1))
	case 2:
		f.attempt(ids[0], "a", event.Delivered)
	case 3:
		_, err = f.Delete(ids)
	case 4:
		_, err = f.SetNote(ids, target)
	case 5:
		_, err = f.Move(ids, "a", target, "")
	case 6:
		err = f.SetPaused(random.IntN(2) == 0)
	case 7:
		_, err = f.AppendFrom(Bookmark{Name: target, Value: []byte(target)}, nil)
	case 8:
		_, err = f.Admit(&Arrival{Event: event.Event{Summary: event.Summary{ID: f.stats().Last}}})
	}
	require.NoError(f.t, err)
}

// beforeEachStep is a context that runs a function whenever a copy asks whether to go on.
type beforeEachStep struct {
	context.Context
	run func()
}

func (c beforeEachStep) Err() error {
	c.run()
	return c.Context.Err()
}

// fillForSteps stores enough for a copy to take several steps.
func (f *fixture) fillForSteps() {
	// The tests commit while a copy has a snapshot open, for which a growing map would wait.
	// On Windows the map starts small.
	f.reopenWithMap(256<<20, func() {})
	var arrivals []*Arrival
	for i := range 60 {
		arrivals = append(arrivals, arrival(byte(i), string(noise(i%2*copyStep/10+100)), "a"))
	}
	_, err := f.AppendAll(arrivals)
	require.NoError(f.t, err)
}

func TestACopyEqualsTheStoreWhateverChangesMeanwhile(t *testing.T) {
	for seed := range uint64(3) {
		f, random := newFixture(t, Options{}), rand.New(rand.NewPCG(seed, 1))
		f.fillForSteps()
		steps := 0
		var want map[string]string
		path := tempPath(t)
		// That these commits return at all shows that the copy does not keep writes out.
		events, err := f.Backup(beforeEachStep{t.Context(), func() {
			steps++
			if f.changed == nil && want == nil { // the last round has its snapshot, and must not see later commits
				want = f.entries()
			}
			for range 25 {
				f.changeAtRandom(random)
			}
		}}, path)
		require.NoError(t, err)
		require.Greater(t, steps, 3)
		backup := openCopy(t, path)
		require.Equal(t, want, backup.entries(), "seed %d", seed)
		require.Len(t, backup.ids(Query{}), events)
		backup.audit()
	}
}

func TestACompactionKeepsWhatIsCommittedMeanwhile(t *testing.T) {
	f, random := newFixture(t, Options{}), rand.New(rand.NewPCG(4, 1))
	f.fillForSteps()
	var want map[string]string
	steps := 0
	_, _, err := f.CompactContext(beforeEachStep{t.Context(), func() {
		if f.changed == nil { // the last round, for which writes wait
			return
		}
		steps++
		for range 25 {
			f.changeAtRandom(random)
		}
		want = f.entries()
	}})
	require.NoError(t, err)
	require.Greater(t, steps, 3)
	f.reopen()
	require.Equal(t, want, f.entries())
}

func TestACopyEndsThoughEventsArriveFasterThanItCopies(t *testing.T) {
	f := newFixture(t, Options{})
	f.fillForSteps()
	path, body := tempPath(t), string(noise(copyStep/2))
	_, err := f.Backup(beforeEachStep{t.Context(), func() {
		f.add(arrival(0, body))
		f.add(arrival(0, body))
	}}, path)
	require.NoError(t, err)
	openCopy(t, path).audit()
}

func TestAnInterruptedCopyLeavesNoFile(t *testing.T) {
	f := newFixture(t, Options{})
	f.add(arrival(0, "x"))
	ctx, cancel := context.WithCancel(t.Context())
	folder := filepath.Dir(f.path)
	_, err := f.Backup(beforeEachStep{ctx, cancel}, filepath.Join(folder, "backup.db"))
	require.ErrorIs(t, err, context.Canceled)
	_, _, err = f.CompactContext(ctx)
	require.ErrorIs(t, err, context.Canceled)
	files, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Len(t, files, 1)
	assert.Nil(t, f.changed)
}

func TestABackupNeverReplacesAFile(t *testing.T) {
	f := newFixture(t, Options{})
	f.add(arrival(0, "x"))
	_, err := f.Backup(t.Context(), f.path)
	require.ErrorContains(t, err, "exists already")
	_, err = f.Backup(t.Context(), filepath.Join(t.TempDir(), "missing", "backup.db"))
	require.ErrorContains(t, err, "does not exist")

	path := tempPath(t)
	_, err = f.Backup(beforeEachStep{t.Context(), func() { require.NoError(t, os.WriteFile(path, []byte("mine"), 0o600)) }}, path)
	require.ErrorContains(t, err, "exists already")
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "mine", string(text))
}

func TestAFileIsWastefulWhenMuchOfItIsFree(t *testing.T) {
	f := newFixture(t, Options{})
	body := strings.Repeat(string(noise(packBlock)), 12)
	for range 4 {
		f.add(arrival(0, body))
	}
	for id, wasteful := range []bool{false, false, true} {
		_, err := f.Delete([]event.ID{event.ID(id + 1)})
		require.NoError(t, err)
		assert.Equal(t, wasteful, f.Wasteful(), "after deleting %d", id+1)
	}
	f.reopen()
	assert.True(t, f.Wasteful())
	f.compactNow()
	assert.False(t, f.Wasteful())
}

package storage

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
)

// forceIndexMove skips enough ids for the recent keys to move to the index.
func (f *fixture) forceIndexMove() {
	require.NoError(f.t, f.update(0, func(t *txn) error { return t.summaries.SetSequence(t.summaries.Sequence() + indexEvery) }))
	require.Empty(f.t, f.recent)
}

// forEachKeyLocation runs test once for each place that a key can move to between two
// arrivals. The test calls moveKeys between them.
func forEachKeyLocation(t *testing.T, test func(t *testing.T, f *fixture, moveKeys func())) {
	for name, step := range map[string]func(*fixture){
		"in memory": func(*fixture) {},
		"reopened":  (*fixture).reopen,
		"indexed":   (*fixture).forceIndexMove,
		"indexed and reopened": func(f *fixture) {
			f.forceIndexMove()
			f.reopen()
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, Options{})
			test(t, f, func() { step(f) })
		})
	}
}

func TestTheSameKeyMakesADuplicate(t *testing.T) {
	forEachKeyLocation(t, func(t *testing.T, f *fixture, moveKeys func()) {
		f.add(arrival(1, "one", "a"))
		moveKeys()
		same, other := f.add(arrival(1, "one", "a")), f.add(arrival(1, "two", "a"))
		for _, duplicate := range []event.Summary{same, other} {
			assert.Equal(t, event.Duplicate, duplicate.State)
			assert.EqualValues(t, 1, duplicate.DuplicateOf)
		}
		assert.False(t, same.BodyDiffers())
		assert.True(t, other.BodyDiffers())
		assert.Equal(t, "two", string(f.get(other.ID).Body))
		assert.Equal(t, []event.ID{1}, f.queue("a"))
		for _, key := range []byte{2, 0, 0} {
			assert.Equal(t, event.Queued, f.add(arrival(key, "one", "a")).State)
		}
	})
}

func TestDedupWindowRunsFromTheOriginal(t *testing.T) {
	forEachKeyLocation(t, func(t *testing.T, f *fixture, moveKeys func()) {
		at := func(offset time.Duration) event.Summary {
			a := arrival(1, "x", "a")
			a.Dedup.Window, a.Event.ReceivedAt = time.Minute, noon.Add(offset)
			defer moveKeys()
			return f.add(a)
		}
		at(0)
		assert.EqualValues(t, 1, at(time.Minute).DuplicateOf)
		late := at(time.Minute + 1)
		assert.Equal(t, event.Queued, late.State)
		assert.Equal(t, late.ID, at(2*time.Minute).DuplicateOf)
		assert.Equal(t, event.Queued, at(-time.Hour).State)
	})
}

func TestADuplicateOfACapturedEventIsQueuedOnlyWithATarget(t *testing.T) {
	f := newFixture(t, Options{})
	f.add(arrival(1, "x"))
	assert.Equal(t, event.Duplicate, f.add(arrival(1, "x")).State)
	assert.Equal(t, event.Queued, f.add(arrival(1, "x", "a")).State)
	assert.EqualValues(t, 3, f.add(arrival(1, "x", "a")).DuplicateOf)
}

func TestADuplicateOfAFailedEventIsQueuedOnlyForFailedTargets(t *testing.T) {
	f := newFixture(t, Options{})
	f.add(arrival(1, "x", "delivered", "failed", "waiting"))
	f.attempt(1, "delivered", event.Delivered)
	f.attempt(1, "failed", event.Failed)
	assert.Equal(t, event.Duplicate, f.add(arrival(1, "x", "delivered", "waiting")).State)

	duplicate := f.add(arrival(1, "x", "delivered", "failed", "waiting"))
	assert.Equal(t, event.Queued, duplicate.State)
	assert.Empty(t, f.queue("delivered"))
	assert.Equal(t, []event.ID{duplicate.ID}, f.queue("failed"))
	assert.Equal(t, []event.ID{1}, f.queue("waiting"))
}

func TestRefusalsAndHandshakesRegisterNoKey(t *testing.T) {
	f := newFixture(t, Options{})
	for _, state := range []event.State{event.Refused, event.Handshake} {
		a := arrival(1, "x", "a")
		a.Event.State = state
		assert.Equal(t, state, f.add(a).State)
	}
	f.add(arrival(1, "x", "a"))
	assert.Equal(t, []event.ID{3}, f.queue("a"))
}

func TestRemovalReleasesTheKey(t *testing.T) {
	forEachKeyLocation(t, func(t *testing.T, f *fixture, moveKeys func()) {
		f.add(arrival(1, string(noise(largeValue)), "a"))
		f.attempt(1, "a", event.Queued)
		moveKeys()
		_, err := f.updateEach([]event.ID{1}, func(t *txn, rec *record) (bool, error) { return true, t.remove(rec) })
		require.NoError(t, err)
		assert.Empty(t, f.recent)
		require.NoError(t, f.view(func(tx *txn) error {
			for _, bucket := range [][]byte{bucketKeys, bucketSummaries, bucketRequests, bucketDeliveries} {
				left, _ := tx.tx.Bucket(bucket).Cursor().First()
				assert.Nil(t, left, string(bucket))
			}
			return nil
		}))
		assert.Equal(t, event.Queued, f.add(arrival(1, "x", "a")).State)
	})
}

func TestAFailedCommitRegistersNoKey(t *testing.T) {
	f := newFixture(t, Options{})
	diskFull := errors.New("disk full")
	require.ErrorIs(t, f.update(0, func(t *txn) error {
		return errors.Join(t.registerKey(&record{Summary: event.Summary{ID: 1}}, Key{1}), diskFull)
	}), diskFull)
	f.add(arrival(2, "other", "a"))
	assert.Equal(t, event.Queued, f.add(arrival(1, "x", "a")).State)
}

func TestKeysAreFoundAtEveryStepOfAMove(t *testing.T) {
	const count = 3 * indexStep
	for name, interrupt := range map[string]func(*fixture){
		"left alone": func(*fixture) {},
		"closed":     (*fixture).reopen,
		"crashed": func(f *fixture) {
			require.Error(f.t, f.update(0, func(*txn) error { return errCorrupt })) // this forgets the move
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, Options{})
			sendAll := func() []event.Summary {
				arrivals := make([]*Arrival, count)
				for i := range arrivals {
					arrivals[i] = arrival(1, "x")
					arrivals[i].Dedup.Key = Key{byte(i), byte(i >> 8), 1}
				}
				stored, err := f.AppendAll(arrivals)
				require.NoError(t, err)
				return stored
			}
			sendAll()
			require.NoError(t, f.update(0, func(t *txn) error { return t.summaries.SetSequence(indexEvery) }))
			require.Len(t, f.recent, count-indexStep)
			interrupt(f)
			for range 4 {
				for i, duplicate := range sendAll() {
					require.EqualValues(t, i+1, duplicate.DuplicateOf)
				}
			}
			assert.Empty(t, f.recent)
		})
	}
}

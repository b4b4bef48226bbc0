package storage

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
)

func keyedArrival(n int) *Arrival {
	a, sum := arrival(0, "x"), sha256.Sum256(fmt.Append(nil, n))
	a.Dedup.Key = Key(sum[:16])
	return a
}

// addIndexed stores events whose keys go straight to the index, and returns their ids.
func (f *fixture) addIndexed(from, count int) (ids []event.ID) {
	require.NoError(f.t, f.update(0, func(t *txn) error { return t.meta.Put(keyIndexed, bytesOf(uint64(from+count))) }))
	var arrivals []*Arrival
	for n := range count {
		arrivals = append(arrivals, keyedArrival(from+n))
	}
	stored, err := f.AppendAll(arrivals)
	require.NoError(f.t, err)
	for _, s := range stored {
		ids = append(ids, s.ID)
	}
	return ids
}

func (f *fixture) indexedKeys() (n int) {
	require.NoError(f.t, f.view(func(t *txn) error {
		n = t.tx.Bucket(bucketKeys).Stats().KeyN
		return nil
	}))
	return n
}

func TestTheKeysOfDeletedEventsDoNotPileUp(t *testing.T) {
	const kept, step = 1000, 100
	f := newFixture(t, Options{})
	ids := f.addIndexed(0, kept)
	for round := range 60 {
		ids = append(ids, f.addIndexed(kept+round*step, step)...)
		_, err := f.Delete(ids[1 : 1+step]) // the oldest stays, as one with a note would
		require.NoError(t, err)
		ids = append(ids[:1], ids[1+step:]...)
		require.Less(t, f.indexedKeys(), kept*3/2)
	}
	require.Greater(t, f.indexedKeys(), kept)
	f.compactNow()
	assert.Equal(t, kept, f.indexedKeys())
	for _, id := range []event.ID{ids[0], ids[1], ids[kept-1]} {
		assert.Equal(t, id, f.add(keyedArrival(int(id)-1)).DuplicateOf)
	}
}

func TestAnUnsweptKeyMatchesNothingAndHidesNoFormerKey(t *testing.T) {
	f := newFixture(t, Options{})
	f.addIndexed(0, 1000)
	_, err := f.Delete([]event.ID{1, 2})
	require.NoError(t, err)
	require.Equal(t, 1000, f.indexedKeys())
	assert.Zero(t, f.add(keyedArrival(0)).DuplicateOf)
	again := keyedArrival(1)
	again.Dedup.Former = &keyedArrival(2).Dedup
	assert.EqualValues(t, 3, f.add(again).DuplicateOf)
}

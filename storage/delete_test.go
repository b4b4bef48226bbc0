package storage

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
)

func TestDelete(t *testing.T) {
	f := newFixture(t, Options{})
	f.add(arrival(1, "queued", "a"))
	f.add(arrival(2, "delivered", "a"))
	f.attempt(2, "a", event.Delivered)
	f.add(arrival(3, "kept"))
	f.add(refusal("", 1))
	n, err := f.Delete([]event.ID{1, 2, 2, 4, 99})
	require.NoError(t, err)
	assert.Equal(t, 3, n)
	assert.Equal(t, []event.ID{3}, f.ids(Query{}))
	assert.Empty(t, f.queue("a"))
	again := f.add(arrival(2, "delivered", "a"))
	assert.Equal(t, event.Queued, again.State, "its dedup key is free")
	assert.EqualValues(t, 5, again.ID)
}

func (f *fixture) expire(before time.Time) int {
	f.t.Helper()
	n, err := f.Expire(before)
	require.NoError(f.t, err)
	return n
}

func TestExpire(t *testing.T) {
	f := newFixture(t, Options{})
	assert.Zero(t, f.expire(noon))
	f.add(arrival(0, "failed for a, queued for b", "a", "b"))
	f.attempt(1, "a", event.Failed)
	seed(t, f.Store, 3*ageBlock, func(i int) *Arrival {
		a := numbered(i)
		if i%10 != 0 {
			a.Event.ReceivedAt = noon.Add(time.Hour)
		}
		return a
	})
	assert.Zero(t, f.expire(noon), "the bound itself stays")
	assert.Equal(t, 3*ageBlock/10, f.expire(noon.Add(time.Minute)))
	assert.Equal(t, []time.Time{noon, noon.Add(time.Hour), noon.Add(time.Hour)}, f.ages.oldest,
		"only the first block needs another scan")

	f.add(arrival(0, "an import: old, with a new id"))
	assert.Equal(t, 1, f.expire(noon.Add(time.Minute)))
	f.attempt(1, "b", event.Delivered)
	assert.Equal(t, 1, f.expire(noon.Add(time.Minute)))
	assert.Equal(t, 3*ageBlock-3*ageBlock/10, f.expire(noon.Add(2*time.Hour)))
	assert.Empty(t, f.ids(Query{}))
}

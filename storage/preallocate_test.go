package storage

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"

	"hookloupe/storage/event"
)

func TestPreallocationChangesNoEvent(t *testing.T) {
	f, random := newFixture(t, Options{}), rand.New(rand.NewPCG(1, 2))
	bodies, ahead := map[event.ID][]byte{}, 0
	for i := range 400 {
		body := noise([]int{10, 3000, 20_000, 400_000}[random.IntN(10)/3])
		bodies[f.add(arrival(0, string(body))).ID] = body
		require.NoError(t, f.db.View(func(tx *bolt.Tx) error {
			if f.preallocator.filled > tx.Size() {
				ahead++
			}
			return nil
		}))
		switch i {
		case 100:
			f.reopen()
		case 200:
			f.compactNow()
		}
	}
	assert.Greater(t, ahead, 200, "most commits leave filled pages ahead")
	f.reopen()
	for id, body := range bodies {
		require.Equal(t, body, f.get(id).Body, "#%d", id)
	}
}

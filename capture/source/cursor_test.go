package source

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestACursorCoversWhatWasFetchedAndNothingThatComesLate(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	now := time.Unix(1_800_000_000, 0)
	var at cursor
	var fetched []item
	for n := range 2000 {
		now = now.Add(time.Duration(random.IntN(3)) * time.Second)
		next := item{fmt.Sprint(n), now.Add(-time.Duration(random.IntN(int(overlap.Seconds())+1)) * time.Second)}
		require.False(t, at.covers(next), "event %d would be skipped", n)
		at, fetched = at.with(next), append(fetched, next)
		require.True(t, at.covers(fetched[random.IntN(len(fetched))]), "an event would be fetched twice")
		require.Less(t, len(at.Seen), 300)
	}
}

package replay

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestBatchesFitTheLink(t *testing.T) {
	for _, each := range []time.Duration{time.Microsecond, 50 * time.Millisecond, time.Second, 10 * time.Second} {
		room, timeouts := firstBatch, 0
		for range 50 {
			took := time.Duration(room) * each
			if took > publishTime {
				timeouts++
			}
			room = nextRoom(room, room, min(took, publishTime), took <= publishTime)
		}
		assert.LessOrEqual(t, timeouts, 2, "at %s an event", each)
		assert.GreaterOrEqual(t, room, min(publishBatch, max(1, int(batchTime/each))), "at %s an event", each)
	}
}

func TestOnlyAFullBatchThatArrivedMakesRoom(t *testing.T) {
	assert.Equal(t, 256, nextRoom(128, 128, time.Millisecond, true))
	assert.Equal(t, 128, nextRoom(128, 1, time.Millisecond, true), "a trickle says nothing of a burst")
	assert.Equal(t, 128, nextRoom(128, 128, time.Millisecond, false), "nor does a refused connection")
}

package replay

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"hookloupe/replay/broker"
)

func TestBatchLimitAdaptsToLinkSpeed(t *testing.T) {
	publishTimeout := broker.PublishTimeout(nil)
	for _, each := range []time.Duration{time.Microsecond, 50 * time.Millisecond, time.Second, 10 * time.Second} {
		limit, timeouts := initialBatchLimit, 0
		for range 50 {
			took := time.Duration(limit) * each
			if took > publishTimeout {
				timeouts++
			}
			limit = nextBatchLimit(limit, limit, min(took, publishTimeout), took <= publishTimeout)
		}
		assert.LessOrEqual(t, timeouts, 2, "at %s an event", each)
		assert.GreaterOrEqual(t, limit, min(maxBatchLimit, max(1, int(batchTargetTime/each))), "at %s an event", each)
	}
}

func TestBatchLimitGrowsOnlyAfterAFullBatchArrives(t *testing.T) {
	assert.Equal(t, 256, nextBatchLimit(128, 128, time.Millisecond, true))
	assert.Equal(t, 128, nextBatchLimit(128, 1, time.Millisecond, true), "a small batch does not raise the limit")
	assert.Equal(t, 128, nextBatchLimit(128, 128, time.Millisecond, false), "a refused connection does not raise the limit")
}

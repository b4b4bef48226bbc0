package report

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hookloupe/storage/event"
)

func TestAdviceIsGivenOnceForEachKindOfFailure(t *testing.T) {
	var advice Advice
	once := func(id event.ID, status int, trigger event.Trigger) string {
		return advice.Once(attempt(0, id, 1, status, trigger).Delivery)
	}
	assert.Empty(t, once(1, 200, event.ByQueue))
	assert.Empty(t, once(1, 404, event.ByProbe))
	assert.Contains(t, once(2, 404, event.ByQueue), "#2 failed (no-route). Add that route")
	assert.Empty(t, once(3, 404, event.ByQueue))
	assert.Contains(t, once(4, 403, event.ByInteraction), "#4 failed (unknown). Possible reasons: Middleware")
}

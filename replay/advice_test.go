package replay_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/replay"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

func TestAdvice(t *testing.T) {
	valid := &event.Summary{ID: 7, Verdict: verify.Valid}
	advice := replay.Advise(valid, &event.Delivery{Status: 403, Took: 16 * time.Second}, verify.Builtin("twilio"))
	require.Len(t, advice, 1)
	assert.Equal(t, "the handler took 16 s for #7, and twilio waits only 15 s", advice[0].Facts)

	assert.Empty(t, replay.Advise(valid, &event.Delivery{Status: 500, Took: 9 * time.Second}, verify.Builtin("stripe")))
	slowPublish := &event.Delivery{Target: "sqs://hooks", Took: time.Minute}
	assert.Empty(t, replay.Advise(valid, slowPublish, verify.Builtin("stripe")), "a broker is not a handler")
}

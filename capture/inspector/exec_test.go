//go:build unix

package inspector_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
)

func TestCommandGetsTheEventAsText(t *testing.T) {
	t.Parallel()
	ep := endpoint(`exec:cat; printf '|%s' "$WEBHOOK_ID" "$WEBHOOK_METHOD" "$WEBHOOK_PATH" "$WEBHOOK_QUERY" "$WEBHOOK_HEADER_X_TAG"`)
	ep.Options.Dir = t.TempDir()
	r := start(t, ep)
	const text = "$(touch a); `touch b` \"; touch c"
	r.post("/in?a=1", "\xff\x00", "X-Tag: "+text, "X-Tag: 2")
	assert.Equal(t, "\xff\x00|1|POST|/in|a=1|"+text+", 2", string(r.await(1, event.Delivered).Deliveries[0].Body))
	made, err := os.ReadDir(ep.Options.Dir)
	require.NoError(t, err)
	assert.Empty(t, made)
}

func TestFailingCommandIsRetried(t *testing.T) {
	t.Parallel()
	r := start(t, endpoint("exec:echo try $WEBHOOK_ATTEMPT >&2; exit 7"))
	r.post("/", "a")
	e := r.await(1, event.Failed)
	assert.Equal(t, "exit status 7, on attempt 3 of 3", e.Reason)
	assert.Equal(t, "try 3", e.Deliveries[2].Headers.Get("Stderr"))
}

func TestCommandTimesOut(t *testing.T) {
	t.Parallel()
	ep := endpoint("exec:sleep 60 & wait")
	ep.Options.Timeout = 50 * time.Millisecond
	r := start(t, ep)
	r.post("/", "a")
	assert.Equal(t, "timeout, on attempt 3 of 3", r.await(1, event.Failed).Reason)
}

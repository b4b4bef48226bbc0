package inspector_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/capture"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// The jump is simulated by a file whose times are a year off.
func TestQueueContinuesAfterTheClockJumps(t *testing.T) {
	t.Parallel()
	const year = 365 * 24 * time.Hour
	for _, then := range []time.Time{time.Now().Add(year), time.Now().Add(-year)} {
		a, db := newApp(t, nil), filepath.Join(t.TempDir(), "events.db")
		store, err := storage.Open(db, storage.Options{})
		require.NoError(t, err)
		arrival := storage.Arrival{Claim: storage.Claim{Targets: []string{a.URL}}}
		name, value, _ := strings.Cut(stripe("", "before", then), ": ")
		arrival.Event.SetRequest(verify.Request{
			Method: "POST", URL: "http://hooks.test/", Body: []byte("before"), Headers: verify.Headers{{Name: name, Value: value}},
		})
		arrival.Event.ReceivedAt = then
		_, err = store.Append(&arrival)
		require.NoError(t, err)
		store.Record(storage.Outcome{
			ID: 1, Delivery: event.Delivery{At: then, Target: a.URL, Trigger: event.ByQueue, Status: 500},
			State: event.Queued, Due: then.Add(50 * time.Millisecond),
		}, func(err error) { assert.NoError(t, err) })
		require.NoError(t, store.Close())

		r := startOn(t, db, []capture.Endpoint{guarded(a.URL)})
		assert.Equal(t, verify.Valid, a.next().verdict(t), "it is retried, and signed for the present")
		require.Equal(t, 200, r.post("/", "after", stripe("", "after", time.Now())).status)
		assert.Equal(t, "after", a.next().body)
		assert.Len(t, r.await(1, event.Delivered).Deliveries, 2)
	}
}

package storage

import (
	"hash/crc32"
	"testing"

	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
)

// A damaged value gives an error or some record, and any body comes back whole.
func FuzzDecode(f *testing.F) {
	e := &arrival(1, "a body, a body, a body").Event
	f.Add(encodeRequest(e))
	f.Add(encodeDelivery(&event.Delivery{Target: "a", Body: e.Body}))
	f.Add((&record{Summary: event.Summary{ID: 1, State: event.Queued, Legs: []event.Leg{{Target: "a", State: event.Queued}}}}).encode())
	f.Fuzz(func(t *testing.T, value []byte) {
		var rec, again record
		if rec.decode(1, value) == nil {
			require.NoError(t, again.decode(1, rec.encode()))
			require.Equal(t, rec.URL, again.URL)
		}
		_, _ = decodeDelivery(value)
		var got event.Event
		_ = decodeRequest(&got, 0, value, nil)
		require.NoError(t, decodeRequest(&got, crc32.Checksum(value, castagnoli), encodeRequest(&event.Event{Body: value}), nil))
		require.Equal(t, string(value), string(got.Body))
	})
}

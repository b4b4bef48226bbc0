package capture

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"hookloupe/replay"
	"hookloupe/storage"
	"hookloupe/storage/archive"
)

// A body's buffer is used again, while the log and the screen still hold the event's summary.
func TestNoSummarySharesItsBodysMemory(t *testing.T) {
	store, err := storage.Open(filepath.Join(t.TempDir(), "events.db"), storage.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, store.Close()) })
	withSubject := 0
	for _, file := range []string{"signatures.jsonl", "hmac.jsonl"} {
		cases, err := os.ReadFile("../verify/testdata/" + file)
		require.NoError(t, err)
		for line := range bytes.Lines(cases) {
			fields := map[string]json.RawMessage{"method": []byte(`"POST"`), "url": []byte(`"/"`)}
			require.NoError(t, json.Unmarshal(line, &fields))
			whole, err := json.Marshal(fields)
			require.NoError(t, err)
			e, err := archive.Parse(whole)
			require.NoError(t, err)
			endpoints := []Endpoint{{}}
			senders, err := replay.NewSenders(Routes(endpoints))
			require.NoError(t, err)

			d := NewHandler(store, nil, endpoints, senders, nil).decide(*e, fromSender)
			stored, err := store.Append(&d.arrival)
			require.NoError(t, err)
			before := fmt.Sprintf("%+v", stored)
			clear(e.Body)
			require.Equal(t, before, fmt.Sprintf("%+v", stored), "%s", fields["name"])
			if stored.Subject.Name != "" {
				withSubject++
			}
		}
	}
	require.Greater(t, withSubject, 20)
}

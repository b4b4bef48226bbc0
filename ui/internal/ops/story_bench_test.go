package ops

import (
	"context"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hookloupe/capture/inspector"
	"hookloupe/replay"
	"hookloupe/storage"
	"hookloupe/storage/event"
)

// Each subscription has storyLength events, spread over the whole database.
const (
	storedEvents = 1_000_000
	storyLength  = 20
)

// billingEvent returns the nth event: a change of a subscription, an invoice, or its charge.
func billingEvent(n int) event.Event {
	const subscriptions = storedEvents / storyLength
	step, subscription := n/subscriptions, n%subscriptions
	eventType, object := "customer.subscription.updated", `"id":"sub_%[1]d","latest_invoice":"in_%[1]d_%[2]d"`
	switch step % 3 {
	case 1:
		eventType, object = "invoice.paid", `"id":"in_%[1]d_%[2]d","subscription":"sub_%[1]d"`
	case 2:
		eventType, object = "charge.succeeded", `"id":"ch_%[1]d_%[2]d","invoice":"in_%[1]d_%[2]d"`
	}
	body := fmt.Appendf(nil, `{"id":"evt_%d","type":%q,"created":%d,"data":{"object":{%s,"customer":"cus_%d","status":"step %d"}}}`,
		n, eventType, 1700000000+n, fmt.Sprintf(object, subscription, step/3), subscription/2, step)
	return event.Event{Body: body, Summary: event.Summary{
		ReceivedAt: time.Unix(int64(1700000000+n), 0), Method: "POST", URL: "http://hooks.test/in", Size: int64(len(body)),
		Provider: "stripe", Type: eventType, State: event.Captured,
	}}
}

// BenchmarkStory runs from a charge's event id to its subscription's timeline, with the
// changes. No listener runs, so each read opens the file.
func BenchmarkStory(b *testing.B) {
	file := &inspector.File{Path: filepath.Join(b.TempDir(), "events.db")}
	batch := make([]storage.Imported, 2000)
	for first := 0; first < storedEvents; first += len(batch) {
		for i := range batch {
			batch[i].Event = billingEvent(first + i)
		}
		_, err := file.Import(b.Context(), batch)
		require.NoError(b, err)
	}
	session := New(file, func(context.Context) ([]replay.Route, error) { return nil, nil }, Masked)
	for i := 0; b.Loop(); i++ {
		selection, err := session.Select(b.Context(), Selector{Story: fmt.Sprint(2*storedEvents/storyLength + 1 + i)})
		require.NoError(b, err)
		timeline, err := selection.Timeline(b.Context())
		require.NoError(b, err)
		require.NoError(b, selection.ReadChanges(b.Context(), timeline, nil))
		require.Len(b, timeline.Steps, storyLength)
	}
}

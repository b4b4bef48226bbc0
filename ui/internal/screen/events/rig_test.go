package events

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/capture/inspector"
	"hookloupe/replay"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/ui/internal/ops"
)

// fill makes a database of n events.
func fill(t testing.TB, n int, body func(i int) string) string { return fillFrom(t, "", n, body) }

func fillFrom(t testing.TB, provider string, n int, body func(i int) string) string {
	path := filepath.Join(t.TempDir(), "events.db")
	store, err := storage.Open(path, storage.Options{})
	require.NoError(t, err)
	var next atomic.Int64
	var writers sync.WaitGroup
	for range min(n, 1000) {
		writers.Go(func() {
			for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
				e := event.Event{Body: []byte(body(i))}
				e.Summary = event.Summary{
					ReceivedAt: time.Now(), Method: "POST", URL: "http://hooks.test/in", Provider: provider,
					Type: fmt.Sprint("طلب.🎬.", i%3), Size: int64(len(e.Body)),
				}
				_, err := store.Append(&storage.Arrival{Event: e})
				assert.NoError(t, err)
			}
		})
	}
	writers.Wait()
	require.NoError(t, store.Close())
	return path
}

func smallBody(i int) string {
	return fmt.Sprintf(`{"n":%d,"data":{"items":[1,2,{"name":"اكتملت 👨‍👩‍👧 ❤️"}]}}`, i)
}

// rig drives a model without a terminal, running each command to its end.
type rig struct{ *Model }

func newRig(t testing.TB, service inspector.Service, width, height int) rig {
	routes := func(context.Context) ([]replay.Route, error) { return []replay.Route{{}}, nil }
	r := rig{New(t.Context(), Options{Session: ops.New(service, routes, ops.Masked)})}
	r.clipboard = func(string) error { return nil } // not the developer's own
	r.refresh()
	r.do(tea.WindowSizeMsg{Width: width, Height: height})
	return r
}

// refresh fetches one status, and leaves out the timer that would ask for the next.
func (r rig) refresh() {
	r.refreshStatus()().(change)(r.Model)
	r.do(nil)
}

func (r rig) do(msg tea.Msg) {
	if batch, ok := msg.(tea.BatchMsg); ok {
		for _, cmd := range batch {
			r.do(cmd())
		}
	} else if _, cmd := r.Update(msg); cmd != nil {
		r.do(cmd())
	}
}

func keyPress(key string) tea.KeyPressMsg {
	named := map[string]rune{
		"enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab, "pgup": tea.KeyPgUp, "pgdown": tea.KeyPgDown,
	}
	if code, ok := named[key]; ok {
		return tea.KeyPressMsg{Code: code}
	}
	return tea.KeyPressMsg{Code: []rune(key)[0], Text: key}
}

func (r rig) keys(keys ...string) {
	for _, key := range keys {
		r.do(keyPress(key))
	}
}

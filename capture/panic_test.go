package capture

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/replay"
	"hookloupe/storage"
	"hookloupe/storage/event"
)

// panickingHandler has a route without an endpoint, so deciding on a request panics.
func panickingHandler(t *testing.T) *Handler {
	t.Helper()
	store, err := storage.Open(filepath.Join(t.TempDir(), "events.db"), storage.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, store.Close()) })
	senders, err := replay.NewSenders([]replay.Route{{}})
	require.NoError(t, err)
	dispatcher, err := replay.NewDispatcher(store, senders, replay.Hooks{})
	require.NoError(t, err)
	return NewHandler(store, dispatcher, nil, senders, func(err error) { t.Error(err) })
}

type panickingReader struct{}

func (panickingReader) Read([]byte) (int, error) { panic("broken\nreader") }

func TestPanicIsLoggedGives500AndReleasesTheBudget(t *testing.T) {
	large := strings.Repeat("x", 2*unbudgetedBytes)
	for want, body := range map[string]io.Reader{
		`index out of range.* in capture.\(\*Handler\).decide, line \d+`: strings.NewReader(large),
		`"broken\\nreader" in capture.panickingReader.Read`:              io.MultiReader(strings.NewReader(large), panickingReader{}),
	} {
		h := panickingHandler(t)
		var logged strings.Builder
		server := h.Server(func() string { return "" })
		server.ErrorLog = log.New(&logged, "", 0)
		reply := httptest.NewRecorder()
		server.Handler.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, "/", body))

		assert.Equal(t, http.StatusInternalServerError, reply.Code)
		assert.Equal(t, "internal error; send it again\n", reply.Body.String())
		assert.Regexp(t, want, logged.String())
		assert.True(t, h.bodies.budget.TryAcquire(memoryBudget), "the whole budget is free again")
	}
}

func TestPanicOnABrokerMessageStoresItAsRefused(t *testing.T) {
	h := panickingHandler(t)
	const message = `{"method":"POST","url":"http://hooks.test/"}`
	unreadable, err := h.Ingest("broker", [][]byte{[]byte(message)})
	require.NoError(t, err)
	assert.Equal(t, 1, unreadable)
	e, err := h.store.Event(1)
	require.NoError(t, err)
	assert.Equal(t, event.Refused, e.State)
	assert.Contains(t, e.Reason, "index out of range")
	assert.Equal(t, message, string(e.Body))
}

package control

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/capture"
	"hookloupe/capture/inspector"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// seed makes a database with one failed event, whose bytes JSON could not carry.
func seed(t *testing.T) (string, event.Event) {
	t.Helper()
	db := filepath.Join(t.TempDir(), "events.db")
	store, err := storage.Open(db, storage.Options{})
	require.NoError(t, err)
	var arrival storage.Arrival
	arrival.Targets = []string{"exec:true"}
	arrival.Event.Verdict = verify.Unchecked
	arrival.Event.ReceivedAt = time.Now()
	arrival.Event.SetRequest(verify.Request{
		Method: "POST", URL: "http://hooks.test/\xff", Headers: verify.Headers{{Name: "X-Tag", Value: "\xfe"}}, Body: []byte("\x00\xff"),
	})
	_, err = store.Append(&arrival)
	require.NoError(t, err)
	require.NoError(t, store.Close())
	delivery := event.Delivery{Target: "exec:true", Trigger: event.ByQueue, Error: "timeout"}
	require.NoError(t, connect(t, db).Record(t.Context(), storage.Outcome{ID: 1, State: event.Failed, Delivery: delivery}))
	return db, arrival.Event
}

func connect(t *testing.T, db string) *Client {
	t.Helper()
	client, err := Connect(db)
	require.NoError(t, err)
	return client
}

func inspectorConfig(db string) inspector.Config {
	return inspector.Config{DB: db, Addr: "127.0.0.1:0", Endpoints: []capture.Endpoint{{Events: []string{"ping"}}}}
}

// openInspector holds db until the test ends.
func openInspector(t *testing.T, db string) *inspector.Inspector {
	t.Helper()
	in, err := inspector.Open(inspectorConfig(db))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, in.Close()) })
	return in
}

// serve serves service on the socket of db until the test ends.
func serve(t *testing.T, db string, service inspector.Service) *Server {
	t.Helper()
	server, err := Claim(db)
	require.NoError(t, err)
	server.Serve(service)
	t.Cleanup(func() {
		assert.NoError(t, server.Close())
		assert.NoError(t, os.Remove(server.listener.lock.Path()))
	})
	return server
}

// listen holds and serves db until the test ends, or the result is called.
func listen(t *testing.T, db string) (stop func()) {
	t.Helper()
	server, err := Claim(db)
	require.NoError(t, err)
	in, err := inspector.Open(inspectorConfig(db))
	require.NoError(t, err)
	server.Serve(in)
	stop = sync.OnceFunc(func() {
		assert.NoError(t, in.Close())
		assert.NoError(t, server.Close())
		assert.NoError(t, os.Remove(server.listener.lock.Path()))
	})
	t.Cleanup(stop)
	return stop
}

func TestSocketFailureEndsRun(t *testing.T) {
	t.Parallel()
	db, _ := seed(t)
	in := openInspector(t, db)
	require.NoError(t, serve(t, db, in).listener.Close())
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	err := in.Run(ctx, ctx)
	require.ErrorIs(t, err, net.ErrClosed)
	assert.ErrorContains(t, err, "the control socket stopped")
}

func TestReadingCreatesNoDatabase(t *testing.T) {
	t.Parallel()
	db := filepath.Join(t.TempDir(), "events.db")
	page, err := connect(t, db).Page(t.Context(), storage.Query{})
	require.NoError(t, err)
	assert.Empty(t, page.Events)
	assert.NoFileExists(t, db)
}

func TestSecondListenerFailsUnderAnyPath(t *testing.T) {
	t.Parallel()
	db, _ := seed(t)
	listen(t, db)
	link := filepath.Join(t.TempDir(), "link.db")
	require.NoError(t, os.Symlink(db, link))
	for _, name := range []string{db, link} {
		_, err := Claim(name)
		require.ErrorContains(t, err, "another hookloupe is listening")
		status, err := connect(t, name).Status(t.Context())
		require.NoError(t, err)
		assert.True(t, status.Listening)
	}
}

func TestClientFollowsListenersPastAStaleSocket(t *testing.T) {
	t.Parallel()
	db, _ := seed(t)
	path, err := socketPath(db)
	require.NoError(t, err)
	require.NoError(t, makeSocketDir(path))
	crashed, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	require.NoError(t, err)
	crashed.SetUnlinkOnClose(false)
	require.NoError(t, crashed.Close())
	client := connect(t, db)
	listening := func() bool {
		status, err := client.Status(t.Context())
		require.NoError(t, err)
		return status.Listening
	}
	assert.False(t, listening())
	stop := listen(t, db)
	assert.True(t, listening())
	stop()
	assert.False(t, listening())
	assert.NoFileExists(t, path)
}

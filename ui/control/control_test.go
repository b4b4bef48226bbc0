package control

import (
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
	arrival.Targets, arrival.Event.Verdict, arrival.Event.ReceivedAt = []string{"exec:true"}, verify.Unchecked, time.Now()
	arrival.Event.SetRequest(verify.Request{Method: "POST", URL: "http://hooks.test/\xff", Headers: verify.Headers{{Name: "X-Tag", Value: "\xfe"}}, Body: []byte("\x00\xff")})
	_, err = store.Append(&arrival)
	require.NoError(t, err)
	require.NoError(t, store.Close())
	require.NoError(t, connect(t, db).Record(t.Context(), storage.Outcome{ID: 1, State: event.Failed, Delivery: event.Delivery{Target: "exec:true", Trigger: event.ByQueue, Error: "timeout"}}))
	return db, arrival.Event
}

func connect(t *testing.T, db string) *Client {
	t.Helper()
	client, err := Connect(db)
	require.NoError(t, err)
	return client
}

// listen holds and serves db until the test ends, or the result is called.
func listen(t *testing.T, db string) (stop func()) {
	t.Helper()
	server, err := Claim(db)
	require.NoError(t, err)
	in, err := inspector.Open(inspector.Config{DB: db, Addr: "127.0.0.1:0", Endpoints: []capture.Endpoint{{Events: []string{"ping"}}}})
	require.NoError(t, err)
	server.Serve(in)
	stop = sync.OnceFunc(func() {
		assert.NoError(t, in.Close())
		assert.NoError(t, server.Close())
		assert.NoError(t, os.Remove(server.lock.Path()))
	})
	t.Cleanup(stop)
	return stop
}

func TestServiceIsTheSameEitherWay(t *testing.T) {
	t.Parallel()
	for name, listening := range map[string]bool{"socket": true, "file": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db, want := seed(t)
			if listening {
				listen(t, db)
			}
			ctx, client := t.Context(), connect(t, db)
			require.NoError(t, client.Record(ctx, storage.Outcome{ID: 1, Delivery: event.Delivery{Target: "other", Trigger: event.ByReplay, Status: 500, Body: []byte("\xff")}}))
			got, err := inspector.Event(ctx, client, 1)
			require.NoError(t, err)
			assert.Equal(t, want.Request(), got.Request())
			require.Len(t, got.Deliveries, 2)
			assert.Equal(t, []byte("\xff"), got.Deliveries[1].Body)
			_, err = inspector.Event(ctx, client, 2)
			require.ErrorContains(t, err, "no event 2")

			changed, err := inspector.DoAll(ctx, client, inspector.Retry, []event.ID{1, 2})
			require.NoError(t, err)
			assert.Equal(t, 1, changed)
			for _, action := range []inspector.Action{inspector.Pause, inspector.Resume} {
				_, err = client.Do(ctx, inspector.Order{Action: action})
				require.NoError(t, err)
				status, err := client.Status(ctx)
				require.NoError(t, err)
				assert.Equal(t, action == inspector.Pause, status.Paused)
				assert.Equal(t, listening, status.Listening)
				require.Len(t, status.Targets, 1)
				assert.EqualValues(t, 1, status.Targets[0].Queued)
			}
			_, err = client.Do(ctx, inspector.Order{Action: "dance"})
			require.ErrorContains(t, err, `"dance"`)
			_, err = client.Do(ctx, inspector.Order{Action: inspector.Step})
			assert.Equal(t, listening, err == nil, "a step needs a listener")
			endpoints, err := client.Endpoints(ctx)
			require.NoError(t, err)
			assert.Equal(t, listening, len(endpoints) == 1)
		})
	}
}

func TestReadingCreatesNoDatabase(t *testing.T) {
	t.Parallel()
	db := filepath.Join(t.TempDir(), "events.db")
	page, err := connect(t, db).Page(t.Context(), storage.Query{})
	require.NoError(t, err)
	assert.Empty(t, page.Events)
	assert.NoFileExists(t, db)
}

func TestSecondClaimIsRefusedUnderAnyName(t *testing.T) {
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

//go:build unix

package control

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/capture/inspector"
	"hookloupe/storage"
)

// ownSocket returns a socket's path in a folder that the test may remove.
func ownSocket(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "sock") //nolint:usetesting // t.TempDir can be too long for a socket
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(dir)) })
	return filepath.Join(dir, "user", "db.sock")
}

// listenAt runs a listener whose socket is at path, and returns its warnings as they are logged.
func listenAt(t *testing.T, db, path string) (*inspector.Inspector, <-chan string) {
	t.Helper()
	server, err := claim(db, path)
	require.NoError(t, err)
	server.listener.interval = 10 * time.Millisecond
	logged := make(chan string, 100)
	config := inspectorConfig(db)
	config.Notify = func(n inspector.Notice) {
		if n.Warning != "" {
			logged <- n.Warning
		}
	}
	in, err := inspector.Open(config)
	require.NoError(t, err)
	server.Serve(in)
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, in.Run(t.Context(), t.Context())) })
	t.Cleanup(func() {
		running.Wait()
		assert.NoError(t, server.Close())
		assert.NoError(t, in.Close())
	})
	return in, logged
}

func awaitListening(t *testing.T, client *Client) inspector.Status {
	t.Helper()
	var status inspector.Status
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		var err error
		status, err = invokeRemote(t.Context(), client, statusCall, none{})
		assert.NoError(c, err)
	}, 20*time.Second, 10*time.Millisecond)
	return status
}

func TestARemovedSocketComesBack(t *testing.T) {
	t.Parallel()
	db, _ := seed(t)
	path := ownSocket(t)
	listenAt(t, db, path)
	client := newClient(db, inspector.Project{}, path)
	for i, removed := range []string{path, filepath.Dir(path), path} {
		require.NoError(t, os.Rename(removed, filepath.Dir(path)+strconv.Itoa(i)))
		assert.True(t, awaitListening(t, client).Listening)
		_, err := claim(db, path)
		require.ErrorContains(t, err, "another hookloupe is listening", "the lock is back too")
	}
}

func TestAListenerWithoutASocketSaysSoAndKeepsTrying(t *testing.T) {
	t.Parallel()
	db, _ := seed(t)
	path := ownSocket(t)
	require.NoError(t, os.WriteFile(filepath.Dir(path), nil, 0o600))
	client := newClient(db, inspector.Project{}, path)
	page, err := client.Page(t.Context(), storage.Query{})
	require.NoError(t, err, "a command needs no socket while nothing listens")
	assert.Len(t, page.Events, 1)

	in, logged := listenAt(t, db, path)
	status, err := in.Status(t.Context())
	require.NoError(t, err)
	require.Len(t, status.Warnings, 1)
	assert.Contains(t, status.Warnings[0], "no control socket")
	assert.Contains(t, status.Warnings[0], filepath.Dir(path))

	_, err = client.Status(t.Context())
	require.ErrorIs(t, err, storage.ErrLocked)
	require.ErrorContains(t, err, filepath.Dir(path)+" must be a folder of yours")
	assert.NotContains(t, err.Error(), "stop that process")
	assert.Empty(t, logged, "the opening status had the warning, and it is not repeated")

	require.NoError(t, os.Remove(filepath.Dir(path)))
	assert.Contains(t, <-logged, "the control socket works again")
	assert.Empty(t, awaitListening(t, client).Warnings)
}

func TestAFolderThatIsNotPrivateIsNeverUsed(t *testing.T) {
	t.Parallel()
	db, _ := seed(t)
	path := ownSocket(t)
	_, logged := listenAt(t, db, path)
	client := newClient(db, inspector.Project{}, path)
	awaitListening(t, client)
	require.NoError(t, os.Chmod(filepath.Dir(path), 0o777))
	_, err := invokeRemote(t.Context(), client, statusCall, none{})
	require.ErrorIs(t, err, errNoSocket)
	assert.Contains(t, <-logged, "mode 0700")
}

func TestClosingLeavesAnotherListenersSocket(t *testing.T) {
	t.Parallel()
	path := ownSocket(t)
	first, err := claim("events.db", path)
	require.NoError(t, err)
	require.NoError(t, os.RemoveAll(filepath.Dir(path)))
	second, err := claim("events.db", path)
	require.NoError(t, err)
	require.ErrorIs(t, first.listener.repair(), errClaimed)
	require.NoError(t, first.Close())
	assert.FileExists(t, path)
	require.NoError(t, second.Close())
	assert.NoFileExists(t, path)
}

func TestAWaitingCommandOutlivesTheFolder(t *testing.T) {
	t.Parallel()
	path := ownSocket(t)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	changes := changeWatcher{socket: path, recheck: time.Hour}
	defer changes.close()
	require.NoError(t, changes.wait(ctx))
	require.NoError(t, os.RemoveAll(filepath.Dir(path)))
	for checkPrivate(filepath.Dir(path)) != nil {
		require.NoError(t, changes.wait(ctx))
	}
	signalChange(path)
	require.NoError(t, changes.wait(ctx))
}

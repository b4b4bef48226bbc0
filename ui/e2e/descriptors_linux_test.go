package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestRunningOutOfDescriptorsUsesNoAttempt(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	h := newHandler(t, func(w http.ResponseWriter, _ request) { w.Header().Set("Connection", "close") })
	l := u.listen("-f", h.URL, "--max-attempts", "1")
	var usual unix.Rlimit
	require.NoError(t, unix.Prlimit(l.Process.Pid, unix.RLIMIT_NOFILE, nil, &usual))
	// The sender's connection stays open, so the second request needs no new descriptor.
	client := &http.Client{Transport: &http.Transport{}}
	defer client.CloseIdleConnections()
	postEvent := func() {
		req, err := http.NewRequest(http.MethodPost, l.url+"/in", nil)
		require.NoError(t, err)
		resp, err := client.Do(req)
		require.NoError(t, err)
		require.NoError(t, resp.Body.Close())
	}
	postEvent()
	u.await(1, "delivered")

	require.NoError(t, unix.Prlimit(l.Process.Pid, unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: 0, Max: usual.Max}, nil))
	postEvent()
	l.stderr.await(t, "is down (hookloupe has too many open files")
	require.NoError(t, unix.Prlimit(l.Process.Pid, unix.RLIMIT_NOFILE, &usual, nil))
	u.await(2, "delivered")
	assert.Equal(t, 1, u.list("2")[0].Attempts)
	assert.Equal(t, 2, h.count())
}

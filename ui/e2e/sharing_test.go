//go:build unix

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOneListenerPerFile(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	first := u.listen()
	require.NoError(t, os.Symlink(u.db(), filepath.Join(u.dir, "symlink.db")))
	require.NoError(t, os.Link(u.db(), filepath.Join(u.dir, "hardlink.db")))
	var others sync.WaitGroup
	for name, want := range map[string]string{
		"events.db":   "hookloupe browse",
		"symlink.db":  "hookloupe browse",
		"hardlink.db": "in use by another process",
	} {
		others.Go(func() {
			_, stderr, status := u.try(listenArgs("--db", name)...)
			assert.Equal(t, 2, status, name)
			assert.Contains(t, stderr, want, name)
		})
	}
	others.Wait()
	require.Equal(t, 200, send(t, first.url, post("/", "one")))
	assert.True(t, u.status().Listening, "the first still has its socket")

	first.kill() // which leaves the socket behind
	assert.False(t, u.status().Listening)
	assert.Len(t, u.list(), 1)
	require.Equal(t, 200, send(t, u.listen().url, post("/", "two")))
	assert.Len(t, u.list(), 2)
}

func TestAReaderThatStopsReadingBlocksNothing(t *testing.T) {
	t.Parallel()
	const events = 5000
	u := newUser(t)
	u.write("archive.jsonl", strings.Repeat(`{"method":"POST","url":"/imported"}`+"\n", events))
	u.run("import", "archive.jsonl")
	// stall starts a command, and reads one line of its output.
	stall := func(args ...string) (first string, rest *bufio.Reader, process *os.Process, wait func() error) {
		cmd := u.command(args...)
		pipe, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		t.Cleanup(func() {
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
		})
		rest = bufio.NewReader(pipe)
		first, err = rest.ReadString('\n')
		require.NoError(t, err)
		return first, rest, cmd.Process, cmd.Wait
	}
	_, fromFile, _, _ := stall("list", "--json")
	ready, _, listener, wait := stall(listenArgs("--json")...) // nobody reads its log either
	_, fromSocket, _, _ := stall("export")

	url := parseLines[logLine](t, ready)[0].LocalURL
	inParallel(1000, func(i int) {
		status, err := trySend(url, post(fmt.Sprint("/", i), randomText(i, 10_000)))
		assert.NoError(t, err)
		assert.Equal(t, 200, status)
	})
	u.run("compact")
	require.NoError(t, listener.Signal(syscall.SIGTERM))
	require.NoError(t, wait())
	for _, reader := range []io.Reader{fromFile, fromSocket} {
		rest, err := io.ReadAll(reader)
		require.NoError(t, err)
		assert.Equal(t, events-1, strings.Count(string(rest), "/imported"))
	}
}

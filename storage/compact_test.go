package storage

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"hookloupe/storage/event"
)

func (f *fixture) compactNow() (before, after int64) {
	f.t.Helper()
	before, after, err := f.Compact()
	require.NoError(f.t, err)
	return before, after
}

func TestCompactKeepsAllButTheFreePages(t *testing.T) {
	f := newFixture(t, Options{})
	noise := make([]byte, 2<<20)
	_, _ = rand.Read(noise)
	f.add(arrival(1, string(noise[:2*largeValue]), "a", "b"))
	f.attempt(1, "a", event.Delivered)
	f.add(refusal("", 1))
	_, err := f.Delete([]event.ID{f.add(arrival(0, string(noise))).ID})
	require.NoError(t, err)
	want, _ := f.list(Query{Whole: true})
	revision := f.stats().Revision

	before, after := f.compactNow()
	assert.Less(t, after, before/4)
	info, err := os.Stat(f.path)
	require.NoError(t, err)
	assert.Equal(t, after, info.Size())
	if runtime.GOOS != "windows" {
		assert.EqualValues(t, 0o600, info.Mode().Perm())
	}
	assert.Greater(t, f.stats().Revision, revision)
	f.reopen()
	got, _ := f.list(Query{Whole: true})
	assert.Equal(t, want, got)
	duplicate := f.add(arrival(1, "x", "a", "b"))
	assert.Equal(t, event.Duplicate, duplicate.State)
	assert.EqualValues(t, 4, duplicate.ID, "the deleted id is not used again")
}

func TestCompactLosesNoConcurrentWrite(t *testing.T) {
	f := newFixture(t, Options{})
	var clients errgroup.Group
	for range 4 {
		clients.Go(func() error {
			for range 25 {
				_, appendErr := f.Append(arrival(0, "x", "a"))
				if _, err := f.Page(Query{Filter: "x"}); err != nil || appendErr != nil {
					return errors.Join(appendErr, err)
				}
			}
			return nil
		})
	}
	for range 5 {
		f.compactNow()
	}
	require.NoError(t, clients.Wait())
	f.reopen()
	assert.Len(t, f.queue("a"), 100)
}

func TestCompactFollowsALinkAndClearsLeftovers(t *testing.T) {
	f := newFixture(t, Options{})
	f.add(arrival(0, "x"))
	file, link := f.path, tempPath(t)
	_ = os.Symlink(file, link)
	if _, err := os.Readlink(link); err != nil { // Wine 8 reports success, and makes none
		t.Skip("no symbolic links here:", err)
	}
	f.path = link
	for _, step := range []func(){f.reopen, func() { f.compactNow() }} {
		require.NoError(t, os.WriteFile(file+compactSuffix, []byte("half a copy"), 0o600))
		step()
		assert.NoFileExists(t, file+compactSuffix)
	}
	_, err := os.Readlink(link)
	require.NoError(t, err)
	f.add(arrival(0, "y"))
	f.path = file
	f.reopen()
	assert.Equal(t, []event.ID{1, 2}, f.ids(Query{}))
}

func TestAFailedCompactionLeavesTheStoreWorking(t *testing.T) {
	f := newFixture(t, Options{})
	require.NoError(t, os.MkdirAll(filepath.Join(f.path+compactSuffix, "in the way"), 0o700))
	_, _, err := f.Compact()
	require.ErrorContains(t, err, "cannot compact")
	assert.EqualValues(t, 1, f.add(arrival(0, "x")).ID)
}

// The test runs itself as a process that appends and compacts in turn, and
// kills that as it starts a compaction.
func TestAKilledCompactionLosesNothing(t *testing.T) {
	const variable = "HOOKLOUPE_TEST_COMPACT"
	if path := os.Getenv(variable); path != "" {
		s, err := Open(path, Options{})
		require.NoError(t, err)
		for {
			_, err := s.Append(arrival(0, "x", "a"))
			require.NoError(t, err)
			fmt.Println("acknowledged")
			_, _, err = s.Compact()
			require.NoError(t, err)
		}
	}
	path, acknowledged := tempPath(t), 0
	for round := 1; round <= 4; round++ {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), variable+"="+path)
		out, err := child.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, child.Start())
		for lines, n := bufio.NewScanner(out), 1; lines.Scan(); n++ {
			require.Equal(t, "acknowledged", lines.Text())
			acknowledged++
			if n == round {
				require.NoError(t, child.Process.Kill())
			}
		}
		require.Error(t, child.Wait())

		s, err := Open(path, Options{})
		require.NoError(t, err)
		f := &fixture{s, t}
		f.audit()
		assert.GreaterOrEqual(t, len(f.queue("a")), acknowledged)
		assert.NoFileExists(t, path+compactSuffix)
		require.NoError(t, s.Close())
	}
}

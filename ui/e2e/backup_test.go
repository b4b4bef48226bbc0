//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// steadySenders send to a listener until they are stopped, and expect 200 for every request.
type steadySenders struct {
	mu           sync.Mutex
	sent         int
	acknowledged []string
	stopped      bool
	work         sync.WaitGroup
}

func startSenders(t *testing.T, url string) *steadySenders {
	s := &steadySenders{}
	for range 4 {
		s.work.Go(func() {
			for body, more := s.next(); more; body, more = s.next() {
				status, err := trySend(url, post("/", body))
				if !assert.NoError(t, err) || !assert.Equal(t, 200, status) {
					return
				}
				s.mu.Lock()
				s.acknowledged = append(s.acknowledged, body)
				s.mu.Unlock()
			}
		})
	}
	t.Cleanup(func() { s.stop() })
	return s
}

func (s *steadySenders) next() (body string, more bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sent++
	return variedBody(s.sent), !s.stopped
}

func (s *steadySenders) bodies() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.acknowledged)
}

func (s *steadySenders) awaitMore(t *testing.T) {
	want := len(s.bodies()) + 50
	require.Eventually(t, func() bool { return len(s.bodies()) >= want }, waitTimeout, pollInterval)
}

func (s *steadySenders) stop() []string {
	s.mu.Lock()
	s.stopped = true
	s.mu.Unlock()
	s.work.Wait()
	return s.bodies()
}

// requireHolds moves a database to a new user, and checks it and that it has every body.
func requireHolds(t *testing.T, db string, bodies []string) *user {
	u := newUser(t)
	require.NoError(t, os.Rename(db, u.db()))
	stored := u.checkDatabase()
	for _, body := range bodies {
		require.Equal(t, 1, stored[body], "%.20s", body)
	}
	return u
}

func TestEveryBackupUnderLoadIsWhole(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	senders := startSenders(t, u.listen("-f", freeAddress(t)).url)
	for range 4 {
		senders.awaitMore(t)
		before := senders.bodies()
		line := parseLines[struct {
			Kind, File    string
			Events, Bytes int64
		}](t, u.run("backup", "copy.db", "--json"))[0]
		info, err := os.Stat(filepath.Join(u.dir, line.File))
		require.NoError(t, err)
		assert.Equal(t, []int64{line.Bytes, 0o600}, []int64{info.Size(), int64(info.Mode().Perm())})
		restored := requireHolds(t, filepath.Join(u.dir, "copy.db"), before)
		assert.EqualValues(t, line.Events, restored.status().Counts["queued"])
	}
}

func TestBackupWithoutAListener(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	fails := func(file, says string) {
		_, stderr, status := u.try("backup", file)
		assert.Equal(t, 2, status)
		assert.Contains(t, stderr, says)
	}
	fails("copy.db", "there is no database")
	u.writeArchive("archive.jsonl", 3)
	u.run("import", "archive.jsonl")
	before := u.read("events.db")
	assert.Contains(t, u.run("backup", "copy.db"), "copied 3 events to copy.db")
	assert.Equal(t, u.run("export"), u.run("export", "--db", "copy.db"))
	fails("copy.db", "exists already")
	fails("events.db", "exists already")
	fails("-", "hookloupe export")
	fails("missing/copy.db", "does not exist")
	assert.Equal(t, before, u.read("events.db"))
}

func (u *user) rescuedFile() string {
	files, err := filepath.Glob(filepath.Join(u.dir, "events.rescued-*.db"))
	require.NoError(u.t, err)
	require.Len(u.t, files, 1)
	return files[0]
}

func TestADatabaseThatLosesItsNameLosesNoEvent(t *testing.T) {
	t.Parallel()
	for name, command := range map[string]string{
		"deleted":            "rm events.db",
		"moved":              "mv events.db old.db",
		"replaced":           "cp backup.db new.db && mv new.db events.db",
		"deleted and copied": "rm events.db && sleep 0.1 && cp backup.db events.db",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			l := u.listen("-f", freeAddress(t), "--metrics-addr", "127.0.0.1:0")
			u.run("backup", "backup.db")
			senders := startSenders(t, l.url)
			senders.awaitMore(t)
			require.NoError(t, u.shell(command).Run())
			senders.awaitMore(t)
			acknowledged := senders.stop()

			l.stderr.await(t, "no event was lost")
			assert.Contains(t, u.run("status"), u.rescuedFile())
			code, _ := get(t, strings.Replace(l.metricsURL, "/metrics", "/healthz", 1))
			assert.Equal(t, 503, code)
			l.kill()
			assert.Contains(t, u.run("status"), u.rescuedFile(), "also without a listener")
			if strings.Contains(command, "backup.db") {
				assert.Equal(t, u.read("backup.db"), u.read("events.db"), "the restored file is left alone")
			}
			rescued := requireHolds(t, u.rescuedFile(), acknowledged)
			assert.Len(t, acknowledged, rescued.status().Counts["queued"])
			assert.NotContains(t, u.run("status"), "rescued")
		})
	}
}

func TestAnIdleListenerSavesItsDeletedDatabase(t *testing.T) {
	t.Parallel()
	for _, stopAtOnce := range []bool{false, true} {
		u := newUser(t)
		l := u.listen()
		require.Equal(t, 200, send(t, l.url, post("/", "kept")))
		require.NoError(t, os.Remove(u.db()))
		if !stopAtOnce {
			l.stderr.await(t, "was deleted or moved")
		}
		require.NoError(t, l.Process.Signal(syscall.SIGTERM))
		require.Error(t, l.wait())
		assert.Contains(t, l.stderr.String(), u.rescuedFile())
		u.listen().stderr.await(t, u.rescuedFile())
		requireHolds(t, u.rescuedFile(), []string{"kept"})
	}
}

func TestABackupCopiedOverTheOpenDatabaseIsLeftAlone(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	l := u.listen("-f", h.URL)
	require.Equal(t, 200, send(t, l.url, post("/", "in the backup")))
	u.await(1, "delivered")
	u.run("backup", "backup.db")
	require.Equal(t, 200, send(t, l.url, post("/", "overwritten")))
	u.await(2, "delivered")

	require.NoError(t, l.Process.Signal(syscall.SIGSTOP)) // so that it sees only the finished copy
	require.NoError(t, u.shell("cp backup.db events.db").Run())
	require.NoError(t, l.Process.Signal(syscall.SIGCONT))
	require.Equal(t, 200, send(t, l.url, post("/", "later")))
	l.stderr.await(t, "was overwritten while in use, which destroyed its events")
	require.Eventually(t, func() bool { return len(h.received()) == 3 }, waitTimeout, 10*time.Millisecond)
	l.kill()
	assert.Equal(t, u.read("backup.db"), u.read("events.db"))
	assert.Equal(t, 3, requireHolds(t, u.rescuedFile(), []string{"later"}).list()[0].ID)
}

func TestALargeDeletionGivesItsSpaceBack(t *testing.T) {
	t.Parallel()
	body := randomText(1, 16<<20)
	for _, args := range [][]string{{"prune", "1..last", "--yes"}, listenArgs("--json", "--retain", "1s")} {
		u := newUser(t)
		l := u.listen()
		for _, path := range []string{"/a", "/b", "/c", "/d"} {
			require.Equal(t, 200, send(t, l.url, post(path, body)))
		}
		l.kill()
		if args[0] == "prune" {
			assert.Contains(t, u.run(args...), "deleted 4 events, and freed their disk space")
		} else {
			time.Sleep(time.Second) // until all have expired
			u.start(u.command(args...))
		}
		require.Eventually(t, func() bool {
			info, err := os.Stat(u.db())
			return err == nil && info.Size() < 1<<20
		}, waitTimeout, pollInterval)
	}
}

//go:build unix

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// cutShort is the exit status of a command whose reader left before it had finished.
const cutShort = 141

func newPipe(t *testing.T) (reader, writer *os.File) {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = reader.Close(), writer.Close() })
	return reader, writer
}

// newSocketPair returns what Node's child_process uses in place of a pipe.
func newSocketPair(t *testing.T) (reader, writer *os.File) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	require.NoError(t, err)
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	reader, writer = os.NewFile(uintptr(fds[0]), "reader"), os.NewFile(uintptr(fds[1]), "writer")
	t.Cleanup(func() { _, _ = reader.Close(), writer.Close() })
	return reader, writer
}

// piped is a running command whose reader the test can close. Its standard input stays open and empty.
type piped struct {
	*exec.Cmd
	t      *testing.T
	reader *os.File
	stderr output
}

// startPiped starts a command, and closes its reader once that has read some lines. With -1 it stays open.
func (u *user) startPiped(connect func(*testing.T) (reader, writer *os.File), lines int, args ...string) *piped {
	u.t.Helper()
	p := &piped{Cmd: u.command(args...), t: u.t}
	p.reader, p.Stdout = connect(u.t)
	p.Stdin, _ = newPipe(u.t)
	p.Stderr = &p.stderr
	if lines == 0 {
		require.NoError(u.t, p.reader.Close())
	}
	require.NoError(u.t, p.Start())
	u.t.Cleanup(func() { _ = p.Process.Kill() })
	require.NoError(u.t, p.Stdout.(*os.File).Close())
	if lines > 0 {
		defer time.AfterFunc(waitTimeout, func() { _ = p.Process.Kill() }).Stop()
		reader := bufio.NewReader(p.reader)
		for range lines {
			_, err := reader.ReadString('\n')
			require.NoError(u.t, err, "%v: %s", args, &p.stderr)
		}
		require.NoError(u.t, p.reader.Close())
	}
	return p
}

// exitStatus waits for a command. It is -1 if a signal killed it, or if it had to be killed.
func exitStatus(cmd *exec.Cmd) int {
	defer time.AfterFunc(waitTimeout/3, func() { _ = cmd.Process.Kill() }).Stop()
	_ = cmd.Wait()
	return cmd.ProcessState.ExitCode()
}

func TestEveryCommandEndsQuietlyWithoutAReader(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	u.importNumbered(3)
	u.write("more.jsonl", `{"method":"POST","url":"/more","body":"{}"}`)
	// A short command may finish before it learns that the reader has gone.
	either := func(own int) []int { return []int{own, cutShort} }
	uses := []struct {
		args     string
		statuses []int
		says     string
	}{
		{args: "list", statuses: []int{0}},
		{args: "list --follow --filter type:none", statuses: []int{0}},
		{args: "list --follow --updates --filter type:none", statuses: []int{0}},
		{args: "list --file -", statuses: []int{0}},
		{args: "list --limit -1", statuses: []int{2}, says: "cannot be negative"},
		{args: "wait --timeout 1h", statuses: []int{cutShort}},
		{args: "mcp", statuses: either(0)},
		{args: "show 1", statuses: either(0)},
		{args: "show 1 --body", statuses: either(0)},
		{args: "story 1", statuses: either(2), says: "^$|subject"},
		{args: "diff 1 2", statuses: either(1)},
		{args: "explain 1", statuses: either(0)},
		{args: "verify --file -", statuses: []int{cutShort}},
		{args: "export", statuses: either(0), says: "^(exported 3 events\n)?$"},
		{args: "export -o out.jsonl", statuses: []int{0}, says: "^exported 3 events\n$"},
		{args: "feed", statuses: []int{cutShort}},
		{args: "status", statuses: either(0)},
		{args: "poll " + h.URL + " --interval 1h", statuses: either(0)},
		{args: "poll " + h.URL + " --interval 1h --until status:201", statuses: []int{cutShort}},
		{args: "poll --start " + h.URL + " --data @-", statuses: []int{cutShort}},
		{args: "demo --headless --speed 1", statuses: []int{cutShort}},
		{args: "replay 1..3 --repeat 1000000 -f " + h.URL, statuses: []int{cutShort}},
		{args: "check 1 --yes -f " + h.URL, statuses: []int{cutShort}, says: "^(side effects.*\n)?$"},
		{args: "send --provider stripe --secret s " + h.URL, statuses: []int{0}},
		{args: "import more.jsonl", statuses: []int{0}},
		{args: "note 1 kept", statuses: []int{0}},
		{args: "queue pause", statuses: []int{0}},
		{args: "prune 2 --yes", statuses: []int{0}},
		{args: "compact", statuses: []int{0}},
		{args: "backup copy.db", statuses: []int{0}},
		{args: "repair -o repaired.db", statuses: []int{0}},
		{args: "browse", statuses: either(2), says: "^$|needs a terminal"},
		{args: "providers", statuses: []int{0}},
		{args: "man", statuses: []int{0}},
		{args: "completion bash", statuses: []int{0}},
		{args: "help list", statuses: []int{0}},
		{args: "--help", statuses: []int{0}},
		{args: "version", statuses: []int{0}},
		{args: "--version", statuses: []int{0}},
		{args: "init", statuses: []int{0}, says: "^wrote hookloupe.toml"},
	}
	untested := []string{}
	for _, match := range regexp.MustCompile(`(?m)^  ([a-z]+) {2,}[A-Z]`).FindAllStringSubmatch(u.run("--help"), -1) {
		untested = append(untested, match[1])
	}
	for _, use := range uses {
		args := strings.Fields(use.args)
		untested = slices.DeleteFunc(untested, func(name string) bool { return name == args[0] })
		p := u.startPiped(newPipe, 0, args...)
		assert.Contains(t, use.statuses, exitStatus(p.Cmd), use.args)
		if use.says == "" {
			assert.Empty(t, p.stderr.String(), use.args)
		} else {
			assert.Regexp(t, use.says, p.stderr.String(), use.args)
		}
	}
	assert.Equal(t, []string{"listen"}, untested, "add each new command to this test")

	var ids []int
	for _, e := range u.list("--db", u.db()) {
		ids = append(ids, e.ID)
	}
	assert.Equal(t, []int{1, 3, 4}, ids, "import and prune finish")
	assert.Contains(t, u.run("note", "1", "--db", u.db()), "kept")
	assert.Equal(t, 3, strings.Count(u.read("out.jsonl"), "\n"))
	files, err := filepath.Glob(filepath.Join(u.dir, "*out.jsonl*"))
	require.NoError(t, err)
	assert.Len(t, files, 1, "no temporary file is left")
}

func TestABlockedCommandEndsWhenItsReaderLeaves(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	u.write("apart.jsonl", `{"received_at":"2026-01-01T00:00:00Z","method":"POST","url":"/a","body":"1"}`+"\n"+
		`{"received_at":"2026-01-01T00:00:00.2Z","method":"POST","url":"/a","body":"2"}`+"\n"+
		`{"received_at":"2026-01-01T09:00:00Z","method":"POST","url":"/a","body":"3"}`)
	u.run("import", "apart.jsonl")
	for _, listening := range []bool{false, true} {
		if listening {
			u.listen()
		}
		for _, connect := range []func(*testing.T) (_, _ *os.File){newPipe, newSocketPair} {
			for _, use := range []struct {
				args          string
				lines, status int
			}{
				{"list --follow", 3, 0},
				{"list --follow --updates --json", 3, 0},
				{"feed", 1, cutShort},
				{"poll " + h.URL + " --interval 1h --json", 1, 0},
				{"poll " + h.URL + " --interval 1h --json --until status:201", 1, cutShort},
				{"replay 1..3 --timing -f " + h.URL, 2, cutShort},
				{"demo --json --speed 10 --job 1h --interval 5s", 1, cutShort},
			} {
				p := u.startPiped(connect, use.lines, strings.Fields(use.args)...)
				assert.Equal(t, use.status, exitStatus(p.Cmd), use.args)
				assert.Regexp(t, "^(waiting .* for #3.*\n)?$", p.stderr.String(), use.args)
			}
		}
	}
	shell := exec.Command("bash", "-o", "pipefail", "-c", `"$0" list --follow | head -1`, binary)
	shell.Env = u.env
	require.NoError(t, shell.Start())
	assert.Zero(t, exitStatus(shell))
}

func TestAReplayStoresWhatIsInFlightWhenItsReaderLeaves(t *testing.T) {
	t.Parallel()
	for _, use := range []struct {
		args             string
		inFlight, status int
	}{
		{"1", 1, 1}, // it has finished, so its own status stands
		{"1..3 --repeat 100000", 1, cutShort},
		{"1..3 --repeat 100000 --concurrency 3", 3, cutShort},
	} {
		release := make(chan struct{})
		u, h := newUser(t), newHandler(t, func(w http.ResponseWriter, _ request) {
			<-release
			w.WriteHeader(http.StatusInternalServerError)
		})
		u.importNumbered(3)
		u.listen()
		p := u.startPiped(newPipe, -1, strings.Fields("replay -f "+h.URL+" "+use.args)...)
		h.await(use.inFlight)
		require.NoError(t, p.reader.Close())
		close(release)
		assert.Equal(t, use.status, exitStatus(p.Cmd), use.args)
		assert.Empty(t, p.stderr.String())
		stored := 0
		for _, e := range u.list() {
			stored += e.Attempts
		}
		assert.Equal(t, h.count(), stored, use.args)
	}
}

func TestACheckThatIsCutShortSaysSoInItsJUnitFile(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	u.importNumbered(1)
	p := u.startPiped(newPipe, -1, "check", "1", "-f", h.URL, "--junit", "junit.xml", "--reset", "true", "--state", "touch began; sleep 600")
	require.Eventually(t, func() bool {
		_, err := os.Stat(filepath.Join(u.dir, "began"))
		return err == nil
	}, waitTimeout, pollInterval)
	require.NoError(t, p.reader.Close())
	assert.Equal(t, cutShort, exitStatus(p.Cmd))
	assert.Regexp(t, "^side effects.*\n$", p.stderr.String())
	assert.Contains(t, u.read("junit.xml"), "the reader of the output has gone")
}

func TestAClosedStandardErrorChangesNoExitStatus(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.importNumbered(2)
	for args, status := range map[string]int{"export": 0, "show 9": 2, "list --filter type:none": 0, "diff 1 2": 1} {
		reader, writer := newPipe(t)
		require.NoError(t, reader.Close())
		cmd := u.command(strings.Fields(args)...)
		cmd.Stdout, cmd.Stderr = io.Discard, writer
		require.NoError(t, cmd.Start())
		assert.Equal(t, status, exitStatus(cmd), args)
	}
}

func TestAListenerOutlivesTheReadersOfItsLog(t *testing.T) {
	t.Parallel()
	for _, form := range []string{"--json", "--headless"} {
		for _, gone := range []string{"stdout", "stderr", "stdout stderr"} {
			t.Run(form+" "+gone, func(t *testing.T) {
				t.Parallel()
				u := newUser(t)
				// A shell that has inherited an ignored SIGPIPE survives its own.
				child := `exec:sh -c 'kill -PIPE $$'; echo $? >> statuses`
				cmd := u.command(listenArgs(form, "-f", child, "-f", freeAddress(t))...) // the second target causes a warning
				var kept output
				reader, writer := newPipe(t)
				cmd.Stdout, cmd.Stderr = &kept, &kept
				if strings.Contains(gone, "stdout") {
					cmd.Stdout = writer
				}
				if strings.Contains(gone, "stderr") {
					cmd.Stderr = writer
				}
				require.NoError(t, cmd.Start())
				t.Cleanup(func() { _ = cmd.Process.Kill() })
				require.Eventually(t, func() bool { return u.status().Listening }, waitTimeout, pollInterval)
				require.NoError(t, reader.Close())
				for n := 1; n <= 3; n++ {
					require.Equal(t, 200, send(t, u.status().LocalURL, post("/in", fmt.Sprintf(`{"n":%d}`, n))))
					require.Eventually(t, func() bool {
						statuses, _ := os.ReadFile(filepath.Join(u.dir, "statuses"))
						return strings.Count(string(statuses), "\n") == n
					}, waitTimeout, pollInterval)
				}
				assert.Equal(t, "141\n141\n141\n", u.read("statuses"))
				if gone == "stdout" {
					kept.await(t, "capture and delivery continue")
				}
				require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
				assert.Zero(t, exitStatus(cmd))
				assert.NotContains(t, kept.String(), "broken pipe")
				assert.Len(t, u.list(), 3)
			})
		}
	}
}

package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	// The binary is built by a subprocess, which the test cache cannot see.
	_ "hookloupe/ui/cli"
)

const (
	// waitTimeout is how long a test waits for a condition before it fails.
	waitTimeout = 30 * time.Second
	// pollInterval is the shortest pause between two checks of a condition.
	pollInterval = 10 * time.Millisecond
)

// binary is the path of the hookloupe that TestMain builds, unless E2E_BINARY names one.
var binary = os.Getenv("E2E_BINARY")

// minParallel is the least number of tests that run at once by default. Many tests
// mostly wait for a timeout, so one test for each core leaves a small machine idle.
const minParallel = 4

func TestMain(m *testing.M) {
	// m.Run parses the command line later, so -parallel still overrides this.
	if err := flag.Set("test.parallel", strconv.Itoa(max(runtime.GOMAXPROCS(0), minParallel))); err != nil {
		fmt.Fprintln(os.Stderr, "cannot set the number of parallel tests:", err)
		os.Exit(1)
	}
	dir, err := os.MkdirTemp("", "hookloupe-e2e")
	if err == nil && binary == "" {
		binary = filepath.Join(dir, "hookloupe")
		if runtime.GOOS == "windows" {
			binary += ".exe"
		}
		build := exec.Command("go", "build", "-o", binary, "hookloupe")
		build.Stderr = os.Stderr
		err = build.Run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "cannot build hookloupe:", err)
		os.Exit(1)
	}
	status := m.Run()
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

// user runs commands with a folder, a database and an environment that no other test shares.
type user struct {
	t   *testing.T
	dir string
	env []string
}

func newUser(t *testing.T) *user {
	dir := t.TempDir()
	u := &user{t: t, dir: dir}
	u.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "HOOKLOUPE_DB=" + u.db(), "TZ=UTC"}
	if runtime.GOOS == "windows" {
		u.env = append(u.env, "USERPROFILE="+dir, "APPDATA="+dir, "LOCALAPPDATA="+dir, "TEMP="+os.TempDir())
		u.env = append(u.env, "GODEBUG="+os.Getenv("GODEBUG")) // see .ci/wine
	}
	return u
}

func (u *user) db() string { return filepath.Join(u.dir, "events.db") }

func (u *user) command(args ...string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	cmd.Dir = u.dir
	cmd.Env = slices.Clone(u.env)
	return cmd
}

// try runs a command and returns its output and exit status.
func (u *user) try(args ...string) (stdout, stderr string, status int) {
	var out, errs bytes.Buffer
	cmd := u.command(args...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	err := cmd.Run()
	require.NotNil(u.t, cmd.ProcessState, "the command did not start: %v", err)
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

// run runs a command that must succeed.
func (u *user) run(args ...string) string {
	u.t.Helper()
	stdout, stderr, status := u.try(args...)
	require.Zero(u.t, status, "hookloupe %v\n%s%s", args, stdout, stderr)
	return stdout
}

func (u *user) write(name, text string) {
	require.NoError(u.t, os.WriteFile(filepath.Join(u.dir, name), []byte(text), 0o700))
}

func (u *user) read(name string) string {
	text, err := os.ReadFile(filepath.Join(u.dir, name))
	require.NoError(u.t, err)
	return string(text)
}

// logLine has the fields that tests read from event, delivery and ready lines.
type logLine struct {
	Kind, Method, URL, Provider, Type, Verdict, State, Reason string

	ID          int
	Status      int
	Attempts    int
	Resigned    bool
	EventID     string `json:"event_id"`
	DuplicateOf int    `json:"duplicate_of"`
	LocalURL    string `json:"local_url"`
	MetricsURL  string `json:"metrics_url"`
}

func parseLines[T any](t *testing.T, text string) []T {
	t.Helper()
	var lines []T
	for text := range strings.Lines(text) {
		var l T
		require.NoError(t, json.Unmarshal([]byte(text), &l), text)
		lines = append(lines, l)
	}
	return lines
}

func (u *user) list(args ...string) []logLine {
	u.t.Helper()
	return parseLines[logLine](u.t, u.run(append([]string{"list", "--json"}, args...)...))
}

type statusLine struct {
	Listening  bool
	LocalURL   string `json:"local_url"`
	MetricsURL string `json:"metrics_url"`
	Rejected   int    `json:"turned_away"`
	Counts     map[string]int
}

func (u *user) status() statusLine { return parseLines[statusLine](u.t, u.run("status", "--json"))[0] }

// await waits until n events are in a state.
func (u *user) await(n int, state string) {
	u.t.Helper()
	reached := func() bool { return u.status().Counts[state] == n }
	require.Eventually(u.t, reached, waitTimeout, 5*pollInterval, "%d %s", n, state)
}

// awaitStatusText waits until the output of 'hookloupe status' contains text.
func (u *user) awaitStatusText(text string) {
	u.t.Helper()
	shown := func() bool { return strings.Contains(u.run("status"), text) }
	require.Eventually(u.t, shown, waitTimeout, 5*pollInterval, "%q in the status", text)
}

// listener is a running 'hookloupe listen --json'.
type listener struct {
	*exec.Cmd
	url, metricsURL string
	stderr          output
	stdout          output
	stdoutClosed    chan struct{}
}

// output collects what a process writes, and can be read while the process runs.
type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// await waits until the output contains text.
func (o *output) await(t *testing.T, text string) {
	t.Helper()
	require.Eventually(t, func() bool { return strings.Contains(o.String(), text) }, waitTimeout, pollInterval, "%q in %s", text, o)
}

// listenArgs returns the arguments of a listener on a free loopback port with no tunnel, followed by more.
func listenArgs(more ...string) []string {
	return append([]string{"listen", "--tunnel", "none", "--addr", "127.0.0.1:0"}, more...)
}

func (u *user) listen(args ...string) *listener {
	u.t.Helper()
	return u.start(u.command(append(listenArgs("--json"), args...)...))
}

// start starts a listener's command, and waits for its ready line.
func (u *user) start(cmd *exec.Cmd) *listener {
	u.t.Helper()
	l := &listener{Cmd: cmd, stdoutClosed: make(chan struct{})}
	l.Stderr = &l.stderr
	pipe, err := l.StdoutPipe()
	require.NoError(u.t, err)
	require.NoError(u.t, l.Start())
	u.t.Cleanup(l.kill)
	stdout := bufio.NewReader(pipe)
	first, err := stdout.ReadString('\n')
	go func() {
		defer close(l.stdoutClosed)
		_, _ = stdout.WriteTo(&l.stdout)
	}()
	require.NoError(u.t, err, "no ready line: %s", &l.stderr)
	ready := parseLines[logLine](u.t, first)[0]
	require.Equal(u.t, "ready", ready.Kind)
	l.url, l.metricsURL = ready.LocalURL, ready.MetricsURL
	return l
}

func (l *listener) kill() {
	_ = l.Process.Kill()
	_ = l.wait()
}

func (l *listener) wait() error {
	<-l.stdoutClosed
	return l.Wait()
}

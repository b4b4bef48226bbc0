package e2e

import (
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/ui/internal/powercut"
)

// recordedDB is the database of a recording, relative to the recorded folder.
const recordedDB = "data/hookloupe/events.db"

// recording is a shell under strace. It runs the listener and the commands, so that
// all their system calls are in one order.
type recording struct {
	t        *testing.T
	recorder *powercut.Recorder
	shell    *exec.Cmd
	stdin    io.WriteCloser
	stdout   output
	url      string
	commands int

	mu sync.Mutex
	// sent holds the checksum of each request's body, by path.
	sent map[string]uint32
}

// startRecording records what happens in a folder, where the shell starts.
func startRecording(t *testing.T, folder string) *recording {
	if _, err := exec.LookPath("strace"); err != nil {
		skipForMissingTool(t, "strace")
	}
	u := newUser(t)
	recorder, err := powercut.NewRecorder(folder, filepath.Join(u.dir, "strace.log"))
	require.NoError(t, err)
	r := &recording{t: t, recorder: recorder, shell: recorder.Command("sh"), sent: map[string]uint32{}}
	r.shell.Dir = folder
	u.env = append(u.env, "HOOKLOUPE="+binary, "HOOKLOUPE_DB="+filepath.Join(folder, recordedDB))
	r.shell.Env = u.env
	r.shell.Stdout, r.shell.Stderr = &r.stdout, os.Stderr
	r.shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	r.stdin, err = r.shell.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, r.shell.Start())
	t.Cleanup(func() {
		if r.shell.ProcessState == nil {
			_ = syscall.Kill(-r.shell.Process.Pid, syscall.SIGKILL)
			_ = r.shell.Wait()
		}
	})
	return r
}

// listen starts a listener whose target is down, so that every event stays queued.
func (r *recording) listen() {
	fmt.Fprintf(r.stdin, "\"$HOOKLOUPE\" %s 2>&1 &\n", strings.Join(listenArgs("--json", "-f", freeAddress(r.t)), " "))
	r.stdout.await(r.t, `"kind":"ready"`)
	for line := range strings.Lines(r.stdout.String()) {
		if strings.Contains(line, `"kind":"ready"`) {
			r.url = parseLines[logLine](r.t, line)[0].LocalURL
		}
	}
}

// run runs a command that must succeed, between the outputs "began NAME" and "finished NAME".
func (r *recording) run(name, args string) {
	r.commands++
	fmt.Fprintf(r.stdin, "echo began %[1]s; \"$HOOKLOUPE\" %[1]s %[2]s 2>&1 && echo finished %[1]s; echo \"command %[3]d: $?\"\n",
		name, args, r.commands)
	ended := fmt.Sprintf("command %d: ", r.commands)
	r.stdout.await(r.t, ended)
	require.Contains(r.t, r.stdout.String(), ended+"0")
}

// send sends a request with a body of that size, to a path of its own that starts with prefix.
func (r *recording) send(prefix string, size int) {
	r.mu.Lock()
	path, body := fmt.Sprint(prefix, "/", len(r.sent)), randomText(len(r.sent), size)
	r.sent[path] = crc32.ChecksumIEEE([]byte(body))
	r.mu.Unlock()
	status, err := trySend(r.url, post(path, body))
	assert.NoError(r.t, err)
	assert.Equal(r.t, 200, status)
}

// burst has 16 senders send that many requests each.
func (r *recording) burst(prefix string, each int) {
	var senders sync.WaitGroup
	for sender := range 16 {
		senders.Go(func() {
			for range each {
				r.send(prefix, sender*300)
			}
		})
	}
	senders.Wait()
}

// runWhileSending runs a command while three senders keep sending.
func (r *recording) runWhileSending(name, args string) {
	done := make(chan struct{})
	var senders sync.WaitGroup
	defer senders.Wait()
	defer close(done)
	for range 3 {
		senders.Go(func() {
			for !r.t.Failed() {
				r.send(keptPrefix, 300)
				select {
				case <-done:
					return
				default:
				}
			}
		})
	}
	r.run(name, args)
}

// finish stops the listener, and returns what was recorded.
func (r *recording) finish() powercut.Run {
	fmt.Fprint(r.stdin, "kill $!; wait $!\n")
	require.NoError(r.t, r.stdin.Close())
	require.NoError(r.t, r.shell.Wait(), &r.stdout)
	run, err := r.recorder.Finish()
	require.NoError(r.t, err)
	return run
}

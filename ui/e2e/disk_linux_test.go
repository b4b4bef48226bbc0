package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/ui/termtest"
)

// wrapped runs the binary at the end of a shell script.
func (u *user) wrapped(shell []string, script string, args ...string) *exec.Cmd {
	cmd := exec.Command(shell[0], append(append(shell[1:], "-c", script+` && exec "$0" "$@"`, binary), args...)...)
	cmd.Dir, cmd.Env = u.dir, u.command().Env
	return cmd
}

func TestAFullDisk(t *testing.T) {
	t.Parallel()
	u, address := newUser(t), freeAddress(t)
	disk := filepath.Join(u.dir, "disk")
	require.NoError(t, os.Mkdir(disk, 0o700))
	u.env = append(u.env, "HOOKLOUPE_DB="+filepath.Join(disk, "events.db"))
	// A small disk that only the listener sees, and that goes with it.
	private, mount := []string{"unshare", "--mount", "sh"}, "mount -t tmpfs -o size=8m tmpfs disk && head -c 7000000 /dev/zero >disk/ballast"
	if u.wrapped(private, mount, "version").Run() != nil {
		missing(t, "the right to mount a tmpfs")
	}
	term, cmd := termtest.New(t, 120, 30), u.wrapped(private, mount, append(local, "-f", address, "--metrics-addr", "127.0.0.1:0")...)
	term.Start(cmd)
	term.See("Waiting for the first webhook")
	status := u.status()
	health := func() int {
		code, _ := get(t, strings.Replace(status.MetricsURL, "/metrics", "/healthz", 1))
		return code
	}

	acknowledged := 0
	for refusals := 0; refusals < 5; {
		switch code := send(t, status.LocalURL, post("/", noise(acknowledged, 20_000))); code {
		case 200:
			acknowledged++
		default:
			require.Equal(t, 503, code)
			refusals++
		}
	}
	require.Greater(t, acknowledged, 10)
	term.See("503", "the disk is full")
	assert.Equal(t, 503, health())
	assert.Len(t, u.list(), acknowledged, "reading goes on")

	// Deliveries go out even now; their outcomes wait for room.
	h := newHandlerAt(t, address, nil)
	require.Eventually(t, func() bool { return len(h.received()) > 0 }, patience, tick)
	require.NoError(t, os.Remove(fmt.Sprintf("/proc/%d/root%s/ballast", cmd.Process.Pid, disk)))
	require.Equal(t, 200, send(t, status.LocalURL, post("/", noise(acknowledged, 20_000))))
	u.await(acknowledged+1, "delivered")
	assert.Len(t, distinct(h.await(acknowledged+1)), acknowledged+1, "each once, and the one that got 503 was no duplicate")
	term.Lose("the disk is full")
	assert.Equal(t, 200, health())
	quit(t, term, cmd)
}

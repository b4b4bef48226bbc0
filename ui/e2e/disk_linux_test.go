package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/ui/termtest"
)

// commandAfterScript returns a command that runs script in shell, and then replaces the shell with the binary.
func (u *user) commandAfterScript(shell []string, script string, args ...string) *exec.Cmd {
	words := slices.Concat(shell, []string{"-c", script + ` && exec "$0" "$@"`, binary}, args)
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir, cmd.Env = u.dir, u.command().Env
	return cmd
}

func TestAFullDisk(t *testing.T) {
	t.Parallel()
	u, address := newUser(t), freeAddress(t)
	disk := filepath.Join(u.dir, "disk")
	require.NoError(t, os.Mkdir(disk, 0o700))
	u.env = append(u.env, "HOOKLOUPE_DB="+filepath.Join(disk, "events.db"))
	// A small disk that only the listener sees, and that is unmounted when the listener exits.
	private := []string{"unshare", "--mount", "sh"}
	const mount = "mount -t tmpfs -o size=8m tmpfs disk && head -c 7000000 /dev/zero >disk/filler"
	if u.commandAfterScript(private, mount, "version").Run() != nil {
		skipForMissingTool(t, "the right to mount a tmpfs")
	}
	term := termtest.New(t, 120, 30)
	cmd := u.commandAfterScript(private, mount, listenArgs("-f", address, "--metrics-addr", "127.0.0.1:0")...)
	term.Start(cmd)
	term.See("Waiting for the first webhook")
	status := u.status()
	health := func() int {
		code, _ := get(t, strings.Replace(status.MetricsURL, "/metrics", "/healthz", 1))
		return code
	}

	acknowledged := 0
	for rejections := 0; rejections < 5; {
		switch code := send(t, status.LocalURL, post("/", randomText(acknowledged, 20_000))); code {
		case 200:
			acknowledged++
		default:
			require.Equal(t, 503, code)
			rejections++
		}
	}
	require.Greater(t, acknowledged, 10)
	term.See("503", "the disk is full")
	assert.Equal(t, 503, health())
	assert.Len(t, u.list(), acknowledged, "the events can still be read")

	// Events are delivered while the disk is full. The outcomes are stored once there is space.
	h := newHandlerAt(t, address, nil)
	require.Eventually(t, func() bool { return h.count() > 0 }, waitTimeout, pollInterval)
	require.NoError(t, os.Remove(fmt.Sprintf("/proc/%d/root%s/filler", cmd.Process.Pid, disk)))
	require.Equal(t, 200, send(t, status.LocalURL, post("/", randomText(acknowledged, 20_000))))
	u.await(acknowledged+1, "delivered")
	assert.Len(t, countBodies(h.await(acknowledged+1)), acknowledged+1,
		"each event arrives once, and the one that was rejected with 503 is not a duplicate")
	term.Lose("the disk is full")
	assert.Equal(t, 200, health())
	quit(t, term, cmd)
}

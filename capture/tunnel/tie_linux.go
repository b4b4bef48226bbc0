package tunnel

import (
	"os/exec"
	"syscall"
)

// tie keeps Ctrl-C from reaching cmd, since replies in flight still need it,
// and ends it with us, even if we are killed.
func tie(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGTERM}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

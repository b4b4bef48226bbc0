package tunnel

import (
	"os/exec"
	"syscall"
)

// configureChildProcess starts cmd in its own session, so that Ctrl-C does not end it
// while replies are in flight. The kernel ends it when this process exits or is killed.
func configureChildProcess(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGTERM}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

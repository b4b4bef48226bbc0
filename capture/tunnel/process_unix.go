//go:build unix

package tunnel

import (
	"os/exec"
	"strconv"
	"syscall"
)

// configureChildProcess starts cmd in its own session. So it has no terminal to
// prompt on, and Ctrl-C does not end it while replies are in flight.
func configureChildProcess(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

// watch kills the process group of cmd, which has started, when release is called or
// this process ends in any way: a shell waits for the end of a pipe that only we hold.
// Linux's parent-death signal would miss the program behind a wrapper, and macOS has none.
func watch(cmd *exec.Cmd) (release func(), err error) {
	watchdog := exec.Command("/bin/sh", "-c", `read _; kill -s KILL -- "-$1"`, "hookloupe-watchdog", strconv.Itoa(cmd.Process.Pid))
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	pipe, err := watchdog.StdinPipe()
	if err == nil {
		err = watchdog.Start()
	}
	return func() {
		_ = pipe.Close()
		_ = watchdog.Wait() // it fails if the group had already ended
	}, err
}

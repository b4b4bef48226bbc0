//go:build !linux

package tunnel

import "os/exec"

// tie leaves cmd in our process group, so that it ends with the terminal.
func tie(*exec.Cmd) {}

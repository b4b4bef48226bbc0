//go:build !linux

package tunnel

import "os/exec"

// configureChildProcess leaves cmd in our process group, so that it ends with the terminal.
func configureChildProcess(*exec.Cmd) {}

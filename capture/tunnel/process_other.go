//go:build !unix

package tunnel

import "os/exec"

// configureChildProcess leaves cmd in our process group, so that it ends with the terminal.
func configureChildProcess(*exec.Cmd) {}

// watch does nothing here, so cmd outlives this process if that is killed.
func watch(*exec.Cmd) (release func(), err error) { return func() {}, nil }

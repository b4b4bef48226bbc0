// Package shell runs a user's command line in the system's shell: sh, or cmd.exe on Windows.
package shell

import (
	"context"
	"os/exec"
	"time"
)

// Command returns a command that runs line. Start it with Start.
func Command(ctx context.Context, line string) *exec.Cmd {
	cmd := command(ctx, line)
	cmd.WaitDelay = time.Second // a background child may keep the pipes open
	return cmd
}

// Start starts cmd, and returns the function to call in place of cmd.Wait. If cmd's
// context ends first, cmd is killed together with all that it has started.
func Start(cmd *exec.Cmd) (wait func() error, err error) { return start(cmd) }

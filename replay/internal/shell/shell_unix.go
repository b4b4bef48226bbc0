//go:build unix

package shell

import (
	"context"
	"os/exec"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/kballard/go-shellquote"
)

func command(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", line)
	// In its own process group, the command does not receive Ctrl-C, and a timeout kills its children too.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

func start(cmd *exec.Cmd) (wait func() error, err error) { return cmd.Wait, cmd.Start() }

// ParsesValues reports whether the shell may read a variable's value as syntax. sh never does.
func ParsesValues(_, _ string) bool { return false }

// Complaint returns the shell's message if it could not find or execute the line's own
// program, so that nothing of it ran. A script that fails on a missing program has the
// same exit status, but its message begins with the script's name.
func Complaint(line, _ string, exitCode int, stderr string) string {
	const notExecutable, notFound = 126, 127
	words, _ := shellquote.Split(line) // none if the quotes do not match
	words = slices.DeleteFunc(words, func(word string) bool { return strings.Contains(word, "=") })
	if exitCode != notExecutable && exitCode != notFound || len(words) == 0 {
		return ""
	}
	first, _, _ := strings.Cut(stderr, "\n")
	shell, message, _ := strings.Cut(first, ": ")
	if at := strings.Index(message, words[0]+": "); path.Base(shell) == "sh" && at >= 0 {
		return message[at:]
	}
	return ""
}

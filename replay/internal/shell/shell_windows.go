package shell

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

func command(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "cmd.exe")
	// cmd.exe does not read the quoting that os/exec would apply.
	cmd.SysProcAttr = &syscall.SysProcAttr{
		CmdLine:       `cmd.exe /S /C "` + line + `"`,
		CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP,
	}
	return cmd
}

// moreThanAProgram matches a line that has a variable or a second command, or that names
// cmd.exe or a batch file anywhere.
var moreThanAProgram = regexp.MustCompile(`(?i)[%!&|^(\r\n]|\b(cmd|bat)\b`)

// ParsesValues reports whether the shell may read a variable's value as syntax, when it runs
// line in dir. cmd.exe expands a variable before it parses a line, in batch files too. So
// the answer is yes unless all that it does is to start one .exe.
func ParsesValues(line, dir string) bool {
	if moreThanAProgram.MatchString(line) {
		return true
	}
	return !strings.EqualFold(filepath.Ext(find(program(line), dir)), ".exe")
}

// Complaint returns a message if the shell could not find the line's own program, so that
// nothing of it ran.
func Complaint(line, dir string, exitCode int, stderr string) string {
	const failed, notFound = 1, 9009 // which one depends on the version
	name := program(line)
	if exitCode != failed && exitCode != notFound || stderr == "" || name == "" || strings.ContainsAny(name, "%!") || find(name, dir) != "" {
		return ""
	}
	// The message is in the user's language. It quotes a bare name, and so tells a missing
	// program from a built-in command that failed. For a missing folder it has no name.
	first, _, _ := strings.Cut(stderr, "\n")
	quoted := regexp.MustCompile(`['"]` + regexp.QuoteMeta(name) + `['" ]`)
	if quoted.MatchString(first) || strings.Contains(name, `\`) {
		return name + ": not found"
	}
	return ""
}

var firstWord = regexp.MustCompile(`^\s*(?:"([^"]*)"|([^\s"&|<>]*))`)

func program(line string) string {
	match := firstWord.FindStringSubmatch(line)
	return match[1] + match[2]
}

// find returns the file that cmd.exe runs for name, or "". It looks in dir, and then on the PATH.
func find(name, dir string) string {
	folders := []string{""}
	if !strings.ContainsAny(name, `\/:`) {
		folders = append(folders, filepath.SplitList(os.Getenv("PATH"))...)
	}
	for _, folder := range folders {
		path := filepath.Join(folder, name)
		if filepath.VolumeName(path) == "" && !strings.HasPrefix(path, `\`) {
			path = filepath.Join(dir, path)
		}
		if path, err := filepath.Abs(path); err == nil {
			if found, err := exec.LookPath(path); err == nil { // it tries each ending of PATHEXT
				return found
			}
		}
	}
	return ""
}

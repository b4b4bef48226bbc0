package replay

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"hookloupe/replay/internal/shell"
	"hookloupe/verify"
)

// maxStderr is how much of a command's standard error is kept.
const maxStderr = 16 << 10

// execTransport runs the user's command. The sender's text reaches it only on
// standard input and in the environment, never in the command line.
type execTransport struct {
	command string
	options Options
}

func (*execTransport) close() {}

func (t *execTransport) send(ctx context.Context, m *message) (res Result) {
	stdout := &Capped{Limit: m.responseLimit()}
	stderr := &Capped{Limit: maxStderr}
	cmd := shell.Command(ctx, t.command)
	cmd.Dir = t.options.Dir
	cmd.Env = append(inheritedEnv(), m.environment(t.options.Headers, shell.ParsesValues(t.command, cmd.Dir))...)
	cmd.Stdin = bytes.NewReader(m.request.Body)
	cmd.Stdout, cmd.Stderr = stdout, stderr
	wait, err := shell.Start(cmd)
	if err != nil {
		// An event that is too large for the environment would never start, and block the queue.
		res.final = errors.Is(err, syscall.E2BIG)
		res.Unreachable = !res.final
		res.Error = "cannot start the command: " + err.Error()
		return res
	}
	sent := m.request
	sent.Headers = EndToEnd(sent.Headers)
	defer m.recordSent(&res, sent, t.options.Headers)
	if m.started != nil {
		m.started()
	}
	err = wait()
	if complaint := shell.Complaint(t.command, cmd.Dir, cmd.ProcessState.ExitCode(), string(stderr.Kept)); complaint != "" {
		res.Error, res.Unreachable = "cannot start the command: "+complaint, true
		return res
	}
	res.Body, res.Truncated = stdout.Kept, stdout.Cut
	for line := range strings.Lines(string(stderr.Kept)) {
		res.Headers = append(res.Headers, verify.Header{Name: "Stderr", Value: strings.TrimRight(line, "\r\n")})
	}
	res.MaskEchoes("", t.options.Headers) // they are not stored, so no view could mask them later
	switch {
	case err == nil, LeftRunning(err):
	case ctx.Err() != nil:
		res.Error = "timeout"
	default:
		res.Error = err.Error()
	}
	return res
}

// Shell returns a command that runs line in the system's shell. When ctx ends
// it is killed, on Unix together with its child processes.
func Shell(ctx context.Context, line string) *exec.Cmd { return shell.Command(ctx, line) }

// LeftRunning reports whether err only means that a command which succeeded
// left a child behind, holding its output open.
func LeftRunning(err error) bool { return errors.Is(err, exec.ErrWaitDelay) }

const (
	headerPrefix = "WEBHOOK_HEADER_"
	// exactPrefix names the copy of a variable that had to be defused.
	exactPrefix = "WEBHOOK_BASE64_"
)

// inheritedEnv is our environment without the variables that could be mistaken for a part of this event.
func inheritedEnv() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, headerPrefix) || strings.HasPrefix(entry, exactPrefix)
	})
}

// environment describes the event, with the user's own headers in extra. If defuse is set,
// the sender's text is made harmless to a shell that parses the values of variables.
func (m *message) environment(extra verify.Headers, defuse bool) []string {
	u := verify.SplitURL(m.request.URL)
	env := []string{
		"WEBHOOK_ID=" + strconv.FormatUint(uint64(m.event.ID), 10),
		"WEBHOOK_ATTEMPT=" + strconv.Itoa(m.attempt),
		"WEBHOOK_RECEIVED_AT=" + m.event.ReceivedAt.UTC().Format(time.RFC3339Nano),
		"WEBHOOK_METHOD=" + m.request.Method,
		"WEBHOOK_URL=" + m.request.URL,
		"WEBHOOK_PATH=" + u.Path,
		"WEBHOOK_QUERY=" + strings.TrimPrefix(u.Query, "?"),
		"WEBHOOK_PROVIDER=" + m.event.Provider,
		"WEBHOOK_TYPE=" + m.event.Type,
		"WEBHOOK_EVENT_ID=" + m.event.EventID,
		"WEBHOOK_VERDICT=" + string(m.verdict),
	}
	headers := EndToEnd(m.request.Headers)
	for _, h := range extra {
		headers.Del(h.Name)
	}
	position := map[string]int{}
	usersOwn := map[string]bool{}
	for n, h := range append(headers, extra...) {
		name := headerPrefix + strings.Map(envLetter, strings.ToUpper(h.Name))
		if i, repeated := position[name]; repeated {
			env[i] += ", " + h.Value
		} else {
			position[name] = len(env)
			usersOwn[name] = n >= len(headers)
			env = append(env, name+"="+h.Value)
		}
	}
	var exact []string
	for i, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		safe := strings.ReplaceAll(value, "\x00", "\uFFFD") // no environment can hold a NUL
		if defuse && !usersOwn[name] {
			if safe = shell.Defuse(value); safe != value {
				exact = append(exact, exactPrefix+strings.TrimPrefix(name, "WEBHOOK_")+"="+base64.StdEncoding.EncodeToString([]byte(value)))
			}
		}
		env[i] = name + "=" + safe
	}
	return append(env, exact...)
}

func envLetter(r rune) rune {
	if 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
		return r
	}
	return '_'
}

// Capped keeps the start of what is written to it and drops the rest.
type Capped struct {
	Limit int
	Kept  []byte
	Cut   bool
}

func (c *Capped) Write(p []byte) (int, error) {
	room := min(len(p), c.Limit-len(c.Kept))
	c.Kept = append(c.Kept, p[:room]...)
	if room < len(p) {
		c.Cut = true
	}
	return len(p), nil
}

package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"hookloupe/capture/feed"
	"hookloupe/storage/event"
)

// IsServer reports whether an address names a server to follow.
func IsServer(text string) bool { return strings.HasPrefix(strings.ToLower(text), "ssh:") }

// sshName matches a user or a host that ssh cannot take for an option, and that means nothing
// to the shell into which a ProxyCommand or a Match line of the user's config puts it.
var sshName = regexp.MustCompile(`^[\w:][\w.:@+-]*$`)

// Follow returns the source for ssh://USER@HOST[:PORT][?since=D]. It connects to nothing.
func Follow(text string, _ Options) (Source, error) {
	const usage = "write a server as ssh://USER@HOST[:PORT][?since=DURATION]"
	u, err := url.Parse(text)
	if err != nil || !sshName.MatchString(u.Hostname()) || u.Fragment != "" {
		return nil, errors.New(usage)
	}
	s := &sshSource{destination: u.Hostname(), port: u.Port()}
	s.name, s.openedAt = "ssh://"+strings.ToLower(u.Host), time.Now()
	if user := u.User.Username(); u.User != nil {
		if _, hasPassword := u.User.Password(); hasPassword {
			return nil, errors.New("ssh:// takes no password; use a key, or your agent")
		}
		if !sshName.MatchString(user) {
			return nil, errors.New(usage + "; for an unusual user name, use a Host alias of ~/.ssh/config")
		}
		s.destination, s.name = user+"@"+s.destination, "ssh://"+user+"@"+strings.ToLower(u.Host)
	}
	if port, err := strconv.ParseUint(s.port, 10, 16); s.port != "" && (err != nil || port == 0) {
		return nil, fmt.Errorf("%s is not a port; %s", s.port, usage)
	}
	if strings.Trim(u.Path, "/") != "" {
		return nil, errors.New("the server chooses the database, so it takes no path; " + usage)
	}
	query, err := url.ParseQuery(u.RawQuery)
	if query.Has("since") {
		var err error
		if s.since, err = event.ParseSpan(query.Get("since")); err != nil || s.since < 0 {
			return nil, errors.New("?since must be a duration, such as 30s, 2h or 3d")
		}
		query.Del("since")
	}
	if err != nil || len(query) > 0 {
		return nil, errors.New("ssh:// takes only ?since; choose events with --when, and set ssh's options in ~/.ssh/config")
	}
	return s, nil
}

// sshSource follows a server through the user's ssh program, so their config, agent and
// known hosts apply as they do for a login.
type sshSource struct {
	follower
	destination, port string
}

// Name implements Source.
func (s *sshSource) Name() string { return s.name }

// Stop implements Source.
func (*sshSource) Stop(context.Context, Listener) error { return nil }

func (s *sshSource) arguments() []string {
	args := []string{"-T", "-a", "-x"} // the server gets no terminal, agent or display
	for _, option := range []string{
		"BatchMode=yes", "ConnectTimeout=10", "ClearAllForwardings=yes", "RemoteCommand=none", "PermitLocalCommand=no",
		"ServerAliveInterval=5", "ServerAliveCountMax=3",
		"ControlMaster=no", "ControlPath=none", // a shared connection may be another key's
	} {
		args = append(args, "-o", option)
	}
	if s.port != "" {
		args = append(args, "-p", s.port)
	}
	return append(args, "--", s.destination, feed.Command)
}

// Run implements Source.
func (s *sshSource) Run(ctx context.Context, l Listener) error {
	if err := s.resume(l); err != nil {
		return err
	}
	ctx, kill := context.WithCancel(ctx)
	defer kill()
	var stderr tail
	cmd := exec.CommandContext(ctx, "ssh", s.arguments()...)
	cmd.Stderr, cmd.WaitDelay = &stderr, time.Second // a proxy command may hold the pipes open
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := cmp.Or(inErr, outErr, cmd.Start()); err != nil {
		return fmt.Errorf("cannot run ssh: %w; install OpenSSH's client", err)
	}
	context.AfterFunc(ctx, func() { _ = stdout.Close() })
	if err := s.follow(l, stdout, stdin); !errors.Is(err, io.EOF) {
		kill()
		_ = cmd.Wait()
		return err
	}
	defer time.AfterFunc(cmd.WaitDelay, kill).Stop()
	_ = cmd.Wait() // its output explains more than its exit status
	return s.explain(string(stderr), cmd.ProcessState.ExitCode())
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const size = 4 << 10
	*t = append(*t, p...)
	*t = bytes.Clone((*t)[max(len(*t)-size, 0):])
	return len(p), nil
}

// explain says why ssh ended, from what it and the server printed.
func (s *sshSource) explain(output string, status int) error {
	login := "ssh " + s.destination
	if s.port != "" {
		login = "ssh -p " + s.port + " " + s.destination
	}
	output = strings.TrimSpace(output)
	last := strings.TrimSpace(output[strings.LastIndexByte(output, '\n')+1:])
	switch {
	case strings.Contains(last, "Host key verification failed") && (strings.Contains(output, "HAS CHANGED") || strings.Contains(output, "REVOKED")):
		return fmt.Errorf("the server's host key has changed, which can mean an attack; run '%s' to see what to do", login)
	case strings.Contains(last, "Host key verification failed"):
		return fmt.Errorf("the server's host key is unknown; run '%s' once, and check its fingerprint", login)
	case status == 255 && strings.Contains(last, "Permission denied"):
		return errors.New("the server refused your keys; it needs one in authorized_keys, which your ssh can use without a prompt")
	case status == 127:
		return errors.New("the server cannot find hookloupe; give its whole path in your key's command in authorized_keys")
	case strings.Contains(output, `unknown command "feed"`):
		return errors.New("the server's hookloupe has no feed; upgrade it")
	case strings.Contains(output, "hookloupe: "):
		return errors.New("the server says: " + strings.Join(strings.Fields(output[strings.LastIndex(output, "hookloupe: ")+len("hookloupe: "):]), " "))
	case status == 0:
		return errors.New("the server ended the session; your key there must run '" + feed.Command + "'")
	default:
		return errors.New(strings.TrimPrefix(cmp.Or(last, "the connection ended"), "ssh: "))
	}
}

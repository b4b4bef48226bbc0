package tunnel

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// SSH is a reverse tunnel to the user's own server. It runs their ssh program,
// so their config, agent and known hosts count just as they do for a login.
type SSH struct {
	destination, port, remotePort string
	// URL is the outside origin, if the user gave one.
	URL string
}

// ParseSSH reads ssh://USER@HOST[:PORT]/REMOTE_PORT.
func ParseSSH(text string) (*SSH, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "ssh" || u.Hostname() == "" {
		return nil, errors.New("write an SSH tunnel as ssh://USER@HOST[:PORT]/REMOTE_PORT")
	}
	s := &SSH{destination: u.Hostname(), port: u.Port(), remotePort: strings.Trim(u.Path, "/")}
	if u.User != nil {
		s.destination = u.User.Username() + "@" + s.destination
	}
	if _, hasPassword := u.User.Password(); hasPassword {
		return nil, errors.New("an SSH tunnel takes no password; use a key, or your agent")
	}
	if port, err := strconv.ParseUint(s.remotePort, 10, 16); err != nil || port == 0 || strings.HasPrefix(s.destination, "-") {
		return nil, errors.New("end an SSH tunnel with the port to open on the server, as in ssh://me@example.com/8080")
	}
	return s, nil
}

// refusal is a failure that trying again cannot mend.
type refusal struct{ error }

// Run implements Tunnel.
func (s *SSH) Run(ctx context.Context, hooks Hooks) error {
	state := State{Phase: Connecting, Since: time.Now()}
	report := func(phase Phase, reason string) {
		if phase != state.Phase {
			state.Since = time.Now()
		} else if reason == state.Reason {
			return
		}
		state.Phase, state.Reason = phase, reason
		hooks.Report(state)
	}
	hooks.Report(state)
	local, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		report(Failed, err.Error())
		return err
	}
	defer local.Close()
	hooks.Serve(local, func() string { return s.URL })
	for pause := time.Duration(0); ; pause = min(2*pause+500*time.Millisecond, 5*time.Second) {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil
		}
		err := s.connect(ctx, local.Addr().String(), state.URL == "", func() {
			host := s.destination[strings.LastIndexByte(s.destination, '@')+1:]
			state.URL, pause = cmp.Or(s.URL, "http://"+net.JoinHostPort(host, s.remotePort)), 0
			report(Online, "")
		})
		switch {
		case ctx.Err() != nil:
			return nil
		case errors.As(err, new(refusal)):
			state.URL = ""
			report(Failed, err.Error())
			return err
		}
		report(Down, err.Error())
	}
}

// chatter is what ssh -v prints when nothing is wrong.
var chatter = regexp.MustCompile(`^(debug\d|OpenSSH_|Authenticated to|Transferred:|Bytes per second|Killed by|$)`)

// connect runs ssh until it ends, and says why it did.
func (s *SSH) connect(ctx context.Context, local string, first bool, online func()) error {
	args := []string{"-v", "-N", "-T", "-R", s.remotePort + ":" + local}
	for _, option := range []string{
		"BatchMode=yes", "StrictHostKeyChecking=yes", "ExitOnForwardFailure=yes", "ConnectTimeout=10",
		"ServerAliveInterval=5", "ServerAliveCountMax=3", // silence is noticed within 20 s
		"ControlMaster=no", "ControlPath=none", // a shared connection would outlive us
	} {
		args = append(args, "-o", option)
	}
	if s.port != "" {
		args = append(args, "-p", s.port)
	}
	runtime.LockOSThread() // Linux ties the child's life to the thread that starts it
	defer runtime.UnlockOSThread()
	cmd := exec.CommandContext(ctx, "ssh", append(args, "--", s.destination)...)
	tie(cmd)
	stderr, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return refusal{fmt.Errorf("cannot run ssh (%w); install OpenSSH's client", err)}
	}
	defer context.AfterFunc(ctx, func() { _ = stderr.Close() })() // a proxy command may hold it open
	var last string
	changed := false
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		switch line := strings.TrimSpace(lines.Text()); {
		case strings.HasPrefix(line, "debug1: remote forward success") && strings.Contains(line, "connect "+local):
			last = ""
			online()
		case !chatter.MatchString(line):
			last, changed = line, changed || strings.Contains(line, "HAS CHANGED") || strings.Contains(line, "REVOKED")
		}
	}
	_ = cmd.Wait() // its last words say more than its status
	return s.explain(last, changed, first)
}

func (s *SSH) explain(last string, changed, first bool) error {
	login := "ssh " + s.destination
	if s.port != "" {
		login = "ssh -p " + s.port + " " + s.destination
	}
	switch {
	case changed:
		return refusal{fmt.Errorf("the server's host key has changed, which can mean an impostor; run '%s' to see what to do", login)}
	case strings.Contains(last, "Host key verification failed"):
		return refusal{fmt.Errorf("the server's host key is unknown; run '%s' once, and check its fingerprint", login)}
	case strings.Contains(last, "Permission denied") && first:
		return refusal{fmt.Errorf("the server refused your keys; '%s' must work without a password or a question", login)}
	case strings.Contains(last, "port forwarding failed"):
		return fmt.Errorf("the server did not open port %s; it is in use, or forwarding is off there", s.remotePort)
	default:
		return errors.New("ssh: " + strings.TrimPrefix(cmp.Or(last, "the connection ended"), "ssh: "))
	}
}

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
// so their config, agent and known hosts apply just as they do for a login.
type SSH struct {
	destination, port, remotePort string
	// URL is the public origin, if the user gave one.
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

// permanentError is a failure that a retry cannot fix.
type permanentError struct{ error }

// Run implements Tunnel.
func (s *SSH) Run(ctx context.Context, hooks Hooks) error {
	state := State{Phase: Connecting, Since: time.Now()}
	report := func(phase Phase, reason string) {
		if phase != state.Phase {
			state.Since = time.Now()
		} else if reason == state.Reason {
			return
		}
		state.Phase = phase
		state.Reason = reason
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
	for backoff := time.Duration(0); ; backoff = min(2*backoff+500*time.Millisecond, 5*time.Second) {
		select {
		case <-time.After(backoff):
		case <-ctx.Done():
			return nil
		}
		err := s.connect(ctx, local.Addr().String(), state.URL == "", func() {
			host := s.destination[strings.LastIndexByte(s.destination, '@')+1:]
			state.URL = cmp.Or(s.URL, "http://"+net.JoinHostPort(host, s.remotePort))
			backoff = 0
			report(Online, "")
		})
		switch {
		case ctx.Err() != nil:
			return nil
		case errors.As(err, new(permanentError)):
			state.URL = ""
			report(Failed, err.Error())
			return err
		}
		report(Down, err.Error())
	}
}

// routineOutput matches what ssh -v prints when nothing is wrong.
var routineOutput = regexp.MustCompile(`^(debug\d|OpenSSH_|Authenticated to|Transferred:|Bytes per second|Killed by|$)`)

// connect runs ssh until it ends, and returns the reason. first is true until the
// tunnel has been online once.
func (s *SSH) connect(ctx context.Context, local string, first bool, online func()) error {
	args := []string{"-v", "-N", "-T", "-R", s.remotePort + ":" + local}
	for _, option := range []string{
		"BatchMode=yes", "StrictHostKeyChecking=yes", "ExitOnForwardFailure=yes", "ConnectTimeout=10",
		"ServerAliveInterval=5", "ServerAliveCountMax=3", // a dead connection is detected within 20 s
		"ControlMaster=no", "ControlPath=none", // a shared connection would outlive us
	} {
		args = append(args, "-o", option)
	}
	if s.port != "" {
		args = append(args, "-p", s.port)
	}
	runtime.LockOSThread() // Linux signals the child when the thread that started it exits
	defer runtime.UnlockOSThread()
	cmd := exec.CommandContext(ctx, "ssh", append(args, "--", s.destination)...)
	configureChildProcess(cmd)
	stderr, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return permanentError{fmt.Errorf("cannot run ssh (%w); install OpenSSH's client", err)}
	}
	defer context.AfterFunc(ctx, func() { _ = stderr.Close() })() // a proxy command may hold it open
	var lastLine string
	hostKeyChanged := false
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		switch line := strings.TrimSpace(lines.Text()); {
		case strings.HasPrefix(line, "debug1: remote forward success") && strings.Contains(line, "connect "+local):
			lastLine = ""
			online()
		case !routineOutput.MatchString(line):
			lastLine = line
			hostKeyChanged = hostKeyChanged || strings.Contains(line, "HAS CHANGED") || strings.Contains(line, "REVOKED")
		}
	}
	_ = cmd.Wait() // its last line of output explains more than its exit status
	return s.explain(lastLine, hostKeyChanged, first)
}

func (s *SSH) explain(lastLine string, hostKeyChanged, first bool) error {
	login := "ssh " + s.destination
	if s.port != "" {
		login = "ssh -p " + s.port + " " + s.destination
	}
	switch {
	case hostKeyChanged:
		return permanentError{fmt.Errorf("the server's host key has changed, which can mean an attack; "+
			"run '%s' to see what to do", login)}
	case strings.Contains(lastLine, "Host key verification failed"):
		return permanentError{fmt.Errorf("the server's host key is unknown; run '%s' once, and check its fingerprint", login)}
	case strings.Contains(lastLine, "Permission denied") && first:
		return permanentError{fmt.Errorf("the server refused your keys; '%s' must work without a password or a prompt", login)}
	case strings.Contains(lastLine, "port forwarding failed"):
		return fmt.Errorf("the server did not open port %s; it is in use, or forwarding is off there", s.remotePort)
	default:
		return errors.New("ssh: " + strings.TrimPrefix(cmp.Or(lastLine, "the connection ended"), "ssh: "))
	}
}

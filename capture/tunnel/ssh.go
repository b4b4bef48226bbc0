package tunnel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"regexp"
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

func newSSH(text, publicURL string) (Tunnel, error) {
	s, err := ParseSSH(text)
	if err != nil {
		return nil, err
	}
	s.URL = publicURL
	return s, nil
}

// Run implements Tunnel.
func (s *SSH) Run(ctx context.Context, hooks Hooks) error {
	// Without a URL from the user, only the server's reverse proxy knows the public name.
	return supervisor{connect: s.connect, maxBackoff: 5 * time.Second, origin: func() string { return s.URL }}.Run(ctx, hooks)
}

func (s *SSH) connect(ctx context.Context, l *link) *failure {
	args, login := []string{"-N", "-o", "StrictHostKeyChecking=yes"}, "ssh "+s.destination
	if s.port != "" {
		args, login = append(args, "-p", s.port), "ssh -p "+s.port+" "+s.destination
	}
	process, f := startSSH(ctx, s.remotePort+":"+l.local, append(args, "--", s.destination)...)
	if f != nil {
		return f
	}
	defer process.stop()
	log := sshLog{local: l.local}
	for line := range process.lines {
		switch log.read(line) {
		case forwardOpened:
			host := s.destination[strings.LastIndexByte(s.destination, '@')+1:]
			l.online(cmp.Or(s.URL, "http://"+net.JoinHostPort(host, s.remotePort)))
		case forwardRefused:
			return &failure{
				cause: fmt.Sprintf("the server did not open port %s: it is in use, perhaps by our own lost session, or forwarding is off", s.remotePort),
				step:  "set 'ClientAliveInterval 10' in the server's sshd_config, so that it ends lost sessions",
			}
		}
	}
	if f := log.loginFailure(login, !l.wasOnline); f != nil {
		return f
	}
	return &failure{cause: "ssh: " + log.lastMessage("the connection ended"), step: "try '" + login + "'"}
}

var sshProgram = program{name: "ssh", install: "install OpenSSH's client, such as the package openssh-client"}

// startSSH runs an ssh that never prompts, with a remote forward and further arguments.
func startSSH(ctx context.Context, forward string, more ...string) (*child, *failure) {
	args := []string{"-v", "-T", "-R", forward}
	for _, option := range []string{
		"BatchMode=yes", "ConnectTimeout=10",
		"ServerAliveInterval=5", "ServerAliveCountMax=3", // a dead connection is detected within 20 s
		"ControlMaster=no", "ControlPath=none", // a shared connection would outlive us
		// Otherwise any busy forward in the user's config would end the tunnel, and
		// ClearAllForwardings would clear ours too. sshLog watches ours.
		"ExitOnForwardFailure=no",
	} {
		args = append(args, "-o", option)
	}
	// The ssh for a jump host gets none of these options, but it gets the
	// environment. This sends its prompts to a program that declines them.
	env := append(os.Environ(), "SSH_ASKPASS_REQUIRE=force", "SSH_ASKPASS=false")
	return sshProgram.start(ctx, env, append(args, more...)...)
}

// sshRoutine matches what ssh -v prints when nothing is wrong, what it prints about the
// user's own forwards, and what only repeats that a jump host's ssh has ended.
var sshRoutine = regexp.MustCompile(`^(debug\d|OpenSSH_|Authenticated to|Transferred:|Bytes per second|Killed by|` +
	`Warning: Permanently added|bind \[|channel_setup_fwd|Could not request local|Connection closed by UNKNOWN)`)

// forwardResult is what a line of ssh's log says about our remote forward.
type forwardResult int

const (
	forwardUnchanged forwardResult = iota
	forwardOpened
	forwardRefused
)

// sshLog collects what ssh -v prints. The lines of a jump host's ssh are among them.
type sshLog struct {
	// local is the address that our remote forward leads to.
	local string

	last                                    string
	hostKeyChanged, hostKeyUnknown, refused bool
}

func (g *sshLog) read(line string) forwardResult {
	ours := strings.HasSuffix(line, "connect "+g.local)
	switch {
	case ours && strings.HasPrefix(line, "debug1: remote forward success"):
		*g = sshLog{local: g.local}
		return forwardOpened
	case ours && strings.HasPrefix(line, "debug1: remote forward failure"):
		return forwardRefused
	case sshRoutine.MatchString(line):
	case strings.HasPrefix(line, "kex_exchange_identification") && g.last != "": // the jump host's error says more
	default:
		g.last = line
		g.hostKeyChanged = g.hostKeyChanged || strings.Contains(line, "HAS CHANGED") || strings.Contains(line, "REVOKED")
		g.hostKeyUnknown = g.hostKeyUnknown || strings.Contains(line, "Host key verification failed")
		g.refused = g.refused || strings.Contains(line, ": Permission denied (")
	}
	return forwardUnchanged
}

// lastMessage returns the last line that may explain why ssh ended, or else fallback.
func (g *sshLog) lastMessage(fallback string) string {
	return quote(strings.TrimPrefix(cmp.Or(g.last, fallback), "ssh: "))
}

// loginFailure returns the failure that only the user can fix, or nil if there was
// none. login is the command that shows it. A refused key is final only at first.
func (g *sshLog) loginFailure(login string, first bool) *failure {
	f := &failure{permanent: true}
	switch {
	case g.hostKeyChanged:
		f.cause, f.step = "the server's host key has changed, which can mean an attack", "run '"+login+"' to see what to do"
	case g.hostKeyUnknown:
		f.cause, f.step = "the server's or a jump host's host key is unknown", "run '"+login+"' once, and check its fingerprint"
	case g.refused && first:
		f.cause, f.step = "the server or a jump host refused your keys", "'"+login+"' must work without a password or a prompt"
	default:
		return nil
	}
	return f
}

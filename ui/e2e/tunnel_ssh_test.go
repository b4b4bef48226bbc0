//go:build unix

package e2e

import (
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// pidIn returns the process id at the start of one of the user's files.
func (u *user) pidIn(name string) (pid int) {
	_, err := fmt.Sscan(u.read(name), &pid)
	require.NoError(u.t, err)
	return pid
}

// newLocalhostRun returns an sshd that plays localhost.run. The user's ssh sends every
// host name there, and asks for publicPort where hookloupe asks for port 80.
func newLocalhostRun(t *testing.T) *sshd {
	s := newSSHD(t)
	s.write("config", strings.Replace(s.read("config"), "Host server", "Host *", 1))
	_, login, _ := strings.Cut(s.read("config"), "\nUser ")
	login, _, _ = strings.Cut(login, "\n")
	s.write("openssh", s.read("ssh"))
	s.write("ssh", fmt.Sprintf(`#!/bin/sh
for arg; do
	case $arg in
	80:*) arg=%s:${arg#80:} ;;
	nokey@localhost.run) arg=%s@localhost.run ;;
	esac
	shift
	set -- "$@" "$arg"
done
exec %s/openssh "$@"
`, s.publicPort, login, s.dir))
	s.write("banner", "Welcome! See https://admin.localhost.run/ and https://localhost.run/docs/\n")
	s.write("name", "first.lhr.life")
	// The session ends with its input, and announces the name again when that changes.
	s.write("session", `#!/bin/sh
[ "$SSH_ORIGINAL_COMMAND" = "--output json" ] || exit 1
printf '\033[32mhttps://localhost.run/docs/faq\033[0m\r\n'
printf '{"connection_id":"c1","event":"authn","message":"authenticated as anonymous user"}\r\n'
while name=$(cat "${0%/*}/name"); do
	[ "${name:-$last}" = "$last" ] ||
		printf '{"connection_id":"c1","event":"tcpip-forward","status":"success","address":"%s","tls_termination":true}\r\n' "$name"
	last=${name:-$last}
	sleep 0.05
done &
cat >/dev/null
kill $!
`)
	s.write("sshd_config", s.read("sshd_config")+fmt.Sprintf("Banner %[1]s/banner\nForceCommand %[1]s/session\n", s.dir))
	return s
}

func TestLocalhostRunTunnel(t *testing.T) {
	t.Parallel()
	s := newLocalhostRun(t)
	down := s.up()
	l := s.listenThrough("localhost.run")
	assert.Equal(t, "https://first.lhr.life", l.awaitTunnel(t, "online", 1).PublicURL)

	s.write("name", "second.lhr.life")
	rotated := tunnelLine{Kind: "tunnel", State: "online", PublicURL: "https://second.lhr.life", PreviousURL: "https://first.lhr.life"}
	assert.Equal(t, rotated, l.awaitTunnel(t, "online", 2))
	require.Equal(t, 200, send(t, "127.0.0.1:"+s.publicPort, post("/hook", "1")))
	assert.Equal(t, "https://second.lhr.life/hook", s.list()[0].URL)

	down()
	assert.Regexp(t, `^no connection to localhost.run \(.*closed.*\); retrying.*port 22`, l.awaitTunnel(t, "down", 1).Reason)
	s.up()
	l.awaitTunnel(t, "online", 3)
	require.Equal(t, 200, send(t, "127.0.0.1:"+s.publicPort, post("/hook", "2")))
	l.kill()
	awaitExit(s.user, s.pidIn("ssh.pid"))

	s.write("known_hosts", "server "+s.read("impostor.pub"))
	_, stderr, status := s.try(listenArgs("--tunnel", "localhost.run")...)
	assert.Equal(t, 2, status)
	assert.Contains(t, stderr, "host key has changed, which can mean an attack; run 'ssh nokey@localhost.run'")
}

func TestQuickTunnelFallsBackToLocalhostRun(t *testing.T) {
	t.Parallel()
	s := newLocalhostRun(t)
	s.up()
	installCloudflared(s.user).setFault("rate-limit")
	l := s.listenThrough("quick")
	assert.Equal(t, "https://first.lhr.life", l.awaitTunnel(t, "online", 1).PublicURL)
	assert.NotContains(t, l.stdout.String(), `"down"`)
	assert.Equal(t, 200, send(t, "127.0.0.1:"+s.publicPort, post("/hook", "1")))
}

func TestSSHTunnelWithBusyPorts(t *testing.T) {
	t.Parallel()
	s := newSSHD(t)
	s.up()
	s.write("known_hosts", "server "+s.read("host.pub"))
	// Without IPv6, one listener is enough to make a port busy.
	s.write("sshd_config", s.read("sshd_config")+"AddressFamily inet\n")
	local, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer local.Close()
	s.write("config", s.read("config")+fmt.Sprintf("ExitOnForwardFailure yes\nLocalForward %s %s\n", local.Addr(), s.address))
	lostSession, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	_, s.publicPort, _ = net.SplitHostPort(lostSession.Addr().String())

	l := s.start(s.command(s.args()...))
	assert.Regexp(t, "did not open port "+s.publicPort+".*retrying.*ClientAliveInterval", l.awaitTunnel(t, "down", 1).Reason)
	require.NoError(t, lostSession.Close())
	l.awaitTunnel(t, "online", 1)
	assert.Equal(t, 200, send(t, "127.0.0.1:"+s.publicPort, post("/hook", "1")))
}

func TestSSHTunnelNeverPromptsForAJumpHost(t *testing.T) {
	t.Parallel()
	s := newSSHD(t)
	s.up()
	jump := strings.NewReplacer("Host server", "Host jump", "Alias server", "Alias jump").Replace(s.read("config"))
	s.write("config", s.read("config")+"ProxyJump jump\n"+jump)
	s.write("known_hosts", "server "+s.read("host.pub"))
	s.write("askpass", "#!/bin/sh\ntouch "+filepath.Join(s.dir, "prompted")+"\necho yes\n")
	s.env = append(s.env, "DISPLAY=none", "SSH_ASKPASS="+filepath.Join(s.dir, "askpass"))
	_, stderr, status := s.try(s.args()...)
	assert.Equal(t, 2, status)
	assert.Contains(t, stderr, "a jump host's host key is unknown; run 'ssh server' once")
	assert.False(t, s.has("prompted"))

	s.write("known_hosts", "server,jump "+s.read("host.pub"))
	s.start(s.command(s.args()...)).awaitTunnel(t, "online", 1)
	assert.Equal(t, 200, send(t, "127.0.0.1:"+s.publicPort, post("/hook", "1")))
}

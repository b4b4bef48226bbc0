//go:build unix

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	osuser "os/user"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sshd is a real SSH server on loopback, with a user whose ssh is configured for that server only.
type sshd struct {
	*user
	address, publicPort string
	listener            net.Listener
}

func newSSHD(t *testing.T) *sshd {
	client, err := exec.LookPath("ssh")
	_, serverErr := os.Stat("/usr/sbin/sshd")
	if err != nil || serverErr != nil {
		skipForMissingTool(t, "OpenSSH's client and server")
	}
	if os.Getuid() == 0 {
		require.NoError(t, os.MkdirAll("/run/sshd", 0o755)) // root's sshd needs it
	}
	s := &sshd{user: newUser(t), address: freeAddress(t)}
	_, s.publicPort, _ = net.SplitHostPort(freeAddress(t))
	for _, key := range []string{"host", "me", "impostor"} {
		require.NoError(t, exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", filepath.Join(s.dir, key)).Run())
	}
	me, err := osuser.Current()
	require.NoError(t, err)
	host, port, _ := net.SplitHostPort(s.address)
	s.write("sshd_config", fmt.Sprintf("HostKey %[1]s/host\nAuthorizedKeysFile %[1]s/me.pub\n"+
		"StrictModes no\nUsePAM no\nPasswordAuthentication no\nPermitListen localhost:*\n", s.dir))
	s.write("config", fmt.Sprintf("Host server\nHostName %s\nPort %s\nUser %s\nHostKeyAlias server\n"+
		"IdentityFile %[4]s/me\nIdentitiesOnly yes\nUserKnownHostsFile %[4]s/known_hosts\n", host, port, me.Username, s.dir))
	// ssh ignores $HOME, so this wrapper passes the config file that replaces ~/.ssh/config.
	s.write("ssh", fmt.Sprintf("#!/bin/sh\necho $$ >%[1]s/ssh.pid\nexec %[2]s -F %[1]s/config \"$@\"\n", s.dir, client))
	s.env = append(s.env, "PATH="+s.dir+":"+os.Getenv("PATH"))
	return s
}

// up runs an sshd for each connection, and returns a function that stops them all.
func (s *sshd) up() (down func()) {
	require.Eventually(s.t, func() bool {
		s.listener, _ = net.Listen("tcp", s.address)
		return s.listener != nil
	}, waitTimeout, pollInterval)
	l, done := s.listener, make(chan struct{})
	go func() {
		defer close(done)
		for {
			conn, err := l.Accept()
			if err != nil {
				return
			}
			file, _ := conn.(*net.TCPConn).File()
			server := exec.Command("/usr/sbin/sshd", "-i", "-f", filepath.Join(s.dir, "sshd_config"))
			server.Stdin, server.Stdout = file, file
			assert.NoError(s.t, server.Start())
			defer func() {
				_ = conn.(*net.TCPConn).CloseRead() // sshd exits at the end of its input
				_ = server.Wait()
				_ = conn.Close()
				_ = file.Close()
			}()
		}
	}()
	down = func() {
		_ = l.Close()
		<-done
	}
	s.t.Cleanup(down)
	return down
}

func (s *sshd) args(more ...string) []string {
	return append([]string{"--json", "--addr", "127.0.0.1:0", "--tunnel", "ssh://server/" + s.publicPort}, more...)
}

func TestSSHTunnel(t *testing.T) {
	t.Parallel()
	s, h := newSSHD(t), newHandler(t, nil)
	down := s.up()
	for knownHosts, want := range map[string]string{
		"":                                 "host key is unknown",
		"server " + s.read("impostor.pub"): "host key has changed",
	} {
		s.write("known_hosts", knownHosts)
		_, stderr, status := s.try(s.args()...)
		assert.Equal(t, 2, status)
		assert.Contains(t, stderr, want)
	}
	s.write("known_hosts", "server "+s.read("host.pub"))
	l := s.start(s.command(s.args("--public-url", "https://hooks.example.org", "--secret", "whsec_s", "-f", h.URL)...))
	reached := func(state string, times int) {
		logged := func() bool { return strings.Count(l.stdout.String(), `"state":"`+state+`"`) >= times }
		require.Eventually(t, logged, waitTimeout, pollInterval, "%s", &l.stdout)
	}
	for round := 1; round <= 2; round++ {
		reached("online", round)
		require.Equal(t, 200, send(t, "127.0.0.1:"+s.publicPort, stripeEvent("whsec_s", invoice(round, 1), time.Now())))
		h.await(round)
		if round == 1 {
			down()
			reached("down", 1)
			s.up()
		}
	}
	assert.Equal(t, []string{"https://hooks.example.org/stripe", "valid"}, []string{s.list()[1].URL, s.list()[1].Verdict})

	l.kill()
	awaitExit(s.user, s.pidIn("ssh.pid"))
}

func TestMetricsAreServedOnTheirOwnAddress(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	l := u.listen("--metrics-addr", "127.0.0.1:0", "-f", h.URL)
	_, public := get(t, l.url+"/metrics")
	assert.Empty(t, public)
	l.stdout.await(t, `"kind":"delivery"`)
	_, metrics := get(t, l.metricsURL)
	for _, want := range []string{
		`hookloupe_arrivals_total{provider="",state="queued",verdict="unchecked"} 1`, `hookloupe_events{state="delivered"} 1`,
		`hookloupe_delivery_seconds_count{state="delivered",target="` + h.URL + `"} 1`, "hookloupe_healthy 1",
	} {
		assert.Contains(t, metrics, want)
	}
	status, _ := get(t, strings.Replace(l.metricsURL, "/metrics", "/healthz", 1))
	assert.Equal(t, 200, status)
	require.NoError(t, l.Process.Signal(syscall.SIGTERM))
	assert.NoError(t, l.wait())
}

//go:build unix

// Package sshtest runs OpenSSH's server on loopback, for the tests and the benchmark.
package sshtest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"sync"
)

const sshd = "/usr/sbin/sshd"

// ErrMissing means that OpenSSH is not installed.
var ErrMissing = errors.New("OpenSSH's client and server are needed")

// Server is an sshd whose sessions have a home folder of their own, with .ssh/authorized_keys in it.
type Server struct {
	home, client string
	listener     net.Listener
	sessions     sync.WaitGroup

	mu    sync.Mutex
	conns []*net.TCPConn
}

// Start serves on a free port. bin is put first on a session's PATH.
func Start(home, bin string) (*Server, error) {
	client, err := exec.LookPath("ssh")
	if _, serverErr := os.Stat(sshd); err != nil || serverErr != nil {
		return nil, ErrMissing
	}
	s := &Server{home: home, client: client}
	if os.Getuid() == 0 {
		err = os.MkdirAll("/run/sshd", 0o755) // root's sshd needs it
	}
	config := fmt.Sprintf("HostKey %[1]s/host\nAuthorizedKeysFile %[1]s/.ssh/authorized_keys\nSetEnv HOME=%[1]s PATH=%[2]s:/usr/bin:/bin\n"+
		"StrictModes no\nUsePAM no\nPasswordAuthentication no\nPermitUserRC no\nSubsystem sftp internal-sftp\n", home, bin)
	err = errors.Join(err, os.WriteFile(filepath.Join(home, "sshd_config"), []byte(config), 0o600))
	if _, keyErr := NewKey(filepath.Join(home, "host")); err != nil || keyErr != nil {
		return nil, errors.Join(err, keyErr)
	}
	if s.listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
		return nil, err
	}
	s.sessions.Go(s.accept)
	return s, nil
}

// NewKey makes a key at path, and returns its public line.
func NewKey(path string) (string, error) {
	if out, err := exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path).CombinedOutput(); err != nil {
		return "", fmt.Errorf("ssh-keygen: %w: %s", err, out)
	}
	public, err := os.ReadFile(path + ".pub")
	return string(public), err
}

func (s *Server) accept() {
	for {
		conn, err := s.listener.Accept()
		if err != nil {
			return
		}
		s.mu.Lock()
		s.conns = append(s.conns, conn.(*net.TCPConn))
		s.mu.Unlock()
		s.sessions.Go(func() {
			defer conn.Close()
			file, err := conn.(*net.TCPConn).File()
			if err != nil {
				return
			}
			defer file.Close()
			server := exec.Command(sshd, "-i", "-f", filepath.Join(s.home, "sshd_config"))
			server.Stdin, server.Stdout = file, file
			_ = server.Run() // the client reports a failure
		})
	}
}

// Disconnect cuts the connections that are open.
func (s *Server) Disconnect() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, conn := range s.conns {
		_, _ = conn.CloseRead(), conn.CloseWrite()
	}
	s.conns = nil
}

// Close stops the server.
func (s *Server) Close() {
	_ = s.listener.Close()
	s.Disconnect()
	s.sessions.Wait()
}

// Install writes an ssh command into home that connects to this server, whatever host it is
// given. It reads home's .ssh/config, as ssh would if it heeded $HOME, and knows the host key.
func (s *Server) Install(home string) error {
	me, err := user.Current()
	hostKey, readErr := os.ReadFile(filepath.Join(s.home, "host.pub"))
	if err := errors.Join(err, readErr, os.MkdirAll(filepath.Join(home, ".ssh"), 0o700)); err != nil {
		return err
	}
	script := fmt.Sprintf("#!/bin/sh\nexec %s -F %[2]s/.ssh/config -o UserKnownHostsFile=%[2]s/.ssh/known_hosts "+
		"-o HostKeyAlias=server -o HostName=127.0.0.1 -p %d -l %s \"$@\"\n", s.client, home, s.listener.Addr().(*net.TCPAddr).Port, me.Username)
	return errors.Join(
		os.WriteFile(filepath.Join(home, ".ssh", "known_hosts"), append([]byte("server "), hostKey...), 0o600),
		os.WriteFile(filepath.Join(home, "ssh"), []byte(script), 0o700),
	)
}

// Authorize gives home a new key that can only run command on the server, and installs ssh there.
func (s *Server) Authorize(home, command string) error {
	if err := errors.Join(s.Install(home), os.MkdirAll(filepath.Join(s.home, ".ssh"), 0o700)); err != nil {
		return err
	}
	key := filepath.Join(home, ".ssh", "key")
	public, err := NewKey(key)
	if err != nil {
		return err
	}
	keys, err := os.OpenFile(filepath.Join(s.home, ".ssh", "authorized_keys"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(keys, "command=%q,restrict %s", command, public)
	config := []byte("IdentitiesOnly yes\nIdentityFile " + key + "\n")
	return errors.Join(err, keys.Close(), os.WriteFile(filepath.Join(home, ".ssh", "config"), config, 0o600))
}

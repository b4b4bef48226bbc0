package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// contender makes the command of a receiver that listens on address, and keeps
// its files in dir.
type contender struct {
	name    string
	command func(address, dir string) (*exec.Cmd, error)
}

func (b *bench) hookloupe(name string, args ...string) contender {
	return contender{name, func(address, dir string) (*exec.Cmd, error) {
		cmd := exec.Command(b.binary, append([]string{"--tunnel", "none", "--addr", address, "--secret", secret, "--db", filepath.Join(dir, "events.db")}, args...)...)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "TERM=xterm-256color"}
		return cmd, nil
	}}
}

var limit = contender{"limit", func(address, dir string) (*exec.Cmd, error) {
	self, err := os.Executable()
	return exec.Command(self, "limit", address, filepath.Join(dir, "log")), err
}}

func (b *bench) capture() error {
	l := load{bodies: [][]byte{b.payloads.push}, connections: 64, duration: b.round}
	var trials []trial
	for _, c := range []contender{b.hookloupe("hookloupe"), limit} {
		trials = append(trials, trial{c.name, func() (float64, error) {
			result, err := b.under(c, l)
			return result.perSecond, err
		}})
	}
	return b.compare("req/s", trials...)
}

// under starts c afresh, puts it under load, and kills it.
func (b *bench) under(c contender, l load) (result loadResult, err error) {
	dir, err := os.MkdirTemp(b.dir, "run")
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	r, err := start(c, dir)
	if err != nil {
		return result, err
	}
	defer r.kill()
	return l.run(r.address)
}

// running is a started contender.
type running struct {
	*exec.Cmd
	address string
}

func freeAddress() (string, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return l.Addr().String(), l.Close()
}

func start(c contender, dir string) (r running, err error) {
	if r.address, err = freeAddress(); err != nil {
		return r, err
	}
	if r.Cmd, err = c.command(r.address, dir); err != nil {
		return r, err
	}
	if err := r.Start(); err != nil {
		return r, err
	}
	for range 2000 {
		if conn, err := net.Dial("tcp", r.address); err == nil {
			return r, conn.Close()
		}
		time.Sleep(5 * time.Millisecond)
	}
	r.kill()
	return r, fmt.Errorf("%s did not start listening", c.name)
}

func (r running) kill() {
	_ = r.Process.Kill()
	_ = r.Wait()
}

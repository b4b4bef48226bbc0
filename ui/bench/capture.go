//go:build unix

package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/creack/pty"
)

// contender makes the command of a receiver that listens on address, and keeps
// its files in dir.
type contender struct {
	name    string
	command func(address, dir string) (*exec.Cmd, error)
	// onScreen runs it in a terminal.
	onScreen bool
}

// command runs the binary on the database in dir, and on nothing else of the user's.
func (b *bench) command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command(b.binary, args...)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "TERM=xterm-256color", "HOOKLOUPE_DB=events.db", "HOOKLOUPE_TUNNEL=none", "HOOKLOUPE_SECRET=" + secret}
	return cmd
}

func (b *bench) hookloupe(name string, args ...string) contender {
	return contender{name: name, command: func(address, dir string) (*exec.Cmd, error) {
		return b.command(dir, append([]string{"--addr", address}, args...)...), nil
	}}
}

var limit = contender{name: "limit", command: func(address, dir string) (*exec.Cmd, error) {
	self, err := os.Executable()
	return exec.Command(self, "limit", address, filepath.Join(dir, "log")), err
}}

// peers are the other receivers, as far as they are installed.
func peers() (found []contender) {
	if _, err := os.Stat("ui/bench/express/node_modules"); err != nil {
		fmt.Println("  (no Express; run 'npm ci' in ui/bench/express)")
	} else {
		found = append(found, contender{name: "Express", command: func(address, _ string) (*exec.Cmd, error) {
			return exec.Command("node", "ui/bench/express/receiver.js", address, secret), nil
		}})
	}
	if _, err := exec.LookPath("webhook"); err != nil {
		fmt.Println("  (no webhook; install Debian's package of that name)")
		return found
	}
	return append(found, contender{name: "webhook", command: func(address, dir string) (*exec.Cmd, error) {
		const hooks = `[{"id":"github","execute-command":"/bin/true","trigger-rule-mismatch-http-response-code":401,"trigger-rule":{"match":
			{"type":"payload-hmac-sha256","secret":"` + secret + `","parameter":{"source":"header","name":"X-Hub-Signature-256"}}}}]`
		host, port, _ := net.SplitHostPort(address)
		path := filepath.Join(dir, "hooks.json")
		return exec.Command("webhook", "-ip", host, "-port", port, "-hooks", path), os.WriteFile(path, []byte(hooks), 0o600)
	}})
}

func (b *bench) pushes(connections int) load {
	return load{bodies: [][]byte{b.payloads.push}, connections: connections, duration: b.round}
}

// rates makes a trial of each contender's rate at 64 connections.
func (b *bench) rates(contenders ...contender) (trials []trial) {
	for _, c := range contenders {
		trials = append(trials, trial{c.name, func() (float64, error) {
			result, err := b.under(c, b.pushes(64))
			return result.perSecond, err
		}})
	}
	return trials
}

func (b *bench) capture() error {
	return b.compare("req/s", b.rates(append([]contender{b.hookloupe("hookloupe"), limit}, peers()...)...)...)
}

func (b *bench) lone() error {
	var trials []trial
	for _, c := range []contender{b.hookloupe("hookloupe"), limit} {
		trials = append(trials, trial{c.name, func() (float64, error) {
			result, err := b.under(c, b.pushes(1))
			if err != nil {
				return 0, err
			}
			return median(result.latencies), nil
		}})
	}
	return b.compare("µs", trials...)
}

func (b *bench) screen() error {
	open := b.hookloupe("with the screen open")
	open.onScreen = true
	return b.compare("req/s", b.rates(open, b.hookloupe("headless"))...)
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

var screenSize = pty.Winsize{Cols: 140, Rows: 40}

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
	if c.onScreen {
		terminal, err := pty.StartWithSize(r.Cmd, &screenSize)
		if err != nil {
			return r, err
		}
		go func() {
			defer terminal.Close()
			_, _ = io.Copy(io.Discard, terminal)
		}()
	} else if err := r.Start(); err != nil {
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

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
	"slices"
	"time"

	"github.com/creack/pty"
)

// receiver is a webhook server to measure. Its command listens on address, and
// keeps its files in dir.
type receiver struct {
	name    string
	command func(address, dir string) (*exec.Cmd, error)
	// onScreen runs it in a terminal.
	onScreen bool
}

// command runs the binary on the database in dir, with none of the user's settings.
func (b *bench) command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command(b.binary, args...)
	cmd.Dir = dir
	cmd.Env = []string{
		"HOME=" + dir, "TERM=xterm-256color",
		"HOOKLOUPE_DB=events.db", "HOOKLOUPE_TUNNEL=none", "HOOKLOUPE_SECRET=" + secret,
	}
	return cmd
}

func (b *bench) hookloupe(name string, args ...string) receiver {
	return receiver{name: name, command: func(address, dir string) (*exec.Cmd, error) {
		return b.command(dir, append([]string{"--addr", address}, args...)...), nil
	}}
}

// limit is the baseline receiver that serveLimit implements.
var limit = receiver{name: "limit", command: func(address, dir string) (*exec.Cmd, error) {
	self, err := os.Executable()
	return exec.Command(self, "limit", address, filepath.Join(dir, "log")), err
}}

// otherReceivers returns the third-party receivers that are installed.
func otherReceivers() (found []receiver) {
	if _, err := os.Stat("ui/bench/express/node_modules"); err != nil {
		fmt.Println("  (no Express; run 'npm ci' in ui/bench/express)")
	} else {
		found = append(found, receiver{name: "Express", command: func(address, _ string) (*exec.Cmd, error) {
			return exec.Command("node", "ui/bench/express/receiver.js", address, secret), nil
		}})
	}
	if _, err := exec.LookPath("webhook"); err != nil {
		fmt.Println("  (no webhook; install Debian's package of that name)")
		return found
	}
	return append(found, receiver{name: "webhook", command: func(address, dir string) (*exec.Cmd, error) {
		const hooks = `[{"id":"github","execute-command":"/bin/true","trigger-rule-mismatch-http-response-code":401,
			"trigger-rule":{"match":
			{"type":"payload-hmac-sha256","secret":"` + secret + `","parameter":{"source":"header","name":"X-Hub-Signature-256"}}}}]`
		host, port, _ := net.SplitHostPort(address)
		path := filepath.Join(dir, "hooks.json")
		return exec.Command("webhook", "-ip", host, "-port", port, "-hooks", path), os.WriteFile(path, []byte(hooks), 0o600)
	}})
}

func (b *bench) pushLoad(connections int) load {
	return load{bodies: [][]byte{b.payloads.push}, connections: connections, duration: b.round}
}

// rateTrials makes a trial of each receiver's rate at 64 connections.
func (b *bench) rateTrials(receivers ...receiver) (trials []trial) {
	for _, c := range receivers {
		trials = append(trials, trial{c.name, func() (float64, error) {
			result, err := b.runUnderLoad(c, b.pushLoad(64))
			return result.perSecond, err
		}})
	}
	return trials
}

func (b *bench) capture() error {
	trials := b.rateTrials(append([]receiver{b.hookloupe("hookloupe"), limit}, otherReceivers()...)...)
	if err := b.compareClosely("req/s", trials[0], trials[1]); err != nil {
		return err
	}
	return b.compare("req/s", slices.Delete(trials, 1, 2)...)
}

func (b *bench) lone() error {
	var trials []trial
	for _, c := range []receiver{b.hookloupe("hookloupe"), limit} {
		trials = append(trials, trial{c.name, func() (float64, error) {
			result, err := b.runUnderLoad(c, b.pushLoad(1))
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
	return b.compare("req/s", b.rateTrials(open, b.hookloupe("headless"))...)
}

// runUnderLoad starts c in an empty folder, puts it under load, and kills it.
func (b *bench) runUnderLoad(c receiver, l load) (result loadResult, err error) {
	dir, err := os.MkdirTemp(b.dir, "run")
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	r, err := start(c, dir)
	if err != nil {
		return result, err
	}
	result, err = l.run(r.address)
	r.kill()
	result.receiverCPU = r.ProcessState.UserTime() + r.ProcessState.SystemTime()
	return result, err
}

// process is a started receiver.
type process struct {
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

func start(c receiver, dir string) (r process, err error) {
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

func (r process) kill() {
	_ = r.Process.Kill()
	_ = r.Wait()
}

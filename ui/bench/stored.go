//go:build unix

package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/creack/pty"
)

// fill captures count events into a new folder, and ends with a kill, so that
// every later start is one after a crash.
func (b *bench) fill(bodies [][]byte, count int64, args ...string) (dir string, perSecond float64, err error) {
	if dir, err = os.MkdirTemp(b.dir, "stored"); err != nil {
		return "", 0, err
	}
	r, err := start(b.hookloupe("hookloupe", args...), dir)
	if err != nil {
		return "", 0, err
	}
	defer r.kill()
	result, err := load{bodies: bodies, connections: 64, count: count}.run(r.address)
	return dir, result.perSecond, err
}

func milliseconds(since time.Time) float64 { return time.Since(since).Seconds() * 1000 }

// commandTrial measures a command from start to exit. grep's exit status 1, for no match, is not a failure.
func commandTrial(name string, command func() *exec.Cmd) trial {
	return trial{name, func() (float64, error) {
		cmd, began := command(), time.Now()
		_, err := cmd.Output() // into a pipe: grep does less for /dev/null
		if cmd.ProcessState != nil && cmd.ProcessState.ExitCode() == 1 && filepath.Base(cmd.Path) == "grep" {
			err = nil
		}
		return milliseconds(began), err
	}}
}

func (b *bench) search() error {
	const count = 100_000
	dir, captured, err := b.fill(b.payloads.mixed, count)
	if err != nil {
		return err
	}
	bodies, err := os.Create(filepath.Join(dir, "bodies.jsonl"))
	if err != nil {
		return err
	}
	lines, size := bufio.NewWriter(bodies), 0
	for i := range count {
		n, _ := fmt.Fprintf(lines, "%s\n", b.payloads.mixed[(i+1)%len(b.payloads.mixed)])
		size += n - 1
	}
	db, err := os.Stat(filepath.Join(dir, "events.db"))
	if err = errors.Join(err, lines.Flush(), bodies.Sync(), bodies.Close()); err != nil {
		return err
	}
	fmt.Printf("  the file is %.2f of the bodies' %d MB\n", float64(db.Size())/float64(size), size/1e6)
	list := func(filter string) func() *exec.Cmd {
		return func() *exec.Cmd { return b.command(dir, "list", "--json", "--filter", filter) }
	}
	if err := b.compare("ms", commandTrial("an absent word", list("serendipity")),
		commandTrial("grep -ciF", func() *exec.Cmd {
			return exec.Command("grep", "-ciF", "serendipity", bodies.Name())
		})); err != nil {
		return err
	}
	once := *b
	once.rounds = 1 // jq takes long, and the gap is wide
	if err := once.compare("ms", commandTrial("a body. filter", list("body.sender.login:nobody")),
		commandTrial("jq", func() *exec.Cmd {
			return exec.Command("jq", "-c", `select(.sender.login == "nobody")`, bodies.Name())
		})); err != nil {
		return err
	}
	if err := once.compare("ms", commandTrial("export", func() *exec.Cmd { return b.command(dir, "export", "-o", "archive.jsonl") }),
		commandTrial("import", func() *exec.Cmd { return b.command(dir, "import", "archive.jsonl", "--db", "imported.db") }),
		trial{"capture of the same events", func() (float64, error) { return 1000 * count / captured, nil }}); err != nil {
		return err
	}
	return os.RemoveAll(dir)
}

// firstScreen measures the time from the start of a listener until it shows its first row and body.
func (b *bench) firstScreen(dir string) (float64, error) {
	cmd, began := b.command(dir, "--addr", "127.0.0.1:0"), time.Now()
	terminal, err := pty.StartWithSize(cmd, &screenSize)
	if err != nil {
		return 0, err
	}
	defer terminal.Close()
	defer process{Cmd: cmd}.kill()
	var drawn []byte
	for chunk := make([]byte, 64<<10); !bytes.Contains(drawn, []byte("JSON")); {
		n, err := terminal.Read(chunk)
		if err != nil {
			return 0, err
		}
		drawn = append(drawn, chunk[:n]...)
	}
	return milliseconds(began), nil
}

func (b *bench) million() error {
	var screens, lists []trial
	var full string
	for _, count := range []int64{1_000_000, 1000} {
		dir, _, err := b.fill([][]byte{b.payloads.push}, count)
		if err != nil {
			return err
		}
		if full == "" {
			full = dir
		}
		screens = append(screens, trial{fmt.Sprint("first screen of ", count), func() (float64, error) { return b.firstScreen(dir) }})
		lists = append(lists, commandTrial(fmt.Sprint("list --limit 50 of ", count), func() *exec.Cmd {
			return b.command(dir, "list", "--limit", "50")
		}))
	}
	compareWithEmpty := func(name string) error {
		onFullDatabase := b.hookloupe(name, "--db", filepath.Join(full, "events.db"))
		return b.compare("req/s", b.rateTrials(onFullDatabase, b.hookloupe("capture, empty"))...)
	}
	if err := errors.Join(b.compare("ms", screens...), b.compare("ms", lists...), compareWithEmpty("capture, 1000000 stored")); err != nil {
		return err
	}
	if err := b.upkeep(full); err != nil {
		return err
	}
	began := time.Now()
	if err := b.command(full, "prune", "1..900000", "--yes").Run(); err != nil {
		return err
	}
	fmt.Printf("  pruning 900000 took %.1f s: %.0f a second\n", time.Since(began).Seconds(), 900_000/time.Since(began).Seconds())
	return errors.Join(compareWithEmpty("capture, 900000 pruned"), b.compare("ms", screens...))
}

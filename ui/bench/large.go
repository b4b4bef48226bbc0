//go:build unix

package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// large measures the memory for reading two gzip bodies of 60 MB each. They differ only in
// the last element of an array, after a repeated unit.
func (b *bench) large() error {
	if _, err := peakMemory(os.Getpid()); err != nil {
		fmt.Println("  skipped: it reads Linux's /proc")
		return nil
	}
	for _, shape := range []struct{ name, open, unit, close string }{
		{"30 million numbers", "", "0,", ""},
		{"10 million keys", "{", `"k":0,`, `"k":0},`},
		{"20 million objects", "", "{},", ""},
		{"a string with escapes", `"`, `Ab\n`, `",`},
	} {
		var bodies [][]byte
		for _, last := range []int{0, 7} {
			var body bytes.Buffer
			w := gzip.NewWriter(&body)
			fmt.Fprintf(w, `{"a":[%s%s%s%d]}`, shape.open, strings.Repeat(shape.unit, 60e6/len(shape.unit)), shape.close, last)
			if err := w.Close(); err != nil {
				return err
			}
			bodies = append(bodies, body.Bytes())
		}
		fmt.Printf("  %s\n", shape.name)
		if err := b.readLarge(bodies); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) readLarge(bodies [][]byte) error {
	dir, _, err := b.fill(bodies, 2)
	if err != nil {
		return err
	}
	r, err := start(b.hookloupe("hookloupe"), dir)
	if err != nil {
		return err
	}
	defer r.kill()
	for _, readers := range []int{1, 4} {
		began := time.Now()
		var lists errgroup.Group
		for range readers {
			lists.Go(func() error {
				out, err := b.command(dir, "list", "--json", "--filter", "body.a.*:7").Output()
				if found := bytes.Count(out, []byte("\n")); err == nil && found != 1 {
					return fmt.Errorf("the filter found %d events, not 1", found)
				}
				return err
			})
		}
		err := lists.Wait()
		peak, peakErr := peakMemory(r.Process.Pid)
		if err = errors.Join(err, peakErr); err != nil {
			return err
		}
		fmt.Printf("    %d of list --filter at once %5.1f s; the listener's peak %4.0f MB\n", readers, time.Since(began).Seconds(), peak)
	}
	began := time.Now()
	peak, err := runForPeak(b.command(dir, "diff", "1", "2"))
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 {
		return errors.Join(errors.New("diff found no difference"), err)
	}
	fmt.Printf("    diff                       %5.1f s; its peak            %4.0f MB\n", time.Since(began).Seconds(), peak)
	return nil
}

// runForPeak runs a command and samples its peak memory, since the figure that it exits
// with would include this process's.
func runForPeak(cmd *exec.Cmd) (peak float64, err error) {
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	for {
		time.Sleep(5 * time.Millisecond)
		now, err := peakMemory(cmd.Process.Pid)
		if err != nil {
			return peak, cmd.Wait()
		}
		peak = now
	}
}

var peakLine = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakMemory returns the most that a running process has had resident, in MB.
func peakMemory(pid int) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	match := peakLine.FindSubmatch(status)
	if match == nil {
		return 0, errors.Join(err, errors.New("the process has ended"))
	}
	kB, err := strconv.ParseFloat(string(match[1]), 64)
	return kB * 1024 / 1e6, err
}

//go:build unix

package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"
)

// startWithMetrics starts a listener on dir, and returns a function that reads one of its metrics.
func (b *bench) startWithMetrics(dir string, args ...string) (r process, metric func(name string) (float64, error), err error) {
	address, err := freeAddress()
	if err == nil {
		r, err = start(b.hookloupe("hookloupe", append(args, "--metrics-addr", address)...), dir)
	}
	return r, func(name string) (float64, error) {
		resp, err := http.Get("http://" + address + "/metrics")
		if err != nil {
			return 0, err
		}
		defer resp.Body.Close()
		text, err := io.ReadAll(resp.Body)
		match := regexp.MustCompile(`(?m)^` + name + `\S* (\S+)$`).FindSubmatch(text)
		if match == nil {
			return 0, errors.Join(err, errors.New("no metric "+name))
		}
		return strconv.ParseFloat(string(match[1]), 64)
	}, err
}

const heapInUseMetric = "go_memstats_heap_inuse_bytes"

func (b *bench) heap() error {
	dir, err := os.MkdirTemp(b.dir, "heap")
	if err != nil {
		return err
	}
	r, metric, err := b.startWithMetrics(dir)
	if err != nil {
		return err
	}
	defer r.kill()
	idle, err := metric(heapInUseMetric)
	loaded := make(chan error, 1)
	var peak float64
	go func() {
		duration := time.Duration(b.rounds) * b.round
		_, err := load{bodies: [][]byte{b.payloads.push}, connections: 64, duration: duration}.run(r.address)
		loaded <- err
	}()
	for err == nil && len(loaded) == 0 {
		var now float64
		now, err = metric(heapInUseMetric)
		peak = max(peak, now)
		time.Sleep(20 * time.Millisecond)
	}
	fmt.Printf("  idle %.1f MB; the most under load %.1f MB\n", idle/1e6, peak/1e6)
	return errors.Join(err, <-loaded)
}

// soak captures, delivers, lists and expires for ten minutes. After each minute
// it lets the listener become idle, and prints the resources that it still uses.
func (b *bench) soak() error {
	handler := newHandler()
	defer handler.Close()
	dir, err := os.MkdirTemp(b.dir, "soak")
	if err != nil {
		return err
	}
	r, metric, err := b.startWithMetrics(dir, "-f", handler.URL, "--retain", "30s")
	if err != nil {
		return err
	}
	defer r.kill()
	for minute := 1; minute <= 10; minute++ {
		sent := 0
		for range 60 {
			result, err := load{bodies: b.payloads.mixed, connections: 2, duration: time.Second}.run(r.address)
			if err = errors.Join(err, b.command(dir, "list", "--limit", "50", "--filter", "opened").Run()); err != nil {
				return err
			}
			sent += len(result.latencies)
		}
		time.Sleep(2 * time.Second) // for idle connections to close
		var values [4]float64
		for i, name := range []string{"go_goroutines", "process_open_fds", "go_memstats_next_gc_bytes", "hookloupe_queued"} {
			if values[i], err = metric(name); err != nil {
				return err
			}
		}
		db, err := os.Stat(filepath.Join(dir, "events.db"))
		if err != nil {
			return err
		}
		fmt.Printf("  minute %2d: %6d events, %.0f goroutines, %.0f descriptors, heap goal %.1f MB, %.0f queued, file %d MB\n",
			minute, sent, values[0], values[1], values[2]/1e6, values[3], db.Size()/1e6)
	}
	return nil
}

//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// upkeep measures how long senders wait while a listener backs up, compacts and prunes a large database.
func (b *bench) upkeep() error {
	dir, _, err := b.fill([][]byte{b.payloads.push}, 1_000_000)
	if err != nil {
		return err
	}
	r, err := start(b.hookloupe("hookloupe"), dir)
	if err != nil {
		return err
	}
	defer r.kill()
	for _, job := range []struct {
		senders int
		args    []string
	}{
		{1, []string{"compact"}}, {1, []string{"backup", "backup.db"}}, {64, []string{"compact"}},
		{1, []string{"prune", "1..900000", "--yes"}},
	} {
		if err := b.waitsDuring(r, dir, job.senders, job.args); err != nil {
			return err
		}
	}
	return os.RemoveAll(dir)
}

// waitsDuring runs a command while senders send without pause, and prints how long they waited.
func (b *bench) waitsDuring(r process, dir string, senders int, args []string) error {
	db, err := os.Stat(filepath.Join(dir, "events.db"))
	if err != nil {
		return err
	}
	var busy atomic.Bool
	var command errgroup.Group
	busy.Store(true)
	began := time.Now()
	command.Go(func() error {
		defer busy.Store(false)
		return b.command(dir, args...).Run()
	})
	result, err := load{bodies: [][]byte{b.payloads.push}, connections: senders, busy: &busy}.run(r.address)
	if err := errors.Join(err, command.Wait()); err != nil {
		return err
	}
	fmt.Printf("  %-8s %.1f GB, %2d sending: took %.1f s; %.0f req/s; median wait %.1f ms, longest %.0f ms\n", args[0], float64(db.Size())/1e9,
		senders, time.Since(began).Seconds(), result.perSecond, median(result.latencies)/1000, slices.Max(result.latencies)/1000)
	return nil
}

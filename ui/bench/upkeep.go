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

// upkeep measures how long a sender waits while a listener compacts and backs up the database in dir.
func (b *bench) upkeep(dir string) error {
	r, err := start(b.hookloupe("hookloupe"), dir)
	if err != nil {
		return err
	}
	defer r.kill()
	return errors.Join(b.waitsDuring(r, dir, "compact"), b.waitsDuring(r, dir, "backup", "backup.db"), os.Remove(filepath.Join(dir, "backup.db")))
}

// waitsDuring runs a command while a sender sends without pause, and prints how long it waited.
func (b *bench) waitsDuring(r process, dir string, args ...string) error {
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
	result, err := load{bodies: [][]byte{b.payloads.push}, connections: 1, busy: &busy}.run(r.address)
	if err := errors.Join(err, command.Wait()); err != nil {
		return err
	}
	fmt.Printf("  %-8s %.1f GB: took %.1f s; %.0f req/s; median wait %.1f ms, longest %.0f ms\n", args[0], float64(db.Size())/1e9,
		time.Since(began).Seconds(), result.perSecond, median(result.latencies)/1000, slices.Max(result.latencies)/1000)
	return nil
}

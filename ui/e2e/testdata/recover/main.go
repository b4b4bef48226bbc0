//go:build linux

// Command recover opens a database as a restarted listener would, checks it, and prints
// its events as JSON. It is a process of its own because bbolt can crash or loop on a
// damaged file.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"syscall"

	bolt "go.etcd.io/bbolt"

	"hookloupe/storage"
	"hookloupe/storage/event"
)

type stored struct {
	ID       event.ID
	URL      string
	Checksum uint32
	Queued   bool
}

func main() {
	const memory, seconds = 1 << 30, 10
	err := errors.Join(
		syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: memory, Max: memory}),
		syscall.Setrlimit(syscall.RLIMIT_CPU, &syscall.Rlimit{Cur: seconds, Max: seconds}))
	if err == nil {
		err = run(os.Args[1])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(path string) error {
	store, err := storage.Open(path, storage.Options{})
	if err != nil {
		return err
	}
	events, err := readEvents(store)
	if err != nil {
		return err
	}
	if _, err := store.Append(&storage.Arrival{Event: event.Event{Body: []byte("after the cut")}}); err != nil {
		return err
	}
	if err := store.Close(); err != nil {
		return err
	}
	if err := checkPages(path); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(events)
}

// readEvents returns every event, and compares their number and the queues with the counters.
func readEvents(store *storage.Store) (events []stored, err error) {
	stats, err := store.Stats()
	if err != nil {
		return nil, err
	}
	queued := map[event.ID]bool{}
	for target, count := range stats.Queued {
		ids, err := store.Queued(target, 0, math.MaxInt32)
		if err != nil {
			return nil, err
		}
		if int64(len(ids)) != count {
			return nil, fmt.Errorf("a queue has %d entries, and its counter says %d", len(ids), count)
		}
		for _, id := range ids {
			queued[id] = true
		}
	}
	for page := (storage.Page{More: true, Rest: storage.Query{Whole: true}}); page.More; {
		if page, err = store.Page(page.Rest); err != nil {
			return nil, err
		}
		for _, e := range page.Events {
			events = append(events, stored{e.ID, e.URL, crc32.ChecksumIEEE(e.Body), queued[e.ID]})
		}
	}
	if int64(len(events)) != stats.Counts.Total() {
		return nil, fmt.Errorf("there are %d events, and the counters say %d", len(events), stats.Counts.Total())
	}
	return events, nil
}

func checkPages(path string) error {
	db, err := bolt.Open(path, 0, &bolt.Options{ReadOnly: true, PreLoadFreelist: true})
	if err != nil {
		return err
	}
	defer db.Close()
	return db.View(func(tx *bolt.Tx) (err error) {
		for problem := range tx.Check() {
			err = errors.Join(err, problem)
		}
		return err
	})
}

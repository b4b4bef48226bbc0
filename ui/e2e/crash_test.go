//go:build unix

package e2e

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"
)

// killRounds is how many times a test kills its process: $KILL_ROUNDS, or 10.
func killRounds(t *testing.T) int {
	rounds, err := strconv.Atoi(cmp.Or(os.Getenv("KILL_ROUNDS"), "10"))
	require.NoError(t, err)
	return rounds
}

// randomText returns seeded text that compresses badly, so that it takes its size on disk.
func randomText(seed, size int) string {
	random, text := rand.New(rand.NewPCG(uint64(seed), 1)), make([]byte, 0, size+16)
	for len(text) < size {
		text = strconv.AppendUint(text, random.Uint64(), 36)
	}
	return string(text[:size])
}

// variedBody returns the nth of a series of bodies of different sizes.
// One in 50 is large enough for a bucket of its own.
func variedBody(n int) string {
	size := n % 7 * 500
	if n%50 == 0 {
		size = 60_000
	}
	return fmt.Sprintf(`{"id":"evt_%d","noise":%q}`, n, randomText(n, size))
}

func (u *user) writeArchive(name string, events int) {
	var lines strings.Builder
	for n := range events {
		fmt.Fprintf(&lines, `{"method":"POST","url":"/imported","body":%q}`+"\n", randomText(-n, 4000))
	}
	u.write(name, lines.String())
}

// checkDatabase runs bbolt's consistency check, exports every event, and compares their number
// with the stored counters. It returns how many events have each body.
func (u *user) checkDatabase() map[string]int {
	u.t.Helper()
	db, err := bolt.Open(u.db(), 0, &bolt.Options{ReadOnly: true, PreLoadFreelist: true, Timeout: waitTimeout})
	require.NoError(u.t, err)
	require.NoError(u.t, db.View(func(tx *bolt.Tx) error {
		for err := range tx.Check() {
			assert.NoError(u.t, err)
		}
		return nil
	}))
	require.NoError(u.t, db.Close())
	stored := parseLines[request](u.t, u.run("export"))
	counted := 0
	for _, n := range u.status().Counts {
		counted += n
	}
	require.Equal(u.t, len(stored), counted, "the counters do not match the events")
	return countBodies(stored)
}

func TestKillsUnderLoadLoseNothing(t *testing.T) {
	t.Parallel()
	const secret = "whsec_killed"
	u, h, random := newUser(t), newHandler(t, nil), rand.New(rand.NewPCG(8, 8))
	u.writeArchive("archive.jsonl", 300)
	var next atomic.Int64
	var acknowledged, prunable []string
	for round := range killRounds(t) {
		l := u.listen("-f", h.URL, "--secret", secret)
		var work sync.WaitGroup
		var command []string
		switch round % 4 {
		case 1:
			command = []string{"compact"}
		case 2:
			command = []string{"import", "archive.jsonl"}
		case 3:
			if last := u.list("--limit", "1"); len(last) > 0 {
				command = []string{"prune", fmt.Sprint("1..", last[0].ID), "--filter", "-state:queued", "--yes"}
				prunable = append(prunable, acknowledged...)
				acknowledged = nil
			}
		}
		if command != nil {
			work.Go(func() { _ = u.command(command...).Run() }) // it can fail when the listener is killed
		}
		var mu sync.Mutex
		started := make(chan struct{})
		markStarted := sync.OnceFunc(func() { close(started) })
		for range 16 {
			work.Go(func() {
				defer markStarted()
				for {
					body := variedBody(int(next.Add(1)))
					status, err := trySend(l.url, stripeEvent(secret, body, time.Now()))
					if err != nil || !assert.Equal(t, 200, status) {
						return
					}
					mu.Lock()
					acknowledged = append(acknowledged, body)
					mu.Unlock()
					markStarted()
				}
			})
		}
		<-started
		time.Sleep(time.Duration(random.Int64N(int64(200 * time.Millisecond))))
		l.kill()
		work.Wait()

		stored := u.checkDatabase()
		for _, body := range acknowledged {
			require.Equal(t, 1, stored[body], "round %d, %v: %.20s", round, command, body)
		}
	}
	u.listen("-f", h.URL, "--secret", secret)
	require.Eventually(t, func() bool { return u.status().Counts["queued"] == 0 }, 4*waitTimeout, 5*pollInterval)
	got, all := countBodies(h.received()), slices.Concat(prunable, acknowledged)
	require.NotEmpty(t, all)
	for _, body := range all {
		require.Positive(t, got[body], "never delivered: %.20s", body)
	}
	t.Logf("%d acknowledged, and %d duplicate deliveries", len(all), len(h.received())-len(got))
}

// With no listener running, these commands open the database themselves.
func TestKilledCommandsLeaveTheDatabaseIntact(t *testing.T) {
	t.Parallel()
	const events = 1500
	u, random := newUser(t), rand.New(rand.NewPCG(9, 9))
	u.writeArchive("archive.jsonl", events)
	commands := [][]string{{"import", "archive.jsonl"}, {"compact"}, {"prune", "--filter", "path:/imported", "--yes"}}
	l := u.listen("-f", freeAddress(t))
	require.Equal(t, 200, send(t, l.url, post("/", "must survive")))
	l.kill()
	var durations []time.Duration
	for _, command := range commands {
		began := time.Now()
		u.run(command...)
		durations = append(durations, time.Since(began))
	}
	for round := range killRounds(t) {
		command := commands[round%len(commands)]
		cmd := u.command(command...)
		require.NoError(t, cmd.Start())
		time.Sleep(time.Duration(random.Int64N(int64(durations[round%len(commands)]))))
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		stored := u.checkDatabase()
		require.Equal(t, 1, stored["must survive"], "round %d, %v", round, command)
		if command[0] == "compact" {
			require.Len(t, stored, events+1)
		}

		u.run(command...) // running it again completes it
		want := events
		if command[0] == "prune" {
			want = 0
		}
		counts := u.status().Counts
		require.Equal(t, []int{want, 1}, []int{counts["captured"], counts["queued"]}, "round %d, %v", round, command)
		require.NoFileExists(t, u.db()+".compacting")
	}
}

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

// killRounds is 10, or KILL_ROUNDS.
func killRounds(t *testing.T) int {
	rounds, err := strconv.Atoi(cmp.Or(os.Getenv("KILL_ROUNDS"), "10"))
	require.NoError(t, err)
	return rounds
}

// noise is text that compresses badly, so that it takes its size on disk.
func noise(seed, size int) string {
	random, text := rand.New(rand.NewPCG(uint64(seed), 1)), make([]byte, 0, size+16)
	for len(text) < size {
		text = strconv.AppendUint(text, random.Uint64(), 36)
	}
	return string(text[:size])
}

// varied is the nth body. One in 50 is large enough for a bucket of its own.
func varied(n int) string {
	size := n % 7 * 500
	if n%50 == 0 {
		size = 60_000
	}
	return fmt.Sprintf(`{"id":"evt_%d","noise":%q}`, n, noise(n, size))
}

func (u *user) writeArchive(name string, events int) {
	var lines strings.Builder
	for n := range events {
		fmt.Fprintf(&lines, `{"method":"POST","url":"/imported","body":%q}`+"\n", noise(-n, 4000))
	}
	u.write(name, lines.String())
}

// audit runs bbolt's own check, reads every event whole, and counts each body.
func (u *user) audit() map[string]int {
	u.t.Helper()
	db, err := bolt.Open(u.db(), 0, &bolt.Options{ReadOnly: true, PreLoadFreelist: true, Timeout: patience})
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
	require.Equal(u.t, len(stored), counted, "the counters are off")
	return distinct(stored)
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
		var chore []string
		switch round % 4 {
		case 1:
			chore = []string{"compact"}
		case 2:
			chore = []string{"import", "archive.jsonl"}
		case 3:
			if last := u.list("--limit", "1"); len(last) > 0 {
				chore = []string{"prune", fmt.Sprint("1..", last[0].ID), "--filter", "-state:queued", "--yes"}
				prunable, acknowledged = append(prunable, acknowledged...), nil
			}
		}
		if chore != nil {
			work.Go(func() { _ = u.command(chore...).Run() }) // it fails if the kill gets it
		}
		var mu sync.Mutex
		flowing := make(chan struct{})
		flow := sync.OnceFunc(func() { close(flowing) })
		for range 16 {
			work.Go(func() {
				defer flow()
				for {
					body := varied(int(next.Add(1)))
					status, err := trySend(l.url, stripeEvent(secret, body, time.Now()))
					if err != nil || !assert.Equal(t, 200, status) {
						return
					}
					mu.Lock()
					acknowledged = append(acknowledged, body)
					mu.Unlock()
					flow()
				}
			})
		}
		<-flowing
		time.Sleep(time.Duration(random.Int64N(int64(200 * time.Millisecond))))
		l.kill()
		work.Wait()

		stored := u.audit()
		for _, body := range acknowledged {
			require.Equal(t, 1, stored[body], "round %d, %v: %.20s", round, chore, body)
		}
	}
	u.listen("-f", h.URL, "--secret", secret)
	require.Eventually(t, func() bool { return u.status().Counts["queued"] == 0 }, 4*patience, 5*tick)
	got, all := distinct(h.received()), slices.Concat(prunable, acknowledged)
	require.NotEmpty(t, all)
	for _, body := range all {
		require.Positive(t, got[body], "never delivered: %.20s", body)
	}
	t.Logf("%d acknowledged, and %d deliveries repeated", len(all), len(h.received())-len(got))
}

// These commands hold the file themselves where nothing listens.
func TestKilledCommandsLeaveAWholeFile(t *testing.T) {
	t.Parallel()
	const events = 1500
	u, random := newUser(t), rand.New(rand.NewPCG(9, 9))
	u.writeArchive("archive.jsonl", events)
	chores := [][]string{{"import", "archive.jsonl"}, {"compact"}, {"prune", "--filter", "path:/imported", "--yes"}}
	l := u.listen("-f", freeAddress(t))
	require.Equal(t, 200, send(t, l.url, post("/", "precious")))
	l.kill()
	var takes []time.Duration
	for _, chore := range chores {
		began := time.Now()
		u.run(chore...)
		takes = append(takes, time.Since(began))
	}
	for round := range killRounds(t) {
		chore := chores[round%len(chores)]
		cmd := u.command(chore...)
		require.NoError(t, cmd.Start())
		time.Sleep(time.Duration(random.Int64N(int64(takes[round%len(chores)]))))
		_, _ = cmd.Process.Kill(), cmd.Wait()
		stored := u.audit()
		require.Equal(t, 1, stored["precious"], "round %d, %v", round, chore)
		if chore[0] == "compact" {
			require.Len(t, stored, events+1)
		}

		u.run(chore...) // running it again completes it
		want := events
		if chore[0] == "prune" {
			want = 0
		}
		counts := u.status().Counts
		require.Equal(t, []int{want, 1}, []int{counts["captured"], counts["queued"]}, "round %d, %v", round, chore)
		require.NoFileExists(t, u.db()+".compacting")
	}
}

package replay

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage"
	"hookloupe/storage/event"
)

// commitDelay is longer than the store may defer the commit of a successful attempt.
const commitDelay = 50 * time.Millisecond

// simulation runs a real dispatcher and store next to the model.
type simulation struct {
	t      *testing.T
	random *rand.Rand
	began  time.Time
	log    []string

	path        string
	route       Route
	store       *storage.Store
	dispatcher  *Dispatcher
	stop, abort context.CancelFunc
	running     sync.WaitGroup
	started     chan *call

	// The model.
	queues   []*modelQueue
	stored   map[event.ID]bool
	lastID   event.ID
	paused   bool
	stopping bool
	// committedBy is when every outcome so far must be in the store.
	committedBy time.Time
}

// call is an attempt that has reached the in-memory handler.
type call struct {
	queue   *modelQueue
	id      event.ID
	attempt int
	at      time.Time
	end     chan behaviour
}

func (c *call) String() string {
	return fmt.Sprintf("attempt %d of #%d at %s", c.attempt, c.id, c.queue.target)
}

// memoryHandler replaces the network. It blocks each request until the test ends
// it, or until it times out or is aborted.
type memoryHandler struct {
	queue   *modelQueue
	started chan<- *call
}

func (h memoryHandler) RoundTrip(r *http.Request) (*http.Response, error) {
	id, _ := strconv.Atoi(r.Header.Get("Hookloupe-Id")) // the model rejects 0
	attempt, _ := strconv.Atoi(r.Header.Get("Hookloupe-Attempt"))
	c := &call{queue: h.queue, id: event.ID(id), attempt: attempt, at: time.Now(), end: make(chan behaviour, 1)}
	h.started <- c
	select {
	case <-r.Context().Done():
		return nil, r.Context().Err()
	case b := <-c.end:
		switch {
		case b.unreachable:
			return nil, syscall.ECONNREFUSED
		case b.status == 0:
			return nil, io.EOF
		}
		header := http.Header{}
		if b.retryAfter > 0 {
			header.Set("Retry-After", fmt.Sprint(b.retryAfter.Seconds()))
		}
		return &http.Response{StatusCode: b.status, Header: header, Body: http.NoBody}, nil
	}
}

func newSimulation(t *testing.T, random *rand.Rand) *simulation {
	s := &simulation{t: t, random: random, began: time.Now(), started: make(chan *call, 1024)}
	s.stored = map[event.ID]bool{}
	s.path = filepath.Join(t.TempDir(), "events.db")
	s.route.Targets = []string{"http://localhost/a", "http://localhost/b"}
	s.route.Options = Options{
		Timeout:     modelTimeout,
		RetryBase:   modelRetryBase,
		MaxAttempts: 1 + random.IntN(4),
		Concurrency: pick(s, []int{1, 1, 2, 4}),
	}
	for _, target := range s.route.Targets {
		s.queues = append(s.queues, &modelQueue{
			t:           t,
			target:      target,
			concurrency: s.route.Options.Concurrency,
			maxAttempts: s.route.Options.MaxAttempts,
			stored:      s.stored,
			entries:     map[event.ID]*modelEntry{},
			received:    map[event.ID]bool{},
			statuses:    map[event.ID][]int{},
		})
	}
	s.logf("concurrency %d, at most %d attempts", s.route.Options.Concurrency, s.route.Options.MaxAttempts)
	s.open()
	t.Cleanup(func() {
		s.close()
		if t.Failed() {
			for _, line := range s.log {
				t.Log(line)
			}
		}
	})
	return s
}

func (s *simulation) logf(format string, args ...any) {
	s.log = append(s.log, fmt.Sprintf("%8s  %s", time.Since(s.began), fmt.Sprintf(format, args...)))
}

// open opens the store and starts a dispatcher on it.
func (s *simulation) open() {
	sender, err := NewSender(s.route)
	require.NoError(s.t, err)
	for _, q := range s.queues {
		q.restart()
		sender.target(q.target).transport.(*httpTransport).base.RegisterProtocol("http", memoryHandler{q, s.started})
	}
	store, err := storage.Open(s.path, storage.Options{})
	require.NoError(s.t, err)
	s.store = store
	s.dispatcher, err = NewDispatcher(s.store, Senders{sender}, Hooks{
		Attempted: func(event.Summary, storage.Outcome) {},
		Health:    func(TargetState) {},
		Fault:     func(err error) { assert.NoError(s.t, err) },
	})
	require.NoError(s.t, err)
	s.dispatcher.backoff = func(base time.Duration, failures int) time.Duration { return base << (failures - 1) }
	var stop, abort context.Context
	stop, s.stop = context.WithCancel(context.Background())
	abort, s.abort = context.WithCancel(context.Background())
	s.stopping = false
	s.running.Go(func() { s.dispatcher.Run(stop, abort) })
	synctest.Wait()
}

// close aborts the attempts in flight and closes the store.
func (s *simulation) close() {
	s.stop()
	s.abort()
	s.running.Wait()
	assert.NoError(s.t, s.store.Close())
}

// inFlight lists the attempts in flight, in an order that depends only on the seed.
func (s *simulation) inFlight() []*call {
	var calls []*call
	for _, q := range s.queues {
		for _, id := range slices.Sorted(maps.Keys(q.inFlight)) {
			calls = append(calls, q.inFlight[id])
		}
	}
	return calls
}

// queued counts the model's queue entries.
func (s *simulation) queued() int {
	count := 0
	for _, q := range s.queues {
		count += len(q.waiting()) + len(q.inFlight)
	}
	return count
}

// finish ends an attempt, both in the handler and in the model.
func (s *simulation) finish(c *call, b behaviour) {
	s.logf("%s ends: %+v", c, b)
	c.end <- b
	c.queue.finish(c, b)
	if b.status/100 == 2 {
		s.committedBy = time.Now().Add(commitDelay)
	}
}

// advance moves the clock on, and stops for a check at each of the model's deadlines.
func (s *simulation) advance(d time.Duration) {
	end := time.Now().Add(d)
	for time.Now().Before(end) {
		next := end
		for _, q := range s.queues {
			for _, deadline := range q.deadlines() {
				if deadline.After(time.Now()) && deadline.Before(next) {
					next = deadline
				}
			}
		}
		time.Sleep(time.Until(next))
		s.check()
	}
}

// check waits until the dispatcher is idle, and compares what it did with the model.
func (s *simulation) check() {
	synctest.Wait()
	for _, c := range s.inFlight() {
		if time.Since(c.at) >= modelTimeout {
			s.logf("%s times out", c)
			c.queue.finish(c, noResponse)
		}
	}
	var calls []*call
	for len(s.started) > 0 {
		calls = append(calls, <-s.started)
	}
	// Attempts that start together reach the handler in any order. Take first
	// attempts before retries, and each kind in arrival order.
	slices.SortFunc(calls, func(a, b *call) int {
		return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.attempt, b.attempt), cmp.Compare(a.id, b.id))
	})
	for _, c := range calls {
		s.logf("%s starts", c)
		require.False(s.t, s.stopping, "%s started after the stop", c)
		c.queue.start(c, s.paused)
	}
	for i, q := range s.queues {
		if !s.stopping {
			q.requireNothingToStart(s.paused)
		}
		require.Equal(s.t, q.health, s.dispatcher.Targets()[i].Health, "the health of %s", q.target)
	}
	if !time.Now().Before(s.committedBy) {
		s.checkStore()
	}
}

// checkStore compares every stored event, and the counters, with the model.
func (s *simulation) checkStore() {
	counts := event.Counts{}
	queued := map[string]int64{}
	for id := event.ID(1); id <= s.lastID; id++ {
		stored, err := s.store.Event(id)
		require.NoError(s.t, err)
		require.Equal(s.t, s.stored[id], stored != nil, "whether #%d exists", id)
		if stored == nil {
			continue
		}
		states := []event.State{event.Captured} // if it has no entry
		for _, q := range s.queues {
			s.checkEntry(stored, q)
			if entry := q.entries[id]; entry != nil {
				states = append(states, entry.state)
			}
			if q.isQueued(id) {
				queued[q.target]++
			}
		}
		for _, worst := range []event.State{event.Failed, event.Queued, event.Delivered, event.Captured} {
			if slices.Contains(states, worst) {
				require.Equal(s.t, worst, stored.State, "the state of #%d", id)
				counts[worst]++
				break
			}
		}
	}
	stats, err := s.store.Stats()
	require.NoError(s.t, err)
	for _, state := range event.States {
		require.Equal(s.t, counts[state], stats.Counts[state], "the count of %s events", state)
	}
	for _, q := range s.queues {
		require.Equal(s.t, queued[q.target], stats.Queued[q.target], "the backlog of %s", q.target)
	}
}

func (s *simulation) checkEntry(stored *event.Event, q *modelQueue) {
	want := q.entries[stored.ID]
	got := stored.Leg(q.target)
	same := got == nil && want == nil ||
		got != nil && want != nil && got.State == want.state && got.Attempts == want.attempts && got.Due.Equal(want.due)
	require.True(s.t, same, "#%d is stored for %s as %+v, but the model has %+v", stored.ID, q.target, got, want)
	var statuses []int
	for _, d := range stored.Deliveries {
		if d.Target == q.target {
			statuses = append(statuses, d.Status)
		}
	}
	require.Equal(s.t, q.statuses[stored.ID], statuses, "the deliveries of #%d to %s", stored.ID, q.target)
}

package replay

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hookloupe/storage"
	"hookloupe/storage/event"
)

// TestWorkerFollowsTheModel runs random operations on a dispatcher and a real
// store, on a fake clock, and compares them with the model after each one. A
// failure logs the operations; -run 'TestWorkerFollowsTheModel/seed=7$' repeats it.
func TestWorkerFollowsTheModel(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newSimulation(t, rand.New(rand.NewPCG(seed, 0)))
				// Each seed has its own mix, so that both long and empty queues occur.
				var mix []func(*simulation)
				for _, op := range operations {
					for range 1 + s.random.IntN(op.maxWeight) {
						mix = append(mix, op.run)
					}
				}
				for range 150 {
					pick(s, mix)(s)
					s.check()
				}
				s.drain()
			})
		})
	}
}

// operations is what can happen to a queue. To add one, write a method that makes
// the same calls as the listener, changes the model to match, and list it here.
var operations = []struct {
	maxWeight int
	run       func(*simulation)
}{
	{6, (*simulation).arrive},
	{40, (*simulation).respond},
	{10, (*simulation).wait},
	{1, (*simulation).pause},
	{4, (*simulation).resume},
	{6, (*simulation).step},
	{6, (*simulation).retry},
	{3, (*simulation).deleteEvent},
	{2, (*simulation).restart},
}

// behaviour is how a handler ends an attempt.
type behaviour struct {
	status      int // 0 is no response
	retryAfter  time.Duration
	unreachable bool
	// retried is whether the queue must try again, if attempts are left.
	retried bool
}

var (
	succeeds   = behaviour{status: 200}
	noResponse = behaviour{retried: true}
	behaviours = []behaviour{
		succeeds, succeeds, {status: 204}, noResponse,
		{status: 302}, {status: 400},
		{status: 408, retried: true}, {status: 500, retried: true}, {status: 502, retried: true},
		{status: 429, retried: true, retryAfter: 7 * time.Second},
		{status: 503, retried: true, retryAfter: time.Second},
		{unreachable: true}, {unreachable: true},
	}
)

func pick[T any](s *simulation, from []T) T { return from[s.random.IntN(len(from))] }

// anyEvent returns the id of a recent event, which may have been deleted.
func (s *simulation) anyEvent() event.ID {
	return event.ID(max(1, int(s.lastID)-s.random.IntN(12)))
}

// arrive stores up to three events, each for one target or for all.
func (s *simulation) arrive() {
	for range 1 + s.random.IntN(3) {
		queues := s.queues
		if s.random.IntN(2) == 0 {
			queues = []*modelQueue{pick(s, s.queues)}
		}
		s.lastID++
		arrival := &storage.Arrival{}
		arrival.Event.Summary = event.Summary{ReceivedAt: time.Now(), Method: "POST", URL: "http://localhost/in"}
		for _, q := range queues {
			arrival.Targets = append(arrival.Targets, q.target)
			q.entries[s.lastID] = &modelEntry{state: event.Queued}
		}
		s.logf("#%d arrives for %v", s.lastID, arrival.Targets)
		stored, err := s.store.Append(arrival)
		require.NoError(s.t, err)
		require.Equal(s.t, s.lastID, stored.ID)
	}
	s.dispatcher.Wake()
}

// respond ends one attempt in flight. The others go on, as with a slow handler.
func (s *simulation) respond() {
	if calls := s.inFlight(); len(calls) > 0 {
		s.finish(pick(s, calls), pick(s, behaviours))
	}
}

func (s *simulation) wait() {
	s.advance(pick(s, []time.Duration{commitDelay, 300 * time.Millisecond, time.Second, 3 * time.Second, 12 * time.Second}))
}

func (s *simulation) pause()  { s.setPaused(true) }
func (s *simulation) resume() { s.setPaused(false) }

func (s *simulation) setPaused(paused bool) {
	s.logf("paused: %t", paused)
	s.dispatcher.SetPaused(paused)
	require.NoError(s.t, s.store.SetPaused(paused))
	s.paused = paused
	for _, q := range s.queues {
		q.steps = 0
	}
}

func (s *simulation) step() {
	s.logf("step")
	require.NoError(s.t, s.store.SetPaused(true))
	synctest.Wait() // for the worker to handle the outcomes that shared this commit
	s.dispatcher.Step()
	s.paused = true
	for _, q := range s.queues {
		q.steps++
	}
}

func (s *simulation) retry() {
	id := s.anyEvent()
	s.logf("retry #%d", id)
	want := 0
	for _, q := range s.queues {
		switch entry := q.entries[id]; {
		case entry == nil:
		case entry.state == event.Failed:
			*entry = modelEntry{state: event.Queued}
			want = 1
		case !entry.due.IsZero():
			entry.due = time.Time{}
			want = 1
		}
	}
	retried, err := s.store.Retry([]event.ID{id})
	require.NoError(s.t, err)
	require.Equal(s.t, want, retried)
	s.dispatcher.Rescan()
}

func (s *simulation) deleteEvent() {
	id := s.anyEvent()
	s.logf("delete #%d", id)
	_, err := s.store.Delete([]event.ID{id})
	require.NoError(s.t, err)
	for _, q := range s.queues {
		delete(q.entries, id)
	}
}

// restart stops the dispatcher, lets some attempts finish, aborts the rest, and
// opens the store again after a while.
func (s *simulation) restart() {
	s.logf("stop")
	s.stop()
	s.stopping = true
	s.check()
	for _, c := range s.inFlight() {
		if s.random.IntN(2) == 0 {
			s.finish(c, pick(s, behaviours))
			s.check()
		}
	}
	s.close()
	time.Sleep(pick(s, []time.Duration{0, time.Second, time.Minute}))
	s.logf("start")
	s.open()
}

// drain lets every remaining attempt succeed. No entry may stay queued.
func (s *simulation) drain() {
	s.resume()
	s.check()
	for s.queued() > 0 {
		if calls := s.inFlight(); len(calls) > 0 {
			s.finish(calls[0], succeeds)
			s.check()
		} else {
			s.advance(time.Second)
		}
	}
	s.advance(commitDelay)
}

package replay

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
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
	{5, (*simulation).move},
	{3, (*simulation).drop},
	{5, (*simulation).replay},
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

// anyEvent returns the id of an event in flight, or of a recent one. It may have been deleted.
func (s *simulation) anyEvent() event.ID {
	if calls := s.inFlight(); len(calls) > 0 && s.random.IntN(3) == 0 {
		return pick(s, calls).id
	}
	return event.ID(max(1, int(s.lastID)-s.random.IntN(12)))
}

// someEvents returns the ids of a few events, or of all.
func (s *simulation) someEvents() []event.ID {
	if s.random.IntN(4) > 0 {
		return []event.ID{s.anyEvent(), s.anyEvent()}
	}
	return slices.Sorted(maps.Keys(s.stored))
}

// arrive stores up to three events, each for one target or for all.
func (s *simulation) arrive() {
	for range 1 + s.random.IntN(3) {
		queues := s.queues
		if s.random.IntN(2) == 0 {
			queues = []*modelQueue{pick(s, s.queues)}
		}
		s.lastID++
		s.stored[s.lastID] = true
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

func (s *simulation) move() {
	ids, from, to := s.someEvents(), pick(s, s.queues), pick(s, s.queues)
	s.logf("move %v from %s to %s", ids, from.target, to.target)
	want := 0
	for _, id := range ids {
		if from.move(id, to) {
			want++
		}
	}
	moved, err := s.store.Move(ids, from.target, to.target, "")
	require.NoError(s.t, err)
	require.Equal(s.t, want, moved)
	s.dispatcher.Rescan()
}

func (s *simulation) drop() {
	ids, q := s.someEvents(), pick(s, s.queues)
	s.logf("drop %v from %s", ids, q.target)
	want := 0
	for _, id := range ids {
		if q.isQueued(id) {
			delete(q.entries, id)
			want++
		}
	}
	dropped, err := s.store.Drop(ids, q.target, "")
	require.NoError(s.t, err)
	require.Equal(s.t, want, dropped)
	s.dispatcher.Rescan()
}

// replay records a delivery that a command has made. The dispatcher is not told of it.
func (s *simulation) replay() {
	id, q := s.anyEvent(), pick(s, s.queues)
	d := event.Delivery{
		At: time.Now(), Target: q.target, Status: pick(s, []int{200, 200, 500}),
		Trigger: pick(s, []event.Trigger{event.ByReplay, event.ByReplay, event.ByEdit}),
	}
	s.logf("%s of #%d to %s gets %d", d.Trigger, id, q.target, d.Status)
	if s.stored[id] {
		q.statuses[id] = append(q.statuses[id], d.Status)
		if d.Status == 200 && d.Trigger == event.ByReplay {
			q.receive(id)
		}
	}
	committed := make(chan error, 1)
	s.store.Record(storage.Outcome{ID: id, Delivery: d}, func(err error) { committed <- err })
	require.NoError(s.t, <-committed)
}

func (s *simulation) deleteEvent() {
	id := s.anyEvent()
	s.logf("delete #%d", id)
	_, err := s.store.Delete([]event.ID{id})
	require.NoError(s.t, err)
	delete(s.stored, id)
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

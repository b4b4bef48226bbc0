package storage

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
)

func TestEachTargetHasItsOwnQueue(t *testing.T) {
	f := newFixture(t, Options{})
	for _, targets := range [][]string{{"a", "b"}, {"b"}, {"a", "a"}, {"a"}} {
		f.add(arrival(0, "x", targets...))
	}
	f.reopen()
	assert.Equal(t, map[string]int64{"a": 3, "b": 2}, f.stats().Queued)
	assert.Empty(t, f.queue("c"))
	ids, err := f.Queued("a", 1, 1)
	require.NoError(t, err)
	assert.Equal(t, []event.ID{3}, ids)
}

func TestARetryKeepsItsPlaceAndTime(t *testing.T) {
	f := newFixture(t, Options{})
	f.add(arrival(0, "x", "a"))
	f.record(Outcome{ID: 1, State: event.Queued, Due: noon, Reason: "busy", Delivery: event.Delivery{Target: "a", Status: 503}})
	f.reopen()
	e := f.get(1)
	assert.Equal(t, []event.Leg{{Target: "a", State: event.Queued, Attempts: 1, Due: noon}}, e.Legs)
	assert.Equal(t, "busy", e.Reason)
	assert.Equal(t, 503, e.Status)
	f.attempt(1, "a", event.Delivered)
	assert.Empty(t, f.get(1).Reason)
	assert.Empty(t, f.queue("a"))
}

func TestAnEventHasTheWorstStateOfItsTargets(t *testing.T) {
	f := newFixture(t, Options{})
	bestFirst := []event.State{event.Delivered, event.Queued, event.Failed}
	for i, a := range bestFirst {
		for j, b := range bestFirst {
			id := f.add(arrival(0, "x", "a", "b")).ID
			f.attempt(id, "a", a)
			f.attempt(id, "b", b)
			assert.Equal(t, bestFirst[max(i, j)], f.get(id).State, "%s and %s", a, b)
		}
	}
}

func TestOnlyASuccessfulReplayToItsTargetClearsAFailure(t *testing.T) {
	f := newFixture(t, Options{})
	f.attempt(f.add(arrival(0, "x", "a")).ID, "a", event.Failed)
	for _, d := range []event.Delivery{
		{Target: "b", Trigger: event.ByReplay, Status: 200},
		{Target: "a", Trigger: event.ByEdit, Status: 200},
		{Target: "a", Trigger: event.ByReplay, Status: 500},
	} {
		f.record(Outcome{ID: 1, Delivery: d})
		assert.Equal(t, event.Failed, f.get(1).State, d)
	}
	f.record(Outcome{ID: 1, Delivery: event.Delivery{Target: "a", Trigger: event.ByReplay, Status: 204}})
	assert.Equal(t, event.Delivered, f.get(1).State)
}

func TestRetryQueuesOnlyFailedTargets(t *testing.T) {
	f := newFixture(t, Options{})
	f.add(arrival(0, "x", "a", "b"))
	f.add(arrival(0, "x"))
	f.attempt(1, "a", event.Delivered)
	f.attempt(1, "b", event.Failed)
	n, err := f.Retry([]event.ID{1, 1, 2, 99})
	require.NoError(t, err)
	assert.Equal(t, 1, n)
	assert.Equal(t, event.Queued, f.get(1).State)
	assert.Equal(t, []event.Leg{{Target: "a", State: event.Delivered, Attempts: 1}, {Target: "b", State: event.Queued}},
		f.get(1).Legs)
	assert.Len(t, f.get(1).Deliveries, 2)
}

func TestPauseOutlivesARestart(t *testing.T) {
	f := newFixture(t, Options{})
	for _, paused := range []bool{true, false} {
		require.NoError(t, f.SetPaused(paused))
		f.reopen()
		assert.Equal(t, paused, f.stats().Paused)
	}
}

func TestCountersMatchARecountAfterEveryStep(t *testing.T) {
	f := newFixture(t, Options{})
	f.limits.count = 3
	random := rand.New(rand.NewPCG(1, 2))
	targets, states := []string{"a", "b"}, []event.State{event.Queued, event.Delivered, event.Failed}
	for range 200 {
		id := f.stats().Last + 1 - event.ID(random.IntN(6)) // at times one that does not exist
		switch random.IntN(6) {
		case 0:
			f.add(arrival(byte(random.IntN(12)), "x", targets[random.IntN(3):]...))
		case 1:
			f.add(refusal("", 1))
		case 2:
			_, err := f.Retry([]event.ID{id})
			require.NoError(t, err)
		default:
			f.attempt(id, targets[random.IntN(2)], states[random.IntN(3)])
		}
		f.audit()
	}
}

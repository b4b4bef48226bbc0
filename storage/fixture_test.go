package storage

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

var noon = time.Date(2026, 11, 2, 12, 0, 0, 0, time.UTC)

// fixture is a real store whose counters are audited whenever it is closed.
type fixture struct {
	*Store
	t *testing.T
}

func tempPath(t *testing.T) string { return filepath.Join(t.TempDir(), "events.db") }

func newFixture(t *testing.T, options Options) *fixture {
	s, err := Open(tempPath(t), options)
	require.NoError(t, err)
	f := &fixture{s, t}
	t.Cleanup(func() {
		defer func() { require.NoError(t, f.Close()) }()
		f.audit()
	})
	return f
}

func (f *fixture) reopen() {
	f.audit()
	require.NoError(f.t, f.Close())
	s, err := Open(f.path, f.options)
	require.NoError(f.t, err)
	f.Store = s
}

// arrival has no dedup key where key is 0.
func arrival(key byte, body string, targets ...string) *Arrival {
	a := &Arrival{Claim: Claim{Dedup: Dedup{Key: Key{key}}, Targets: targets}}
	a.Event.SetRequest(verify.Request{Method: "POST", URL: "/hook", Body: []byte(body)})
	a.Event.ReceivedAt, a.Event.Verdict = noon, verify.Unchecked
	return a
}

func (f *fixture) add(a *Arrival) event.Summary {
	f.t.Helper()
	summary, err := f.Append(a)
	require.NoError(f.t, err)
	return summary
}

func (f *fixture) get(id event.ID) *event.Event {
	f.t.Helper()
	e, err := f.Event(id)
	require.NoError(f.t, err)
	require.NotNil(f.t, e)
	return e
}

func (f *fixture) record(o Outcome) {
	f.t.Helper()
	done := make(chan error, 1)
	f.Record(o, func(err error) { done <- err })
	require.NoError(f.t, <-done)
}

// attempt records a delivery by the queue that sets the target's state.
func (f *fixture) attempt(id event.ID, target string, state event.State) {
	f.t.Helper()
	o := Outcome{ID: id, State: state, Delivery: event.Delivery{Target: target, Trigger: event.ByQueue, Status: 200}}
	if state != event.Delivered {
		o.Delivery.Status, o.Reason = 500, "the handler returned 500"
	}
	f.record(o)
}

func (f *fixture) queue(target string) []event.ID {
	f.t.Helper()
	ids, err := f.Queued(target, 0, 1<<20)
	require.NoError(f.t, err)
	return ids
}

func (f *fixture) stats() Stats {
	f.t.Helper()
	stats, err := f.Stats()
	require.NoError(f.t, err)
	return stats
}

// list follows q to its end, and counts the pages that took.
func (f *fixture) list(q Query) (events []event.Event, pages int) {
	f.t.Helper()
	for page := (Page{Rest: q, More: true}); page.More; pages++ {
		var err error
		page, err = f.Page(page.Rest)
		require.NoError(f.t, err)
		events = append(events, page.Events...)
	}
	return events, pages
}

func (f *fixture) ids(q Query) (ids []event.ID) {
	events, _ := f.list(q)
	for _, e := range events {
		ids = append(ids, e.ID)
	}
	return ids
}

// audit compares the counters and the queues with a recount of the events.
func (f *fixture) audit() {
	f.t.Helper()
	events, _ := f.list(Query{Whole: true})
	counts, queues := event.Counts{}, map[string][]event.ID{}
	for _, e := range events {
		counts[e.State]++
		for _, leg := range e.Legs {
			if leg.State == event.Queued {
				queues[leg.Target] = append(queues[leg.Target], e.ID)
			}
		}
	}
	stats := f.stats()
	for _, state := range event.States {
		require.Equal(f.t, counts[state], stats.Counts[state], state)
	}
	require.Len(f.t, stats.Queued, len(queues))
	for target, ids := range queues {
		require.Equal(f.t, ids, f.queue(target), target)
		require.EqualValues(f.t, len(ids), stats.Queued[target], target)
	}
}

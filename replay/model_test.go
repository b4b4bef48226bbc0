package replay

import (
	"maps"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
)

// This file is the model: the rules of the queue, written without cursors,
// goroutines or a store. simulation_test.go compares the dispatcher with it.

const (
	modelTimeout   = 10 * time.Second
	modelRetryBase = time.Second
)

// modelEntry is the delivery state of one event for one target.
type modelEntry struct {
	state    event.State
	attempts int       // since the event was last queued
	due      time.Time // of the retry; zero if there is none
}

// modelQueue is what one target's worker must be doing.
type modelQueue struct {
	t           require.TestingT
	target      string
	concurrency int
	maxAttempts int

	stored   map[event.ID]bool // the events that exist; all queues share this map
	entries  map[event.ID]*modelEntry
	inFlight map[event.ID]*call
	received map[event.ID]bool // the events that the target has accepted, unedited
	// statuses has the status of each recorded delivery of an event; 0 is no response.
	statuses  map[event.ID][]int
	health    Health
	holdUntil time.Time
	steps     int
}

// restart forgets what a worker keeps only in memory.
func (q *modelQueue) restart() {
	q.inFlight = map[event.ID]*call{}
	q.health = Untried
	q.holdUntil = time.Time{}
	q.steps = 0
}

// waiting lists the queued entries that are not in flight, in arrival order.
func (q *modelQueue) waiting() []event.ID {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(q.entries)), func(id event.ID) bool {
		return q.entries[id].state != event.Queued || q.inFlight[id] != nil
	})
}

// canStart reports whether the worker may start an attempt at the given time.
func (q *modelQueue) canStart(at time.Time, paused bool) bool {
	limit := q.concurrency
	if q.health == Down {
		limit = 1
	}
	return len(q.inFlight) < limit && !at.Before(q.holdUntil) && (!paused || q.steps > 0)
}

// start fails the test unless the rules allow this attempt.
func (q *modelQueue) start(c *call, paused bool) {
	require.True(q.t, q.canStart(c.at, paused),
		"%s started with %d in flight, health %s, paused %t", c, len(q.inFlight), q.health, paused)
	require.Contains(q.t, q.waiting(), c.id, "%s is not waiting in the queue", c)
	require.False(q.t, q.received[c.id], "%s repeats an event that the target has accepted", c)
	entry := q.entries[c.id]
	require.Equal(q.t, entry.attempts+1, c.attempt, "%s has the wrong attempt number", c)
	early := c.at.Before(entry.due)
	require.False(q.t, early && !paused, "%s started before its backoff ended", c)
	for _, id := range q.waiting() {
		if q.entries[id].attempts == 0 {
			require.False(q.t, entry.attempts == 0 && id < c.id, "%s overtook #%d", c, id)
			require.False(q.t, early, "a step took %s early although #%d was ready", c, id)
		}
	}
	if paused {
		q.steps--
	}
	q.inFlight[c.id] = c
}

// finish applies the result of an attempt. Its entry may have been moved, dropped or
// delivered by a replay meanwhile.
func (q *modelQueue) finish(c *call, b behaviour) {
	delete(q.inFlight, c.id)
	if b.unreachable {
		q.health = Down
		q.holdUntil = time.Now().Add(reconnectInterval)
		return
	}
	q.health = Up
	if !q.stored[c.id] { // deleted while in flight
		return
	}
	q.statuses[c.id] = append(q.statuses[c.id], b.status)
	if q.isQueued(c.id) {
		q.entries[c.id].attempts++
	}
	switch entry := q.entries[c.id]; {
	case b.status/100 == 2:
		if entry == nil {
			q.entries[c.id] = &modelEntry{}
		}
		q.receive(c.id)
	case !q.isQueued(c.id):
	case !b.retried || c.attempt == q.maxAttempts:
		entry.state, entry.due = event.Failed, time.Time{}
	default:
		entry.due = time.Now().Add(max(modelRetryBase<<(c.attempt-1), b.retryAfter))
	}
}

func (q *modelQueue) isQueued(id event.ID) bool {
	return q.entries[id] != nil && q.entries[id].state == event.Queued
}

// receive notes that the target has the event, which ends its retries there.
func (q *modelQueue) receive(id event.ID) {
	q.received[id] = true
	if entry := q.entries[id]; entry != nil {
		entry.state, entry.due = event.Delivered, time.Time{}
	}
}

// move gives an undelivered entry to another queue, and reports whether there was one.
// A target never gets an event that it has received or queued already.
func (q *modelQueue) move(id event.ID, to *modelQueue) bool {
	entry := q.entries[id]
	if entry == nil || entry.state == event.Delivered || to == q {
		return false
	}
	delete(q.entries, id)
	if !to.received[id] && !to.isQueued(id) {
		to.entries[id] = &modelEntry{state: entry.state}
	}
	return true
}

// requireNothingToStart fails the test if the idle worker could start an attempt.
// Steps that find no waiting entry expire.
func (q *modelQueue) requireNothingToStart(paused bool) {
	if !q.canStart(time.Now(), paused) {
		return
	}
	for _, id := range q.waiting() {
		require.False(q.t, paused, "a step did not send #%d to %s", id, q.target)
		require.True(q.t, q.entries[id].due.After(time.Now()), "#%d is due at %s, but was not sent", id, q.target)
	}
	q.steps = 0
}

// deadlines lists the times at which the worker must act without being notified.
func (q *modelQueue) deadlines() []time.Time {
	times := []time.Time{q.holdUntil}
	for _, entry := range q.entries {
		times = append(times, entry.due)
	}
	for _, c := range q.inFlight {
		times = append(times, c.at.Add(modelTimeout))
	}
	return times
}

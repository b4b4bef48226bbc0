package storage

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
)

func (f *fixture) moveEvents(from, to string, ids ...event.ID) int {
	f.t.Helper()
	n, err := f.Move(ids, from, to, f.options.Owner)
	require.NoError(f.t, err)
	return n
}

func (f *fixture) drop(target string, ids ...event.ID) int {
	f.t.Helper()
	n, err := f.Drop(ids, target, f.options.Owner)
	require.NoError(f.t, err)
	return n
}

// switchTo opens the file again for another project.
func (f *fixture) switchTo(owner string) {
	f.options.Owner = owner
	require.NoError(f.t, f.Close())
	s, err := Open(f.path, f.options)
	require.NoError(f.t, err)
	f.Store = s
}

func TestMoveNeverGivesATargetASecondCopy(t *testing.T) {
	f := newFixture(t, Options{})
	f.add(arrival(1, "x", "typo"))
	f.add(arrival(1, "x", "another typo"))
	f.add(arrival(2, "x", "typo"))
	f.add(arrival(2, "x", "right"))
	f.attempt(4, "right", event.Delivered)

	assert.Equal(t, 2, f.moveEvents("typo", "right", 1, 2, 3, 4))
	assert.Equal(t, 1, f.moveEvents("another typo", "right", 1, 2, 3, 4))
	assert.Equal(t, map[string]int64{"right": 1}, f.stats().Queued)
	assert.Equal(t, []event.ID{1}, f.queue("right"))
	assert.Equal(t, "not moved to right, which already has this event from #1", f.get(2).Reason)
	assert.Equal(t, "not moved to right, which already has this event from #4", f.get(3).Reason)
}

func TestDropKeepsTheEvent(t *testing.T) {
	f := newFixture(t, Options{})
	f.add(arrival(0, "x", "a"))
	assert.Equal(t, 1, f.drop("a", 1, 1, 99))
	e := f.get(1)
	assert.Equal(t, event.Captured, e.State)
	assert.Equal(t, "x", string(e.Body))
	assert.Contains(t, e.Reason, "'hookloupe replay 1'")
}

func TestAnAttemptThatSucceedsAfterItsEntryWasMovedCounts(t *testing.T) {
	f := newFixture(t, Options{})
	f.add(arrival(0, "x", "a"))
	f.moveEvents("a", "b", 1)
	f.attempt(1, "b", event.Failed)
	f.moveEvents("b", "a", 1)
	f.attempt(1, "a", event.Delivered)
	assert.Equal(t, event.Delivered, f.get(1).State)
}

func TestAnInteractiveRequestIsNeverQueued(t *testing.T) {
	f := newFixture(t, Options{})
	request := arrival(0, "x")
	request.Event.Deadline = 1
	f.add(request)
	f.record(Outcome{ID: 1, State: event.Failed, Delivery: event.Delivery{Target: "a", Trigger: event.ByInteraction}})
	f.moveEvents("a", "b", 1)
	n, err := f.Retry([]event.ID{1})
	require.NoError(t, err)
	assert.Zero(t, n)
	assert.Empty(t, f.stats().Queued)
}

func TestAProjectSeesOnlyItsOwnAndUnownedEntries(t *testing.T) {
	f := newFixture(t, Options{})
	for _, owner := range []string{"/shop", "", "/blog", "/shop", ""} {
		f.switchTo(owner)
		f.add(arrival(0, "x", "a"))
	}
	f.switchTo("/shop")
	assert.Equal(t, []event.ID{1, 2, 4, 5}, f.queue("a"))
	assert.Equal(t, map[string]int64{"a": 4}, f.stats().Queued)
	assert.Equal(t, []Backlog{{Target: "a", Owner: "/blog", Events: 1}}, f.stats().Foreign)
	ids, err := f.Queued("a", 1, 2)
	require.NoError(t, err)
	assert.Equal(t, []event.ID{2, 4}, ids)

	f.switchTo("")
	assert.Equal(t, []event.ID{1, 2, 3, 4, 5}, f.queue("a"))
	assert.Empty(t, f.stats().Foreign)
}

func TestAProjectCannotTakeAnothersEventOffItsQueue(t *testing.T) {
	f := newFixture(t, Options{Owner: "/shop"})
	f.add(arrival(1, "x", "a"))
	f.add(arrival(2, "x", "a"))
	f.attempt(2, "a", event.Failed)

	f.switchTo("/blog")
	assert.Zero(t, f.moveEvents("a", "b", 1, 2))
	assert.Zero(t, f.drop("a", 1))
	f.replay(1, "a", 200, "")
	_, err := f.Retry([]event.ID{2})
	require.NoError(t, err)
	f.add(arrival(1, "x", "a")) // the same address is another handler here, so this is no duplicate
	assert.Equal(t, []event.ID{3}, f.queue("a"))

	f.switchTo("/shop")
	f.replay(1, "a", 200, "/blog")
	assert.Equal(t, []event.ID{1, 2}, f.queue("a"))
	f.replay(1, "a", 200, "/shop")
	assert.Equal(t, []event.ID{2}, f.queue("a"))
	f.switchTo("") // the audit counts every queue
}

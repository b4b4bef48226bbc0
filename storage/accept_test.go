package storage

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
)

// replay records a replay that the project with this owner has made.
func (f *fixture) replay(id event.ID, target string, status int, owner string) {
	f.t.Helper()
	f.record(Outcome{ID: id, Owner: owner, Delivery: event.Delivery{Target: target, Trigger: event.ByReplay, Status: status}})
}

func TestARepeatGoesToEachTargetThatLacksTheEvent(t *testing.T) {
	forEachKeyLocation(t, func(t *testing.T, f *fixture, moveKeys func()) {
		f.add(arrival(1, "x", "delivered", "waiting", "failed", "dropped", "in flight"))
		f.attempt(1, "delivered", event.Delivered)
		f.attempt(1, "failed", event.Failed)
		f.drop("dropped", 1)
		f.drop("in flight", 1)
		f.attempt(1, "in flight", event.Delivered)
		f.replay(1, "replayed", 200, "")
		f.replay(1, "replay failed", 500, "")
		f.record(Outcome{ID: 1, Delivery: event.Delivery{Target: "edited", Trigger: event.ByEdit, Status: 200}})
		moveKeys()

		has := []string{"delivered", "waiting", "in flight", "replayed"}
		lacks := []string{"failed", "dropped", "replay failed", "edited", "new"}
		repeat := f.add(arrival(1, "x", append(has, lacks...)...))
		for _, target := range has {
			assert.NotContains(t, f.queue(target), repeat.ID, target)
		}
		for _, target := range lacks {
			assert.Equal(t, []event.ID{repeat.ID}, f.queue(target), target)
		}
		moveKeys()
		assert.Equal(t, event.Duplicate, f.add(arrival(1, "x", append(has, lacks...)...)).State)
	})
}

func TestADuplicateNamesTheCopyThatItsFirstTargetGot(t *testing.T) {
	f := newFixture(t, Options{})
	f.add(arrival(1, "x", "delivered", "waiting"))
	f.attempt(1, "delivered", event.Delivered)
	f.add(arrival(1, "x", "delivered", "waiting", "new"))
	for target, want := range map[string]event.ID{"delivered": 1, "waiting": 1, "new": 2} {
		assert.Equal(t, want, f.add(arrival(1, "x", target)).DuplicateOf, target)
	}

	_, err := f.Delete([]event.ID{1})
	require.NoError(t, err)
	assert.EqualValues(t, 2, f.add(arrival(1, "x", "delivered")).DuplicateOf)
	assert.Equal(t, event.Queued, f.add(arrival(1, "x", "waiting")).State)
}

func TestADuplicateNamesItsRuleAlsoAfterAnImport(t *testing.T) {
	f := newFixture(t, Options{})
	f.add(arrival(1, "one", "a"))
	repeat := arrival(1, "two", "a")
	repeat.Dedup.Rule = "same id a: b"
	assert.Equal(t, "duplicate of 1, with a different body: same id a: b; 'hookloupe replay 2' delivers it anyway", f.add(repeat).Reason)

	_, err := f.Import([]Imported{{Event: *f.get(1)}, {Event: *f.get(2), RepeatsNth: 1}})
	require.NoError(t, err)
	assert.Equal(t, "duplicate of 3, with a different body: same id a: b; 'hookloupe replay 4' delivers it anyway", f.get(4).Reason)
}

package report

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"hookloupe/capture/inspector"
	"hookloupe/replay"
	"hookloupe/storage"
	"hookloupe/storage/event"
)

// attempt is the notice of an event's nth attempt, at a given second.
func attempt(second int, id event.ID, n, status int, trigger event.Trigger) inspector.Notice {
	return inspector.Notice{At: time.Unix(int64(second), 0), Delivery: &inspector.DeliveryNotice{
		Event:   event.Summary{ID: id, Type: "invoice.paid", Legs: []event.Leg{{Target: "a", Attempts: n - 1}}},
		Outcome: storage.Outcome{ID: id, Delivery: event.Delivery{Target: "a", Trigger: trigger, Status: status}},
	}}
}

func TestBellRingsOncePerEventAndOncePerStorm(t *testing.T) {
	bell := NewBell()
	for _, step := range []struct {
		what   string
		notice inspector.Notice
		rings  bool
	}{
		{"a success", attempt(0, 1, 1, 200, event.ByQueue), false},
		{"a first failure", attempt(1, 2, 1, 500, event.ByQueue), true},
		{"its retry", attempt(100, 2, 2, 500, event.ByQueue), false},
		{"the same event, queued again", attempt(200, 2, 1, 500, event.ByQueue), false},
		{"a retry from before a restart", attempt(300, 3, 4, 500, event.ByQueue), false},
		{"a replay", attempt(400, 4, 1, 500, event.ByReplay), false},
		{"a probe", attempt(500, 4, 1, 500, event.ByProbe), false},
		{"a storm's start", attempt(600, 5, 1, 500, event.ByQueue), true},
		{"the storm", attempt(608, 6, 1, 500, event.ByQueue), false},
		{"more of the storm", attempt(616, 7, 1, 500, event.ByQueue), false},
		{"a failure after it", attempt(630, 8, 1, 404, event.ByQueue), true},
		{"a target comes up", inspector.Notice{At: time.Unix(700, 0), Target: &replay.TargetState{Health: replay.Up}}, false},
		{"a target goes down", inspector.Notice{At: time.Unix(800, 0), Target: &replay.TargetState{Health: replay.Down}}, true},
	} {
		bell.Notify(step.notice)
		assert.Equal(t, step.rings, len(bell.notices) > 0 && bell.rings(<-bell.notices), step.what)
	}
}

func TestRingKeepsTextAsText(t *testing.T) {
	const codes = "\a\x1b]0;x\x1b\\\u009c\n"
	n := attempt(0, 1, 1, 500, event.ByQueue)
	n.Delivery.Event.Type = codes
	n.Delivery.Outcome.Delivery.Error = codes
	text, found := strings.CutPrefix(Ring(n), "\a\x1b]9;hookloupe: #1 ")
	assert.True(t, found)
	assert.False(t, strings.ContainsFunc(strings.TrimSuffix(text, "\a"), event.Unsafe), "%q", text)
}

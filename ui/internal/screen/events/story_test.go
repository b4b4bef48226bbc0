package events

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/ui/internal/screen/screentest"
	"hookloupe/verify"
)

const (
	storySubscription = "sub_1Qx4LmT8aZpW3cRk7NvB2dYh"
	storyInvoice      = "in_1Qx9ZkF2bHsU6eJq4TwC8gXn"
)

// renewal makes a database with a subscription whose renewal fails and then succeeds, and
// another subscription of the same customer. Event 2 is late, and 9 repeats 8.
func renewal(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "events.db")
	store, err := storage.Open(path, storage.Options{})
	require.NoError(t, err)
	subscription := func(id, status string) string {
		return fmt.Sprintf(`{"id":%q,"customer":"cus_Ada","status":%q}`, id, status)
	}
	invoice := func(fields string) string {
		return fmt.Sprintf(`{"id":%q,"customer":"cus_Ada","subscription":%q,%s}`, storyInvoice, storySubscription, fields)
	}
	const day = 24 * 60 * 60
	for i, step := range []struct {
		kind, object   string
		second, status int
	}{
		{"customer.subscription.updated", subscription(storySubscription, "active"), 2, 200},
		{"customer.subscription.created", subscription(storySubscription, "incomplete"), 0, 200},
		{"invoice.finalized", invoice(`"status":"open","amount_paid":0`), 30 * day, 200},
		{"charge.failed", fmt.Sprintf(`{"id":"ch_3Qx9Vb7Ke2Lp5Rt8Yu1Wz4Ma","invoice":%q,"status":"failed"}`, storyInvoice), 30 * day, 200},
		{"invoice.payment_failed", invoice(`"status":"open","amount_paid":0,"attempt_count":1`), 30 * day, 500},
		{"customer.subscription.updated", subscription("sub_1Other5Gh2Jk8Lm3Np6Qr9St", "trialing"), 30 * day, 200},
		{"customer.subscription.updated", subscription(storySubscription, "past_due"), 30 * day, 200},
		{"invoice.paid", invoice(`"status":"paid","amount_paid":2500,"receipt_email":"ada@example.com"`), 33 * day, 200},
		{"invoice.paid", invoice(`"status":"paid","amount_paid":2500,"receipt_email":"ada@example.com"`), 33 * day, 200},
		{"customer.subscription.updated", subscription(storySubscription, "active"), 33 * day, 200},
	} {
		e := stripeEvent(i+1, step.kind)
		e.EventID = fmt.Sprint("evt_", step.kind, step.second)
		e.Body = fmt.Appendf(nil, `{"id":%q,"type":%q,"created":%d,"data":{"object":%s}}`,
			e.EventID, step.kind, screentest.Now.Unix()-34*day+int64(step.second), step.object)
		stored, err := store.Append(&storage.Arrival{Event: e, Claim: storage.Claim{Targets: []string{goldenTarget}}})
		require.NoError(t, err)
		outcome := storage.Outcome{ID: stored.ID, State: event.Delivered, Delivery: event.Delivery{
			At: e.ReceivedAt, Target: goldenTarget, Trigger: event.ByQueue, Status: step.status, Took: 12 * time.Millisecond,
		}}
		if step.status == 500 {
			outcome.State = event.Failed
			outcome.Delivery.Headers, outcome.Delivery.Body = verify.Headers{{Name: "Content-Type", Value: "text/html"}}, []byte(expressPage)
		}
		done := make(chan error, 1)
		store.Record(outcome, func(err error) { done <- err })
		require.NoError(t, <-done)
	}
	require.NoError(t, store.Close())
	return path
}

func storyRig(t *testing.T, keys ...string) rig {
	r := goldenRig(t, renewal(t), tea.WindowSizeMsg{Width: 180, Height: 30})
	r.keys(keys...)
	return r
}

func (r rig) shown() string { return ansi.Strip(r.View().Content) }

func TestGoldenStoryScreens(t *testing.T) {
	path := renewal(t)
	for name, keys := range map[string][]string{
		"subjects": nil,
		"story":    {"f", "k", "k", "k", "k"},
	} {
		screentest.Golden(t, name, func(t *testing.T, size tea.WindowSizeMsg) tea.Model {
			r := goldenRig(t, path, size)
			r.keys(keys...)
			return r.Model
		})
	}
}

func TestEscReturnsFromAStoryToTheListAsItWas(t *testing.T) {
	r := storyRig(t, "/", "type:charge.failed", "enter", "m", "f")
	assert.Equal(t, []event.ID{2, 1, 3, 4, 5, 7, 8, 9, 10}, r.listed(), "the list's filter does not narrow the story")
	assert.Empty(t, r.marks)

	r.keys("a")
	assert.Equal(t, r.listed(), r.chosen(), "marked events are sent in the provider's order")
	r.keys("esc", "/", "type:invoice.*", "enter")
	assert.Equal(t, []event.ID{3, 5, 8, 9}, r.listed())
	assert.Contains(t, r.shown(), "5 filtered out")

	r.keys("esc", "esc")
	assert.Equal(t, "type:charge.failed", r.filterText())
	assert.Equal(t, map[event.ID]bool{4: true}, r.marks)
	assert.Equal(t, event.ID(4), r.list.current().ID)
}

func TestDiffPrefersTheSubjectAndNeverPicksAHiddenEvent(t *testing.T) {
	for name, c := range map[string]struct {
		keys []string
		want string
	}{
		"not another subscription": {[]string{"k", "k", "k"}, "Diff #1 → #7"},
		"across types":             {[]string{"k", "k"}, "Diff #5 → #8"},
		"under a filter":           {[]string{"/", "-id:7", "enter"}, "Diff #1 → #10"},
		"only another subject":     {[]string{"/", "id:6,10", "enter"}, "Diff #6 → #10"},
		"nothing else shown":       {[]string{"/", "id:10", "enter"}, "among the filter's matches"},
		"in a filtered story":      {[]string{"f", "/", "-id:7", "enter"}, "Diff #1 → #10"},
	} {
		t.Run(name, func(t *testing.T) { assert.Contains(t, storyRig(t, append(c.keys, "d")...).shown(), c.want) })
	}
}

func TestMaskingHidesPersonalDataInAStorysChanges(t *testing.T) {
	r := storyRig(t, "f")
	require.Contains(t, r.shown(), "ada@example.com")
	r.Update(keyPress("*"))
	assert.NotContains(t, r.shown(), "ada@example.com", "while the masked story loads")

	r = storyRig(t, "f", "*")
	assert.Contains(t, r.shown(), "status: open → paid")
	assert.NotContains(t, r.shown(), "ada@example.com")
}

func TestAnEventWithoutASubjectSaysWhyItHasNoStory(t *testing.T) {
	r := goldenRig(t, everyState(t), tea.WindowSizeMsg{Width: 80, Height: 24})
	r.keys("f")
	assert.Contains(t, r.shown(), "has no subject")
}

// BenchmarkStory runs from the key to the drawn story of 12 events, which lie far apart among a million.
func BenchmarkStory(b *testing.B) {
	const events, stories = 1_000_000, 83_333
	path := fillFrom(b, "stripe", events, func(i int) string {
		n, kind := i%stories, i/stories%3
		return fmt.Sprintf([]string{
			`{"type":"customer.subscription.updated","created":%d,"data":{"object":{"id":"sub_%d"}}}`,
			`{"type":"invoice.updated","created":%d,"data":{"object":{"id":"in_%[2]d","subscription":"sub_%[2]d"}}}`,
			`{"type":"charge.updated","created":%d,"data":{"object":{"id":"ch_%[2]d","invoice":"in_%[2]d"}}}`,
		}[kind], 1_800_000_000+i, n)
	})
	store, err := storage.Open(path, storage.Options{})
	require.NoError(b, err)
	for more := true; more; {
		more, err = store.IndexSubjects()
		require.NoError(b, err)
	}
	require.NoError(b, store.Close())
	r := newRig(b, listening(b, path), 140, 40)
	r.keys("g", "pgdown")
	for b.Loop() {
		r.keys("f")
		require.Contains(b, r.shown(), "12 events")
		r.keys("esc")
	}
}

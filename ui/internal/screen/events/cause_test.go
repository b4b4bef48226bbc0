package events

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

var (
	small = tea.WindowSizeMsg{Width: 80, Height: 24}
	wide  = tea.WindowSizeMsg{Width: 120, Height: 35}
)

const expressPage = `<!DOCTYPE html><html><head><title>Error</title></head><body><pre>` +
	`TypeError: Cannot read properties of undefined (reading &#39;plan&#39;)<br> &nbsp; &nbsp;at /srv/shop/billing.js:41:27<br>` +
	` &nbsp; &nbsp;at Layer.handle (/srv/shop/node_modules/express/lib/router/layer.js:95:5)</pre></body></html>`

func (r rig) screen() string { return ansi.Strip(r.View().Content) }

// cursorRow is the list's part of the line that has the cursor.
func (r rig) cursorRow() string {
	_, rest, _ := strings.Cut(r.screen(), "│▸")
	row, _, _ := strings.Cut(rest, "│")
	return row
}

// answered returns the nth event with one delivery that got an HTML page.
func answered(n int, kind string, status int, page string) event.Event {
	e := stripeEvent(n, kind)
	e.State = event.Delivered
	if status >= 300 {
		e.State = event.Failed
	}
	e.Deliveries = []event.Delivery{{
		At: e.ReceivedAt, Target: goldenTarget, Trigger: event.ByQueue, Status: status, Took: 12 * time.Millisecond,
		Headers: verify.Headers{{Name: "Content-Type", Value: "text/html"}}, Body: []byte(page),
	}}
	return e
}

func database(t *testing.T, events ...event.Event) string {
	path := filepath.Join(t.TempDir(), "events.db")
	store, err := storage.Open(path, storage.Options{})
	require.NoError(t, err)
	for _, e := range events {
		_, err = store.Import([]storage.Imported{{Event: e}})
		require.NoError(t, err)
	}
	require.NoError(t, store.Close())
	return path
}

func TestAFailedRowShowsItsCauseWithoutAKey(t *testing.T) {
	path := database(t, answered(1, "invoice.paid", 200, "ok"), answered(2, "customer.subscription.updated", 500, expressPage))
	for _, size := range []tea.WindowSizeMsg{small, wide} {
		r := goldenRig(t, path, size)
		assert.Regexp(t, `customer\.subscription\.updated ✓ 500 TypeError: Cannot`, r.cursorRow())
		assert.Contains(t, r.screen(), "✗ TypeError: Cannot read")
		assert.Contains(t, r.screen(), "billing.js:41")
		assert.Contains(t, r.screen(), "Fix: ")
		r.keys("k")
		assert.NotContains(t, r.screen(), "Fix: ")
	}
}

func TestAFatalErrorInASuccessIsAWarning(t *testing.T) {
	const page = "<br />\n<b>Fatal error</b>:  Uncaught Error: Call to undefined function charge() in /srv/hook.php:7\n"
	r := goldenRig(t, database(t, answered(1, "invoice.paid", 200, page)), small)
	assert.Regexp(t, `200 ! \w`, r.cursorRow())
	assert.Regexp(t, `│ ! .*undefined function`, r.screen())
}

func TestOpeningAFailedEventShowsItsResponseAsText(t *testing.T) {
	r := goldenRig(t, database(t, answered(1, "invoice.paid", 200, "ok"), answered(2, "invoice.paid", 500, expressPage)), small)
	r.keys("enter")
	assert.Contains(t, r.screen(), "Fix: ")
	assert.Contains(t, r.screen(), "at Layer.handle")
	assert.NotRegexp(t, "<br>|&nbsp;", r.screen())
	r.keys("esc", "k", "enter")
	assert.Contains(t, r.screen(), `"amount": 1000`, "an event that did not fail opens at its body")
}

func TestTheCauseNeitherHidesTheCursorNorMakesTheRowsJump(t *testing.T) {
	var events []event.Event
	for n := range 40 {
		events = append(events, answered(n, "invoice.paid", 200+n%2*300, []string{"ok", expressPage}[n%2]))
	}
	r := goldenRig(t, database(t, events...), small)
	firstRow := func() string { return strings.Split(r.screen(), "\n")[2] }
	before := firstRow()
	for range 6 {
		r.keys("k")
		r.list.stale = true
		r.refresh()
		assert.Equal(t, before, firstRow())
	}
	r.keys("g")
	for range events {
		require.Contains(t, r.cursorRow(), "invoice.paid")
		r.keys("j")
	}
}

func TestMaskingCoversTheCause(t *testing.T) {
	page := strings.Replace(expressPage, "Cannot read", "zoe@example.com has no", 1)
	r := goldenRig(t, database(t, answered(1, "invoice.paid", 500, page)), small)
	require.Contains(t, r.screen(), "zoe@")
	_, load := r.Update(keyPress("*"))
	assert.NotContains(t, r.screen(), "zoe@", "while the masked form loads")
	r.do(load())
	assert.Contains(t, r.screen(), "TypeError")
	assert.NotContains(t, r.screen(), "zoe@")
}

func TestTheListKeepsALongTypeWhole(t *testing.T) {
	const kind = "customer.subscription.trial_will_end"
	path := database(t, answered(1, kind, 200, "ok"))
	for width := 80; width <= 200; width += 10 {
		assert.Contains(t, goldenRig(t, path, tea.WindowSizeMsg{Width: width, Height: 24}).cursorRow(), kind, width)
	}
}

func TestDiffFromTheListComparesRequests(t *testing.T) {
	path := database(t, answered(1, "invoice.paid", 200, "ok"), answered(2, "invoice.paid", 200, "ok"))
	for _, size := range []tea.WindowSizeMsg{small, wide} {
		r := goldenRig(t, path, size)
		r.keys("enter", "[", "esc", "d")
		assert.Contains(t, r.screen(), "body.data.object.amount")
		r.keys("esc", "k", "m", "j", "enter", "d")
		assert.Contains(t, r.screen(), "No difference between the last responses to #1 and #2.")
	}
}

func TestDiffPassesOverARetryOfTheSameEvent(t *testing.T) {
	retried := answered(2, "invoice.paid", 500, "")
	r := goldenRig(t, database(t, answered(1, "invoice.paid", 200, "ok"), retried, retried), small)
	r.keys("d")
	assert.Contains(t, r.screen(), "Diff #1 → #3")
}

package events

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/stretchr/testify/require"

	"hookloupe/capture/inspector"
	"hookloupe/replay"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/internal/screen/screentest"
	"hookloupe/verify"
)

func TestMain(m *testing.M) { screentest.Main(m) }

const goldenTarget = "http://localhost:3000/webhooks"

var goldenSecret = verify.Config{Provider: "stripe", Secrets: []verify.Secret{{Source: "env:STRIPE_SECRET", Value: "whsec_golden"}}}

// stripeEvent returns the nth event, signed as of its arrival.
func stripeEvent(n int, kind string) event.Event {
	at := screentest.Now.Add(time.Duration(n-60) * time.Second)
	body := fmt.Sprintf(`{"id":"evt_%d","type":%q,"data":{"object":{"amount":%d,"currency":"eur"}}}`, n, kind, n*1000)
	mac := hmac.New(sha256.New, []byte(goldenSecret.Secrets[0].Value))
	fmt.Fprintf(mac, "%d.%s", at.Unix(), body)
	e := event.Event{Remote: "192.0.2.7", Summary: event.Summary{
		ReceivedAt: at, Provider: "stripe", Type: kind, EventID: fmt.Sprint("evt_", n), Verdict: verify.Valid,
	}}
	e.SetRequest(verify.Request{Method: "POST", URL: "https://hooks.test/stripe", Body: []byte(body), Headers: verify.Headers{
		{Name: "Content-Type", Value: "application/json"},
		{Name: "Authorization", Value: "Bearer must-be-masked"},
		{Name: "Stripe-Signature", Value: fmt.Sprintf("t=%d,v1=%x", at.Unix(), mac.Sum(nil))},
	}})
	return e
}

// everyState makes a database that holds every state and every verdict.
func everyState(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "events.db")
	store, err := storage.Open(path, storage.Options{})
	require.NoError(t, err)
	add := func(e event.Event, targets ...string) event.ID {
		stored, err := store.Append(&storage.Arrival{Event: e, Claim: storage.Claim{Targets: targets}})
		require.NoError(t, err)
		return stored.ID
	}
	deliver := func(e event.Event, status int, state event.State, due time.Time) {
		done := make(chan error, 1)
		kind, body := "text/plain", http.StatusText(status)
		if status == http.StatusInternalServerError {
			kind, body = "text/html", expressPage
		}
		sent := e.Request()
		sent.URL, sent.Headers = goldenTarget, append(slices.Clone(sent.Headers), verify.Header{Name: "Hookloupe-Attempt", Value: "1"})
		store.Record(storage.Outcome{ID: add(e, goldenTarget), State: state, Due: due, Delivery: event.Delivery{
			At: e.ReceivedAt, Target: goldenTarget, Trigger: event.ByQueue, Status: status, Took: 12 * time.Millisecond,
			Headers: verify.Headers{{Name: "Content-Type", Value: kind}}, Body: []byte(body), Sent: event.Difference(e.Request(), sent),
		}}, func(err error) { done <- err })
		require.NoError(t, <-done)
	}
	with := func(e event.Event, state event.State, verdict verify.Verdict, reason string) event.Event {
		e.State = state
		e.Verdict = verdict
		e.Reason = reason
		return e
	}

	deliver(stripeEvent(1, "invoice.paid"), 200, event.Delivered, time.Time{})
	duplicate := with(stripeEvent(1, "invoice.paid"), event.Duplicate, verify.Valid, "")
	duplicate.DuplicateOf = 1
	_, err = store.Import([]storage.Imported{{Event: duplicate}})
	require.NoError(t, err)
	add(with(stripeEvent(3, "charge.refunded"), event.Refused, verify.Invalid, "the signature does not match"))
	add(with(stripeEvent(4, "charge.updated"), event.Refused, verify.Expired, "the timestamp is too old"))
	add(with(stripeEvent(5, "charge.failed"), event.Refused, verify.Missing, "there is no signature"))
	add(with(stripeEvent(6, "url_verification"), event.Handshake, verify.Unchecked, ""))
	add(stripeEvent(7, "customer.created"))
	deliver(stripeEvent(8, "customer.updated"), 503, event.Queued, screentest.Now.Add(8*time.Second))
	add(stripeEvent(9, "customer.deleted"), goldenTarget)
	deliver(stripeEvent(10, "invoice.paid"), 500, event.Failed, time.Time{})

	stats, err := store.Stats()
	require.NoError(t, err)
	for _, state := range event.States {
		require.NotZero(t, stats.Counts[state], "the golden screens need a %s event", state)
	}
	require.NoError(t, store.Close())
	return path
}

func goldenRig(t *testing.T, path string, size tea.WindowSizeMsg) rig {
	routes := func(context.Context) ([]replay.Route, error) { return []replay.Route{{Verify: goldenSecret}}, nil }
	r := rig{New(t.Context(), Options{Session: ops.New(&inspector.File{Path: path}, routes, ops.Masked), Name: "events.db"})}
	r.now = func() time.Time { return screentest.Now }
	r.refresh()
	r.do(size)
	return r
}

func TestGoldenScreens(t *testing.T) {
	path := everyState(t)
	for name, keys := range map[string][]string{
		"list":         nil,
		"body":         {"tab"},
		"headers":      {"tab", "]"},
		"signature":    {"tab", "]", "]"},
		"deliveries":   {"enter"},
		"refused":      {"g", "j", "j", "enter"},
		"diff":         {"d"},
		"help":         {"?"},
		"filter_error": {"/", "state:faild"},
	} {
		screentest.Golden(t, name, func(t *testing.T, size tea.WindowSizeMsg) tea.Model {
			r := goldenRig(t, path, size)
			r.keys(keys...)
			return r.Model
		})
	}
}

func TestGoldenEmptyScreens(t *testing.T) {
	path := fill(t, 0, smallBody)
	screentest.Golden(t, "empty", func(t *testing.T, size tea.WindowSizeMsg) tea.Model {
		return goldenRig(t, path, size).Model
	})
	screentest.Golden(t, "welcome", func(t *testing.T, size tea.WindowSizeMsg) tea.Model {
		r := goldenRig(t, path, size)
		// A real listener's port would differ from run to run.
		r.status.Listening = true
		r.status.LocalURL = "http://127.0.0.1:4141"
		r.setup = ops.Setup{Endpoints: 1, Parties: []string{"Cloudflare", "localhost.run"}}
		return r.Model
	})
}

package drill_test

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/replay"
	"hookloupe/replay/drill"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

const secret = "whsec_teammate"

// shop is a handler that keeps its books in a file. It has one fault, or none.
type shop struct {
	fault string
	path  string
	mu    sync.Mutex
}

type books struct {
	Seen           map[string]bool
	Total, Version int
}

func (s *shop) update(change func(*books)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	b := books{Seen: map[string]bool{}}
	text, _ := os.ReadFile(s.path)
	_ = json.Unmarshal(text, &b)
	change(&b)
	if changed, _ := json.Marshal(b); len(b.Seen) > 0 {
		_ = os.WriteFile(s.path, changed, 0o600)
	}
}

func (s *shop) authentic(header string, body []byte) bool {
	var stamp int64
	var signature string
	if _, err := fmt.Sscanf(header, "t=%d,v1=%s", &stamp, &signature); err != nil {
		return s.fault == "unsigned"
	}
	if compact := new(bytes.Buffer); s.fault == "raw-body" && json.Compact(compact, body) == nil {
		body = compact.Bytes()
	}
	mac := hmac.New(sha256.New, []byte(secret))
	fmt.Fprintf(mac, "%d.%s", stamp, body)
	return (signature == fmt.Sprintf("%x", mac.Sum(nil)) || s.fault == "forged") && (time.Since(time.Unix(stamp, 0)) < 5*time.Minute || s.fault == "stale")
}

func (s *shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var e struct {
		ID              string
		Amount, Version int
	}
	if !s.authentic(r.Header.Get("Stripe-Signature"), body) || json.Unmarshal(body, &e) != nil {
		if s.fault == "writes first" {
			s.update(func(b *books) { b.Seen["intruder"] = true })
		}
		w.WriteHeader(400)
		return
	}
	fresh := false
	if s.fault == "concurrent" {
		s.update(func(b *books) { fresh = !b.Seen[e.ID] })
		time.Sleep(200 * time.Millisecond) // the gap between checking and writing
	}
	s.update(func(b *books) {
		if fresh || !b.Seen[e.ID] || s.fault == "duplicate" {
			b.Seen[e.ID], b.Total = true, b.Total+e.Amount
			if e.Version > b.Version || s.fault == "order" {
				b.Version = e.Version
			}
		}
	})
	fmt.Fprintf(w, `{"received":%t}`, s.fault != "baseline")
}

func setup(t *testing.T, handler http.Handler, provider string) drill.Config {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	senders, err := replay.NewSenders([]replay.Route{{Targets: []string{server.URL}, Verify: verify.Config{Provider: provider, Secrets: []verify.Secret{{Value: secret}}}}})
	require.NoError(t, err)
	config := drill.Config{Senders: senders, Signing: replay.Always, Seed: 1, SameBody: func(a, b *event.Delivery) bool { return bytes.Equal(a.Body, b.Body) }}
	for i := 1; i <= 3; i++ {
		e := &event.Event{Deliveries: []event.Delivery{{Status: 500}, {Status: 200, Body: []byte(`{"received":true}`)}}}
		e.SetRequest(verify.Request{Method: "POST", URL: "https://old.example.com/in", Body: fmt.Appendf(nil, `{"id":"evt_%d","amount":%d,"version":%d}`, i, 10*i, i)})
		e.ID, e.ReceivedAt = event.ID(i), time.Now().AddDate(-1, 0, 0)
		require.NoError(t, config.Add(e))
	}
	return config
}

func shopWith(t *testing.T, fault string) drill.Config {
	s := &shop{fault: fault, path: filepath.Join(t.TempDir(), "books")}
	config := setup(t, s, "stripe")
	config.State, config.Reset = "cat "+s.path, "rm -f "+s.path
	return config
}

// run returns the names of the drills by outcome.
func run(t *testing.T, config drill.Config) map[drill.Outcome][]string {
	names := map[drill.Outcome][]string{}
	require.NoError(t, drill.Run(t.Context(), config, func(r drill.Result) {
		names[r.Outcome] = append(names[r.Outcome], r.Drill)
		assert.Equal(t, r.Outcome == drill.Fail, r.Fix != "", r.Drill)
		t.Log(r.Drill, r.Outcome, r.Detail)
	}))
	return names
}

func TestEachFaultFailsItsDrill(t *testing.T) {
	t.Parallel()
	var all sync.WaitGroup // they mostly wait, so run more of them than there are processors
	for fault, want := range map[string][]string{
		"none": nil, "baseline": {"baseline"}, "duplicate": {"duplicate", "concurrent"}, "concurrent": {"concurrent"}, "order": {"order"},
		"forged": {"forged"}, "unsigned": {"unsigned"}, "stale": {"stale"}, "raw-body": {"raw-body"}, "writes first": {"forged", "unsigned", "stale"},
	} {
		all.Go(func() {
			t.Run(fault, func(t *testing.T) {
				config := shopWith(t, fault)
				if fault == "concurrent" {
					config.Events = config.Events[:2]
				}
				outcomes := run(t, config)
				assert.Equal(t, want, outcomes[drill.Fail])
				assert.Len(t, outcomes[drill.Pass], len(drill.Names())-len(want))
			})
		})
	}
	all.Wait()
}

func TestSlowHandler(t *testing.T) {
	t.Parallel()
	config := setup(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { time.Sleep(1100 * time.Millisecond) }), "sentry") // which waits 1 s
	config.Events, config.Only = config.Events[:1], []string{"slow", "stale", "order"}
	assert.Equal(t, map[drill.Outcome][]string{drill.Fail: {"slow"}, drill.Skipped: {"order", "stale"}}, run(t, config))
}

func TestNoPassWithoutEvidence(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(*drill.Config){
		"no commands":   func(c *drill.Config) { c.State, c.Reset = "", "" },
		"a blind state": func(c *drill.Config) { c.State = "echo constant" },
	} {
		config := shopWith(t, "duplicate")
		spoil(&config)
		assert.Equal(t, []string{"duplicate", "concurrent", "order", "forged", "unsigned", "stale"}, run(t, config)[drill.Undetermined], name)
	}
}

func TestWhatKeepsTheDrillsFromRunning(t *testing.T) {
	t.Parallel()
	config := shopWith(t, "none")
	config.State = "echo no such table >&2; false"
	assert.ErrorContains(t, drill.Run(t.Context(), config, nil), "no such table")
	config.Only = []string{"dupe"}
	assert.ErrorContains(t, drill.Run(t.Context(), config, nil), "is not a drill")
}

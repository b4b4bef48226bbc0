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
	"runtime"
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

// shop is a handler that keeps its ledger in a file. It has one bug, or none.
type shop struct {
	bug  string
	path string
	mu   sync.Mutex
}

type ledger struct {
	Seen           map[string]bool
	Total, Version int
}

func (s *shop) update(change func(*ledger)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	b := ledger{Seen: map[string]bool{}}
	text, _ := os.ReadFile(s.path)
	_ = json.Unmarshal(text, &b)
	change(&b)
	if changed, _ := json.Marshal(b); len(b.Seen) > 0 {
		_ = os.WriteFile(s.path, changed, 0o600)
	}
}

func (s *shop) verifies(header string, body []byte) bool {
	var stamp int64
	var signature string
	if _, err := fmt.Sscanf(header, "t=%d,v1=%s", &stamp, &signature); err != nil {
		return s.bug == "unsigned"
	}
	if compact := new(bytes.Buffer); s.bug == "raw-body" && json.Compact(compact, body) == nil {
		body = compact.Bytes()
	}
	mac := hmac.New(sha256.New, []byte(secret))
	fmt.Fprintf(mac, "%d.%s", stamp, body)
	matches := signature == fmt.Sprintf("%x", mac.Sum(nil))
	recent := time.Since(time.Unix(stamp, 0)) < 5*time.Minute
	return (matches || s.bug == "forged") && (recent || s.bug == "stale")
}

func (s *shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var e struct {
		ID              string
		Amount, Version int
	}
	if !s.verifies(r.Header.Get("Stripe-Signature"), body) || json.Unmarshal(body, &e) != nil {
		if s.bug == "writes first" {
			s.update(func(b *ledger) { b.Seen["intruder"] = true })
		}
		w.WriteHeader(400)
		return
	}
	fresh := false
	if s.bug == "concurrent" {
		s.update(func(b *ledger) { fresh = !b.Seen[e.ID] })
		time.Sleep(200 * time.Millisecond) // the gap between checking and writing
	}
	s.update(func(b *ledger) {
		if fresh || !b.Seen[e.ID] || s.bug == "duplicate" {
			b.Seen[e.ID] = true
			b.Total += e.Amount
			if e.Version > b.Version || s.bug == "order" {
				b.Version = e.Version
			}
		}
	})
	fmt.Fprintf(w, `{"received":%t}`, s.bug != "baseline")
}

func setup(t *testing.T, handler http.Handler, provider string) drill.Config {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	signing := verify.Config{Provider: provider, Secrets: []verify.Secret{{Value: secret}}}
	senders, err := replay.NewSenders([]replay.Route{{Targets: []string{server.URL}, Verify: signing}})
	require.NoError(t, err)
	sameBody := func(a, b *event.Delivery) bool { return bytes.Equal(a.Body, b.Body) }
	config := drill.Config{Senders: senders, Signing: replay.Always, Seed: 1, SameBody: sameBody}
	for i := 1; i <= 3; i++ {
		e := &event.Event{Deliveries: []event.Delivery{{Status: 500}, {Status: 200, Body: []byte(`{"received":true}`)}}}
		body := fmt.Appendf(nil, `{"id":"evt_%d","amount":%d,"version":%d}`, i, 10*i, i)
		e.SetRequest(verify.Request{Method: "POST", URL: "https://old.example.com/in", Body: body})
		e.ID = event.ID(i)
		e.ReceivedAt = time.Now().AddDate(-1, 0, 0)
		require.NoError(t, config.Add(e))
	}
	return config
}

func shopWith(t *testing.T, bug string) drill.Config {
	s := &shop{bug: bug, path: filepath.Join(t.TempDir(), "ledger")}
	config := setup(t, s, "stripe")
	config.State, config.Reset = "cat "+s.path, "rm -f "+s.path
	if runtime.GOOS == "windows" {
		config.State, config.Reset = `type "`+s.path+`"`, `if exist "`+s.path+`" del "`+s.path+`"`
	}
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

func TestEachBugFailsItsDrill(t *testing.T) {
	t.Parallel()
	var all sync.WaitGroup // they mostly wait, so run more of them than there are processors
	for bug, want := range map[string][]string{
		"none": nil, "baseline": {"baseline"}, "duplicate": {"duplicate", "concurrent"},
		"concurrent": {"concurrent"}, "order": {"order"},
		"forged": {"forged"}, "unsigned": {"unsigned"}, "stale": {"stale"}, "raw-body": {"raw-body"},
		"writes first": {"forged", "unsigned", "stale"},
	} {
		all.Go(func() {
			t.Run(bug, func(t *testing.T) {
				config := shopWith(t, bug)
				if bug == "concurrent" {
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
	slow := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { time.Sleep(1100 * time.Millisecond) })
	config := setup(t, slow, "sentry") // Sentry's timeout is 1 s
	config.Events = config.Events[:1]
	config.Only = []string{"slow", "stale", "order"}
	assert.Equal(t, map[drill.Outcome][]string{drill.Fail: {"slow"}, drill.Skipped: {"order", "stale"}}, run(t, config))
}

func TestNoPassWithoutEvidence(t *testing.T) {
	t.Parallel()
	for name, weaken := range map[string]func(*drill.Config){
		"no commands":      func(c *drill.Config) { c.State, c.Reset = "", "" },
		"a constant state": func(c *drill.Config) { c.State = "echo constant" },
	} {
		config := shopWith(t, "duplicate")
		weaken(&config)
		want := []string{"duplicate", "concurrent", "order", "forged", "unsigned", "stale"}
		assert.Equal(t, want, run(t, config)[drill.Undetermined], name)
	}
}

func TestWhatKeepsTheDrillsFromRunning(t *testing.T) {
	t.Parallel()
	config := shopWith(t, "none")
	config.State = "echo no such table 1>&2&& exit 1"
	assert.ErrorContains(t, drill.Run(t.Context(), config, nil), "no such table")
	config.Only = []string{"dupe"}
	assert.ErrorContains(t, drill.Run(t.Context(), config, nil), "is not a drill")
}

// recordedAs gives each event one recorded response, with the status in turn.
func recordedAs(config drill.Config, statuses ...int) drill.Config {
	for i, e := range config.Events {
		e.Deliveries = []event.Delivery{{Status: statuses[i%len(statuses)]}}
	}
	return config
}

func TestAHandlerThatAcceptsNothingNeverPasses(t *testing.T) {
	t.Parallel()
	refuses := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(400) })
	outcomes := run(t, recordedAs(setup(t, refuses, "stripe"), 400))
	assert.Equal(t, map[drill.Outcome][]string{
		drill.Fail:         {"baseline", "forged", "unsigned", "stale"},
		drill.Undetermined: {"duplicate", "concurrent", "order", "raw-body", "slow"},
	}, outcomes)

	config := recordedAs(setup(t, refuses, "stripe"), 400)
	config.Only = []string{"slow"}
	assert.Equal(t, map[drill.Outcome][]string{drill.Fail: {"slow"}}, run(t, config))
}

func TestBaselineAgainstRecordedRefusals(t *testing.T) {
	t.Parallel()
	refusesTheSecond := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); bytes.Contains(body, []byte("evt_2")) {
			w.WriteHeader(422)
		}
	})
	acceptsAll := http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
	for name, c := range map[string]struct {
		handler  http.Handler
		recorded []int
		want     drill.Outcome
	}{
		"a broken handler was fixed":       {acceptsAll, []int{400}, drill.Pass},
		"one event is refused, as before":  {refusesTheSecond, []int{200, 422}, drill.Pass},
		"a refused event is now accepted":  {acceptsAll, []int{200, 422}, drill.Fail},
		"an accepted event is now refused": {refusesTheSecond, []int{200}, drill.Fail},
	} {
		config := recordedAs(setup(t, c.handler, "stripe"), c.recorded...)
		config.Only = []string{"baseline"}
		assert.Equal(t, map[drill.Outcome][]string{c.want: {"baseline"}}, run(t, config), name)
	}
}

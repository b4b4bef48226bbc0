package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/ui/termtest"
)

type pollLine struct {
	Kind, Outcome string
	Polls, Wasted int
	PushID        int  `json:"push_id"`
	PushLeadMS    *int `json:"push_lead_ms"`
}

// statusURL serves the status of a job that completes at the nth request, and returns its URL.
// If each is not nil, it is called before every response.
func statusURL(t *testing.T, n int64, each func(n int64, w http.ResponseWriter, r request)) string {
	var count atomic.Int64
	address := freeAddress(t)
	newHandlerAt(t, address, func(w http.ResponseWriter, r request) {
		now := count.Add(1)
		if each != nil {
			each(now, w, r)
		}
		status := "processing"
		if now >= n {
			status = "completed"
		}
		_, _ = fmt.Fprintf(w, `{"status":%q}`, status)
	})
	return "http://" + address + "/jobs/1"
}

const untilCompleted = "--until=body.status:completed"

func TestPollOutcomes(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	unauthorized := func(_ int64, w http.ResponseWriter, _ request) { w.WriteHeader(401) }
	for outcome, c := range map[string]struct {
		args           []string
		status, useful int
	}{
		"done":    {[]string{statusURL(t, 3, nil)}, 0, 1},
		"failed":  {[]string{statusURL(t, 3, nil), "--fail", "completed"}, 1, 1},
		"timeout": {[]string{statusURL(t, 1e9, nil), "--timeout", "100ms"}, 1, 0},
		"error":   {[]string{statusURL(t, 1, unauthorized)}, 2, 0},
	} {
		stdout, _, status := u.try(append([]string{"poll", "--json", "--interval=5ms", untilCompleted}, c.args...)...)
		lines := parseLines[pollLine](t, stdout)
		polls := len(lines) - 1
		assert.Equal(t, pollLine{Kind: "summary", Outcome: outcome, Polls: polls, Wasted: polls - c.useful}, lines[polls])
		assert.Equal(t, c.status, status, outcome)
	}
	assert.NoFileExists(t, u.db())
}

func TestPollLogIsFoldedAndMaskedAndIgnoresDeliverySettings(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const config = "header = 'X-File: a'\ntimeout = '1ms'\n"
	require.NoError(t, os.WriteFile(filepath.Join(u.dir, "hookloupe.toml"), []byte(config), 0o600))
	u.env = append(u.env, "HOOKLOUPE_HEADER=X-Env: a")
	url := statusURL(t, 5, func(n int64, _ http.ResponseWriter, r request) {
		assert.Empty(t, append(r.header("X-File"), r.header("X-Env")...))
		assert.Equal(t, n > 5, len(r.header("X-Own")) == 1)
	})
	out := u.run("poll", strings.Replace(url, "//", "//me:hush@", 1)+"?token=hush", "--interval=5ms", untilCompleted)
	for _, text := range []string{"unchanged ×3", `+ "completed"`, "(interval)", "5 polls · 4 wasted"} {
		assert.Contains(t, out, text)
	}
	assert.NotContains(t, out, "hush")
	u.run("poll", url, untilCompleted, "-H", "X-Own: a")
}

func TestPollRacesAPush(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	race := func(url string) []string {
		return []string{"poll", url, "--json", "--interval=50ms", untilCompleted, "--push=body.job:1"}
	}
	_, stderr, status := u.try(race(statusURL(t, 1, nil))...)
	assert.Equal(t, 2, status)
	assert.Contains(t, stderr, "nothing is listening")

	l := u.listen()
	send(t, l.url, post("/", `{"job":1}`))
	lines := parseLines[pollLine](t, u.run(race(statusURL(t, 2, func(n int64, _ http.ResponseWriter, _ request) {
		if n == 1 { // a duplicate, another job, and the push
			for _, body := range []string{`{"job":1}`, `{"job":2}`, `{"job":1,"n":2}`} {
				_, err := trySend(l.url, post("/", body))
				assert.NoError(t, err)
			}
		}
	}))...))
	require.Equal(t, 4, lines[2].PushID)
	assert.GreaterOrEqual(t, *lines[2].PushLeadMS, 49)

	var stdout, errorOutput output
	cmd := u.command(race(statusURL(t, 1, nil))...)
	cmd.Stdout, cmd.Stderr = &stdout, &errorOutput
	require.NoError(t, cmd.Start())
	errorOutput.await(t, "waiting up to 5s")
	send(t, l.url, post("/", `{"job":1,"n":3}`))
	require.NoError(t, cmd.Wait())
	late := parseLines[pollLine](t, stdout.String())[1]
	require.NotNil(t, late.PushLeadMS)
	assert.Negative(t, *late.PushLeadMS)
}

func TestPollScreenPrintsItsSummaryOnExit(t *testing.T) {
	t.Parallel()
	address := freeAddress(t)
	newHandlerAt(t, address, func(w http.ResponseWriter, _ request) {
		w.Header().Set("Retry-After", "90")
		_, _ = io.WriteString(w, `{"email":"zoe@example.com"}`)
	})
	term, cmd := newUser(t).onScreen(80, 24, "poll", address)
	term.See("next in", "(Retry-After)", "zoe@example.com", "1 poll")
	term.Type("*")
	term.Lose("zoe@example.com")
	quit(t, term, cmd)
	term.See("stopped after", "1 wasted")
}

func TestPollFromTheInspector(t *testing.T) {
	t.Parallel()
	term, cmd, hooks := newUser(t).listenOnScreen(80, 24)
	var done atomic.Bool
	address := freeAddress(t)
	newHandlerAt(t, address, func(w http.ResponseWriter, _ request) { _, _ = fmt.Fprintf(w, `{"done":%t}`, done.Load()) })
	term.Type("P", address, termtest.Enter, "body.done:true", termtest.Enter, "body.job:1", termtest.Enter)
	term.See("first response", "next in")
	term.Type(termtest.Esc)
	term.See("Waiting for the first webhook", "polling")
	send(t, hooks, post("/", `{"job":1}`))
	term.Type("P")
	term.See("arrived as event 1")
	done.Store(true)
	term.See("✓ done", "The push (event 1) came first")
	term.Type("P")
	term.See("poll › " + address)
	term.Type(termtest.Esc)
	quit(t, term, cmd)
}

package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// withDamagedEvents returns a user with five events in a paused queue for target. A bit is
// flipped in the summary of event 2, and in a header of event 4.
func withDamagedEvents(t *testing.T, target string) *user {
	u := newUser(t)
	u.run("queue", "pause")
	l := u.listen("-f", target)
	for i := 1; i <= 5; i++ {
		body := fmt.Sprintf(`{"id":"job_12345678","n":%d,"word":"needle"}`, i)
		require.Equal(t, 200, send(t, l.url, post(fmt.Sprint("/path-", i), body, "X-Mark", fmt.Sprint("header-", i))))
	}
	l.kill()
	file := []byte(u.read("events.db"))
	file = bytes.ReplaceAll(bytes.ReplaceAll(file, []byte("/path-2"), []byte("/p`th-2")), []byte("header-4"), []byte("hdader-4"))
	u.write("events.db", string(file))
	return u
}

func idsIn(t *testing.T, lines string) (ids []int) {
	for _, line := range parseLines[logLine](t, lines) {
		ids = append(ids, line.ID)
	}
	return ids
}

func TestCommandsSkipDamagedEventsNameThemAndExitWith1(t *testing.T) {
	t.Parallel()
	h := newHandler(t, nil)
	u := withDamagedEvents(t, h.URL)
	const one, both = "event 2 is damaged", "2 events are damaged and cannot be read: 2,4; 'hookloupe repair -o NEW'"
	check := func() {
		for args, want := range map[string]struct {
			ids  []int
			says string
		}{
			"list --json":                     {[]int{1, 3, 4, 5}, one},
			"list --json --filter needle":     {[]int{1, 3, 5}, both},
			"story job_12345678 --json":       {[]int{1, 3, 4, 5}, one},
			"export":                          {[]int{1, 3, 5}, both},
			"export 2 3":                      {[]int{3}, one},
			"verify --json":                   {[]int{1, 3, 5}, both},
			"wait --after 0 --count 3 --json": {[]int{1, 3, 5}, both},
		} {
			stdout, stderr, status := u.try(strings.Fields(args)...)
			assert.Equal(t, want.ids, idsIn(t, stdout), args)
			assert.Contains(t, stderr, want.says, args)
			assert.Equal(t, 1, status, args)
		}
		for _, args := range []string{"show 2", "show 2 --curl", "diff 1 2", "story 2", "note 2 hello"} {
			_, stderr, status := u.try(strings.Fields(args)...)
			assert.Equal(t, 1, strings.Count(stderr, one), "%s: %s", args, stderr)
			assert.Equal(t, 2, status, args)
		}
		u.run("export", "1", "3")
		_, stderr, _ := u.try("explain", "2", "--db", u.db())
		assert.Contains(t, stderr, "add --db "+u.db())
		assert.NotContains(t, stderr, "no such events")
	}
	check()
	u.listen("-f", h.URL)
	check()

	agent := u.agent()
	listed := agent.call("list_events", `{}`)
	assert.EqualValues(t, 3, listed.Get("events.#").Int())
	assert.Contains(t, listed.Get("damaged").String(), both)
	assert.Contains(t, agent.refused("get_event", `{"id":4}`), "event 4 is damaged")
	assert.False(t, agent.call("get_event", `{"id":3}`).Get("damaged").Exists())

	_, stderr, status := u.try("replay", "1..5", "-f", h.URL)
	assert.Contains(t, stderr, both)
	assert.Equal(t, 1, status)
	h.await(3)
}

func TestTheQueueAndCaptureGoOnPastDamagedEvents(t *testing.T) {
	t.Parallel()
	h := newHandler(t, nil)
	u := withDamagedEvents(t, h.URL)
	l := u.listen("-f", h.URL, "--metrics-addr", "127.0.0.1:0")
	require.Equal(t, 200, send(t, l.url, post("/path-6", `{"id":"evt_6"}`, "Webhook-Id", "msg_6")))
	u.run("queue", "resume")
	var paths []string
	for _, r := range h.await(4) {
		paths = append(paths, r.URL)
	}
	assert.Equal(t, []string{"/path-1", "/path-3", "/path-5", "/path-6"}, paths)
	u.awaitStatusText("2 events are damaged")
	require.Eventually(t, func() bool { return strings.Contains(l.stdout.String()+l.stderr.String(), "event 4 is damaged") }, waitTimeout, pollInterval)
	health, _ := get(t, strings.TrimSuffix(l.metricsURL, "/metrics")+"/healthz")
	assert.Equal(t, 200, health)

	_, stderr, status := u.try("prune", "--filter", "state:failed", "--yes")
	assert.Contains(t, stderr, "event 2 is damaged", "a filter deletes nothing that it cannot read")
	assert.Equal(t, 1, status)
	assert.Contains(t, u.run("prune", "2", "4", "--yes"), "deleted 2 events")
	u.await(4, "delivered")
	assert.Zero(t, u.status().Counts["queued"])
	assert.NotContains(t, u.run("status"), "damaged")
	assert.Equal(t, []int{1, 3, 5, 6}, idsIn(t, u.run("export")))
}

func TestTheScreenShowsTheEventsAroundDamagedOnes(t *testing.T) {
	t.Parallel()
	u := withDamagedEvents(t, freeAddress(t))
	term, cmd := u.onScreen(200, 40, "browse")
	term.See("/path-5")
	term.See("/path-1")
	term.See("event 2 is damaged")
	term.Type("k")
	term.See("event 4 is damaged")
	term.Type("q")
	require.Error(t, cmd.Wait())
	assert.Equal(t, 1, cmd.ProcessState.ExitCode())
}

func TestRepairRescuesAQueueFromAFileThatDoesNotOpen(t *testing.T) {
	t.Parallel()
	h := newHandler(t, nil)
	u := withDamagedEvents(t, h.URL)
	file := []byte(u.read("events.db"))
	clear(file[:16<<10])
	u.write("events.db", string(file))
	_, stderr, status := u.try("list")
	assert.Contains(t, stderr, "'hookloupe repair -o NEW'")
	assert.Equal(t, 2, status)

	stdout, _, status := u.try("repair", "-o", "new.db", "--json")
	assert.Equal(t, 1, status)
	report := parseLines[struct {
		Events, Queued int
		Lost, Partial  [][2]int
	}](t, stdout)[0]
	assert.Equal(t, [][2]int{{4, 4}}, report.Lost)
	assert.Equal(t, [][2]int{{2, 2}}, report.Partial)
	assert.Equal(t, []int{4, 3}, []int{report.Events, report.Queued})
	assert.Equal(t, string(file), u.read("events.db"))
	_, stderr, status = u.try("repair", "-o", "new.db")
	assert.Contains(t, stderr, "new.db exists already")
	assert.Equal(t, 2, status)

	require.NoError(t, os.Rename(filepath.Join(u.dir, "new.db"), u.db()))
	assert.Contains(t, u.run("show", "2", "--body"), `"n":2`)
	assert.Contains(t, u.run("repair", "-o", "again.db"), "nothing was lost")
	u.listen("-f", h.URL)
	u.run("queue", "resume")
	assert.Equal(t, "/path-5", h.await(3)[2].URL)
}

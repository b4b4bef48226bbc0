package poll

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/stretchr/testify/require"

	"hookloupe/capture/inspector"
	"hookloupe/replay/poll"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/internal/report"
	"hookloupe/ui/internal/screen/screentest"
	"hookloupe/ui/pretty"
)

func TestMain(m *testing.M) { screentest.Main(m) }

// pollSteps polls a real server until its job completes, and returns the steps.
func pollSteps(t *testing.T) []*poll.Step {
	progress := []int{10, 10, 10, 60, 100}
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"id":"job_1","progress":%d}`, progress[requests.Add(1)-1])
	}))
	defer server.Close()
	options := poll.Options{URL: server.URL, Until: "body.progress:100", Interval: time.Millisecond}
	job, err := ops.New(nil, nil, ops.Masked).PreparePoll(t.Context(), options, "")
	require.NoError(t, err)
	pane := Start(t.Context(), job)
	var steps []*poll.Step
	for u := range pane.updates {
		if u.Step != nil {
			steps = append(steps, new(*u.Step))
		}
	}
	<-pane.finished
	require.Equal(t, poll.Done, pane.outcome.Outcome)
	require.Len(t, steps, len(progress))
	return steps
}

func TestGoldenScreen(t *testing.T) {
	const interval = 10 * time.Second
	steps := pollSteps(t)[:4] // the poll is still running
	began := screentest.Now.Add(-33 * time.Second)
	for i, step := range steps {
		step.At = began.Add(time.Duration(i) * interval)
		step.Took = 12 * time.Millisecond
		step.Wait = interval
	}
	screentest.Golden(t, "running", func(_ *testing.T, size tea.WindowSizeMsg) tea.Model {
		terms := report.PollTerms(ops.PollJob{Options: poll.Options{Until: "body.progress:100", Interval: interval}})
		pane := &Pane{terms: terms, began: began, deadline: 5 * time.Minute, open: logText{url: "https://api.example.com/jobs/1"}}
		pane.Text.Lines = pane.lines
		m := &model{pane: pane, theme: pretty.Neutral, now: func() time.Time { return screentest.Now }}
		m.Update(size)
		log := report.PollLog{View: ops.Masked}
		for _, step := range steps {
			notice := inspector.RaceNotice{Step: step}
			m.Update(Update{RaceNotice: notice, open: log.Add(notice)})
		}
		return m
	})
}

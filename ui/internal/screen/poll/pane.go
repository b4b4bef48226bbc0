package poll

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"hookloupe/capture/inspector"
	"hookloupe/replay/poll"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/internal/report"
	"hookloupe/ui/internal/widget"
	"hookloupe/ui/pretty"
)

// maxLogRows bounds the log, so that a watch can run for days.
const maxLogRows = 2000

// Pane shows a poll as it runs, inside the events screen or on its own.
type Pane struct {
	// Text is the poll's log.
	Text widget.TextPager
	// Stop ends the poll.
	Stop context.CancelFunc
	// Result is nil while the poll runs.
	Result *inspector.RaceResult

	updates chan Update
	// finished is closed once outcome is written, even if no update is read any more.
	finished chan struct{}
	outcome  inspector.RaceResult

	// The log is kept in the job's view and in the private one, for the * key.
	open, masked logText
	view         ops.View
	private      bool

	terms      pretty.Line
	began, due time.Time
	deadline   time.Duration
	why        string
	tally      poll.Tally
}

type logText struct {
	url     string
	lines   []pretty.Line
	dropped bool
}

// Update is a notice with its text. The last Update holds the result instead.
type Update struct {
	inspector.RaceNotice
	open, masked report.PollEntry
	result       *inspector.RaceResult
}

// Start runs job until it is stopped. Once ctx ends, its updates no longer have to be read.
func Start(ctx context.Context, job ops.PollJob) *Pane {
	running, stop := context.WithCancel(ctx)
	p := &Pane{
		Stop: stop, updates: make(chan Update, 16), finished: make(chan struct{}), terms: report.PollTerms(job),
		began: time.Now(), deadline: job.Options.Timeout, view: job.View,
	}
	open := report.PollLog{View: job.View}
	masked := report.PollLog{View: ops.Private}
	p.open.url = open.View.PollURL(job.Race.Poller.URL())
	p.masked.url = masked.View.PollURL(job.Race.Poller.URL())
	p.Text.Lines = p.lines
	send := func(u Update) {
		select {
		case p.updates <- u:
		case <-ctx.Done():
		}
	}
	go func() {
		defer close(p.finished)
		defer stop()
		p.outcome = job.Race.Run(running, func(n inspector.RaceNotice) {
			send(Update{RaceNotice: n, open: open.Add(n), masked: masked.Add(n)})
		})
		end := report.PollEntry{Lines: append([]pretty.Line{nil}, report.PollSummary(&p.outcome)...)}
		if p.outcome.Err != nil {
			end.Lines = append(end.Lines, pretty.Text(pretty.Bad, p.outcome.Err.Error()))
		}
		send(Update{open: end, masked: end, result: &p.outcome})
		close(p.updates)
	}()
	return p
}

// Next waits for an update, and hands it to wrap.
func (p *Pane) Next(wrap func(Update) tea.Msg) tea.Cmd {
	return func() tea.Msg {
		if u, ok := <-p.updates; ok {
			return wrap(u)
		}
		return nil
	}
}

// Apply shows an update. Call it from the model's own Update.
func (p *Pane) Apply(u Update) {
	p.open.add(u.open)
	p.masked.add(u.masked)
	p.Result = u.result
	switch {
	case u.Step != nil:
		p.tally = u.Step.Tally
		p.due = u.Step.At.Add(u.Step.Took + u.Step.Wait)
		p.why = string(u.Step.Why)
		if u.Step.Follows != "" {
			p.open.url = p.view.PollURL(u.Step.Follows)
			p.masked.url = ops.Private.PollURL(u.Step.Follows)
		}
	case u.Grace > 0:
		p.due = time.Now().Add(u.Grace)
		p.why = ""
	}
	p.refresh()
}

func (t *logText) add(entry report.PollEntry) {
	if entry.Folded > 1 {
		t.lines = t.lines[:len(t.lines)-1]
	}
	t.lines = append(t.lines, entry.Lines...)
	if len(t.lines) > maxLogRows {
		t.lines = slices.Delete(t.lines, 0, len(t.lines)-maxLogRows*3/4)
		t.dropped = true
	}
}

// refresh follows the end of the log, unless the user has scrolled away from it.
func (p *Pane) refresh() {
	if p.Text.Width == 0 {
		return // not laid out yet
	}
	following := p.Text.AtEnd()
	p.Text.Refresh()
	if following {
		p.Text.End()
	}
}

// SetPrivate masks personal data, or shows it again.
func (p *Pane) SetPrivate(private bool) {
	p.private = private
	p.refresh()
}

func (p *Pane) text() *logText {
	if p.private {
		return &p.masked
	}
	return &p.open
}

func (p *Pane) lines(int) []pretty.Line {
	lines := []pretty.Line{p.terms, nil}
	if p.text().dropped {
		lines[1] = pretty.Text(pretty.Dim, "… older lines were dropped")
	}
	return append(lines, p.text().lines...)
}

func (p *Pane) state(now time.Time) pretty.Line {
	switch left := p.due.Sub(now); {
	case p.Result != nil:
		return report.PollOutcome(p.Result.Outcome)
	case left <= 0:
		return pretty.Text(pretty.Accent, "● asking")
	case p.why == "":
		return pretty.Text(pretty.Warn, "waiting "+pretty.Countdown(left)+" for the push")
	default:
		return pretty.Text(pretty.Bold, "next in "+pretty.Countdown(left)).Add(pretty.Dim, " ("+p.why+")")
	}
}

// Frame is the log, with the address, the countdown and the counters in its border.
func (p *Pane) Frame(now time.Time) widget.Frame {
	f := p.Text.Frame()
	f.Title = pretty.Text(pretty.Title, "Poll ").Add(pretty.Plain, p.text().url)
	f.Corner = p.state(now)
	f.Footnote = report.PollTally(p.tally)
	if p.Result != nil {
		return f
	}
	f.Footnote = f.Footnote.Add(pretty.Dim, " · "+now.Sub(p.began).Truncate(time.Second).String())
	if p.deadline > 0 {
		f.Footnote = f.Footnote.Add(pretty.Dim, " of "+p.deadline.String())
	}
	return f
}

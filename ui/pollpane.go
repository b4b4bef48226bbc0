package ui

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"hookloupe/capture/inspector"
	"hookloupe/replay/poll"
	"hookloupe/ui/pretty"
)

// pollRows bounds the log, so that a watch can run for days.
const pollRows = 2000

// pollPane shows a poll as it runs, in the inspector or on its own.
type pollPane struct {
	viewer  viewer
	stop    context.CancelFunc
	updates chan pollUpdate
	// finished is closed once outcome is written. The screen reads result.
	finished chan struct{}
	outcome  inspector.RaceResult

	// Each is kept as it is and masked, for the * key.
	open, masked pollText
	private      bool
	terms        pretty.Line

	began, due time.Time
	deadline   time.Duration
	why        string
	tally      poll.Tally
	result     *inspector.RaceResult
}

type pollText struct {
	url     string
	lines   []pretty.Line
	dropped bool
}

// pollUpdate is a notice in words or, last of all, the result.
type pollUpdate struct {
	inspector.RaceNotice
	open, masked PollEntry
	result       *inspector.RaceResult
}

// PollJob is a poll that is ready to run.
type PollJob struct {
	Race *inspector.Race
	// Options and Push are what Race was made from.
	Options poll.Options
	Push    string
	Reveal  bool
}

// Terms says what the poll asks for, and how often.
func (j *PollJob) Terms() pretty.Line {
	pace := "every "
	if j.Options.Backoff {
		pace = "backing off from "
	}
	line := pretty.Text(pretty.Dim, pace+pretty.Took(cmp.Or(j.Options.Interval, poll.DefaultInterval)))
	for _, term := range [][2]string{{"until", j.Options.Until}, {"fails on", j.Options.Fail}, {"races", j.Push}} {
		if strings.TrimSpace(term[1]) != "" {
			line = line.Add(pretty.Dim, " · "+term[0]+" ").Add(pretty.Accent, term[1])
		}
	}
	if j.Options.Until+j.Options.Fail == "" {
		line = line.Add(pretty.Dim, " · until stopped")
	}
	return line
}

// startPoll runs job until it is stopped. Once ctx ends, nobody need read its updates.
func startPoll(ctx context.Context, job PollJob) *pollPane {
	running, stop := context.WithCancel(ctx)
	p := &pollPane{stop: stop, updates: make(chan pollUpdate, 16), finished: make(chan struct{}), terms: job.Terms(), began: time.Now(), deadline: job.Options.Timeout}
	open, masked := PollLog{Reveal: job.Reveal}, PollLog{private: true}
	p.open.url, p.masked.url = open.URL(job.Race.Poller.URL()), masked.URL(job.Race.Poller.URL())
	p.viewer = viewer{poll: p, lines: p.lines, pager: pager{plain: true}}
	send := func(u pollUpdate) {
		select {
		case p.updates <- u:
		case <-ctx.Done():
		}
	}
	go func() {
		defer close(p.finished)
		defer stop()
		p.outcome = job.Race.Run(running, func(n inspector.RaceNotice) {
			send(pollUpdate{RaceNotice: n, open: open.Add(n), masked: masked.Add(n)})
		})
		end := PollEntry{Lines: append([]pretty.Line{nil}, PollSummary(&p.outcome)...)}
		if p.outcome.Err != nil {
			end.Lines = append(end.Lines, pretty.Text(pretty.Bad, p.outcome.Err.Error()))
		}
		send(pollUpdate{open: end, masked: end, result: &p.outcome})
		close(p.updates)
	}()
	return p
}

// next waits for an update, and hands it to wrap.
func (p *pollPane) next(wrap func(pollUpdate) tea.Msg) tea.Cmd {
	return func() tea.Msg {
		if u, ok := <-p.updates; ok {
			return wrap(u)
		}
		return nil
	}
}

func (p *pollPane) apply(u pollUpdate) {
	p.open.add(u.open)
	p.masked.add(u.masked)
	switch p.result = u.result; {
	case u.Step != nil:
		p.tally, p.due, p.why = u.Step.Tally, u.Step.At.Add(u.Step.Took+u.Step.Wait), string(u.Step.Why)
	case u.Grace > 0:
		p.due, p.why = time.Now().Add(u.Grace), ""
	}
	p.refresh()
}

func (t *pollText) add(entry PollEntry) {
	if entry.Folded > 1 {
		t.lines = t.lines[:len(t.lines)-1]
	}
	if t.lines = append(t.lines, entry.Lines...); len(t.lines) > pollRows {
		t.lines, t.dropped = slices.Delete(t.lines, 0, len(t.lines)-pollRows*3/4), true
	}
}

// refresh follows the end of the log, unless the user has scrolled away from it.
func (p *pollPane) refresh() {
	pager := &p.viewer.pager
	if pager.width == 0 {
		return // not laid out yet
	}
	following := pager.doc == nil || len(pager.doc.Rows(pager.top+pager.height, 1)) == 0
	if p.viewer.refresh(); following {
		pager.end()
	}
}

func (p *pollPane) setPrivate(private bool) {
	p.private = private
	p.refresh()
}

func (p *pollPane) text() *pollText {
	if p.private {
		return &p.masked
	}
	return &p.open
}

func (p *pollPane) lines(int) []pretty.Line {
	lines := []pretty.Line{p.terms, nil}
	if p.text().dropped {
		lines[1] = pretty.Text(pretty.Dim, "… older lines were dropped")
	}
	return append(lines, p.text().lines...)
}

func (p *pollPane) state(now time.Time) pretty.Line {
	switch left := p.due.Sub(now); {
	case p.result != nil:
		return outcomeWord(p.result.Outcome)
	case left <= 0:
		return pretty.Text(pretty.Accent, "● asking")
	case p.why == "":
		return pretty.Text(pretty.Warn, "waiting "+pretty.Countdown(left)+" for the push")
	default:
		return pretty.Text(pretty.Bold, "next in "+pretty.Countdown(left)).Add(pretty.Dim, " ("+p.why+")")
	}
}

// label writes the address, the countdown and the counters into the border.
func (p *pollPane) label(f *frame, now time.Time) {
	f.title, f.corner = pretty.Text(pretty.Title, "Poll ").Add(pretty.Plain, p.text().url), p.state(now)
	if f.footnote = tallyLine(p.tally); p.result != nil {
		return
	}
	f.footnote = f.footnote.Add(pretty.Dim, " · "+now.Sub(p.began).Truncate(time.Second).String())
	if p.deadline > 0 {
		f.footnote = f.footnote.Add(pretty.Dim, " of "+p.deadline.String())
	}
}

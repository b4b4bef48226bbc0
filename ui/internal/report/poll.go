package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"hookloupe/capture/inspector"
	"hookloupe/replay/poll"
	"hookloupe/storage/event"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/pretty"
)

const (
	// A log shows at most this many rows and columns of one response or diff.
	responseRows, changeRows = 20, 100
	responseColumns          = 1200
)

// PollLog turns a poll's notices into text, for the screen and for log lines.
type PollLog struct {
	View ops.View

	previous string // the last step's wait reason, error and redirects
	// folded and notModified count the consecutive steps that changed nothing.
	folded, notModified int
}

// PollEntry is the text for one notice.
type PollEntry struct {
	Lines []pretty.Line
	// Folded is how many polls the one line counts. From 2 on, it takes the
	// place of the entry before it.
	Folded int
}

// Add returns the text for the next notice.
func (l *PollLog) Add(n inspector.RaceNotice) PollEntry {
	if n.Step == nil {
		l.folded = 0
		l.notModified = 0
		return PollEntry{Lines: []pretty.Line{describePush(l.View.RaceNotice(n))}}
	}
	step := n.Step
	summary := string(step.Why)
	if step.Trouble {
		summary += fmt.Sprint(step.Status, step.Error)
	}
	for _, r := range redirects(step) {
		address, _, _ := strings.Cut(r.To, "?") // a signed URL has a new query every time
		summary += fmt.Sprint(r.Status, address)
	}
	unchanged := !step.Start && step.After == nil && summary == l.previous
	l.previous = summary
	if unchanged {
		return l.fold(step)
	}
	l.folded = 0
	l.notModified = 0
	return PollEntry{Lines: l.describeStep(step)}
}

func redirects(step *poll.Step) []poll.Redirect {
	if step.Redirects == nil {
		return nil
	}
	return *step.Redirects
}

func linePrefix(at time.Time, label string) pretty.Line {
	return pretty.Text(pretty.Dim, at.Local().Format(time.TimeOnly)+" ").Add(pretty.Bold, label).Pad(13).Add(pretty.Plain, " ")
}

func describePush(n inspector.RaceNotice) pretty.Line {
	if n.Push == nil {
		return linePrefix(time.Now(), "push").Addf(pretty.Dim, "not here yet; waiting up to %s for it", pretty.Countdown(n.Grace))
	}
	return linePrefix(n.Push.ReceivedAt, "push").Addf(pretty.Good, "▼ arrived as event %d  ", n.Push.ID).Join(pretty.What(n.Push))
}

func (l *PollLog) fold(step *poll.Step) PollEntry {
	l.folded++
	if step.Status == 304 {
		l.notModified++
	}
	label := fmt.Sprintf("#%d", step.Polls)
	if l.folded > 1 {
		label = fmt.Sprintf("#%d–%d", step.Polls-l.folded+1, step.Polls)
	}
	line := linePrefix(step.At, label)
	if step.Trouble {
		line = line.Join(describeResponse(step)).Addf(pretty.Dim, " again ×%d", l.folded)
	} else {
		line = line.Addf(pretty.Dim, "unchanged ×%d", l.folded)
	}
	if l.notModified > 0 {
		line = line.Addf(pretty.Dim, " (%d as 304)", l.notModified)
	}
	return PollEntry{Lines: []pretty.Line{line.Join(describeWait(step))}, Folded: l.folded}
}

func describeResponse(step *poll.Step) pretty.Line {
	if step.Error != "" {
		return pretty.Text(pretty.Bad, "✗ "+step.Error)
	}
	return pretty.Status(step.Status)
}

func describeWait(step *poll.Step) pretty.Line {
	if step.Why == "" {
		return nil
	}
	role := pretty.Dim
	if step.Why != poll.ByInterval && step.Why != poll.ByBackoff {
		role = pretty.Warn
	}
	return pretty.Text(pretty.Dim, " · ").Addf(role, "waits %s (%s)", pretty.Took(step.Wait), step.Why)
}

func (l *PollLog) describeStep(step *poll.Step) []pretty.Line {
	label := fmt.Sprintf("#%d", step.Polls)
	if step.Start {
		label = "POST"
	}
	head := linePrefix(step.At, label).Join(describeResponse(step))
	var details []pretty.Line
	switch {
	case step.Error != "":
	case step.Trouble && step.RateLimited:
		head = head.Add(pretty.Warn, " rate limit; will retry")
	case step.Trouble:
		head = head.Add(pretty.Warn, " will retry")
	case step.Start:
		if step.Follows != "" {
			head = head.Add(pretty.Plain, " job started")
		}
		details = l.body(step.After)
		if location := l.View.Response(step.After).Headers.Get("Location"); location != "" && step.Follows == "" {
			details = append(details, pretty.Text(pretty.Plain, "Location: "+l.View.PollURL(location)))
		}
	case step.After == nil:
		head = head.Add(pretty.Dim, " unchanged")
	case step.Before == nil:
		head = head.Add(pretty.Plain, " first response")
		details = l.body(step.After)
	default:
		result := l.View.CompareResponses(step.Before, step.After)
		head = head.Add(pretty.Accent, " "+result.Summary())
		details = clip(result.Lines(0), changeRows)
	}
	if step.Error == "" {
		head = head.Addf(pretty.Dim, " · %s in %s", pretty.Size(step.Size), pretty.Took(step.Took))
	}
	if step.Truncated {
		details = append(details, pretty.Text(pretty.Warn, "! only the first "+pretty.Size(poll.MaxAnswer)+" was read"))
	}
	if step.Follows != "" {
		details = append(details, l.describeAddress("follows", step.Follows, step.Withheld))
	}
	for i, r := range redirects(step) {
		details = slices.Insert(details, i, l.describeAddress(fmt.Sprint(r.Status, " redirect to"), r.To, r.Withheld))
	}
	lines := []pretty.Line{head.Join(describeWait(step))}
	for _, line := range details {
		lines = append(lines, pretty.Space(14).Join(line.Cut(responseColumns)))
	}
	return lines
}

func (l *PollLog) describeAddress(verb, address string, withheld bool) pretty.Line {
	line := pretty.Text(pretty.Accent, "→ "+verb+" "+l.View.PollURL(address))
	if withheld {
		line = line.Add(pretty.Warn, " (without your credentials)")
	}
	return line
}

func (l *PollLog) body(response *event.Delivery) (lines []pretty.Line) {
	response = l.View.Response(response)
	if len(response.Body) == 0 {
		return nil
	}
	for line := range pretty.Body(response.Headers, response.Body) {
		lines = append(lines, line)
		if len(lines) > responseRows {
			break
		}
	}
	return clip(lines, responseRows)
}

func clip(lines []pretty.Line, most int) []pretty.Line {
	if len(lines) <= most {
		return lines
	}
	return append(lines[:most], pretty.Text(pretty.Dim, "… and more"))
}

// PollTally is what a poll has cost so far.
func PollTally(t poll.Tally) pretty.Line {
	line := pretty.Text(pretty.Bold, pretty.Count(t.Polls, "poll")).Addf(pretty.Plain, " · %s wasted", humanize.Comma(int64(t.Wasted)))
	if t.NotModified > 0 {
		line = line.Addf(pretty.Plain, " · %s not modified", humanize.Comma(int64(t.NotModified)))
	}
	return line.Add(pretty.Plain, " · "+pretty.Size(t.Bytes))
}

// PollOutcome is how a poll ended, in a word or two.
func PollOutcome(outcome poll.Outcome) pretty.Line {
	switch outcome {
	case poll.Done:
		return pretty.Text(pretty.Good, "✓ done")
	case poll.Stopped:
		return pretty.Text(pretty.Warn, "■ stopped")
	case poll.TimedOut:
		return pretty.Text(pretty.Bad, "✗ timed out")
	default:
		return pretty.Text(pretty.Bad, "✗ "+string(outcome))
	}
}

// PollSummary is how a poll ended, what it cost, and who won its race.
func PollSummary(r *inspector.RaceResult) []pretty.Line {
	lines := []pretty.Line{
		PollOutcome(r.Outcome).Add(pretty.Plain, " after "+pretty.Took(r.Ended.Sub(r.Began))+": ").Join(PollTally(r.Tally)),
	}
	switch {
	case !r.Raced:
		return lines
	case r.PushErr != nil:
		return append(lines, pretty.Text(pretty.Warn, "No push was seen, but one may have been missed: "+r.PushErr.Error()+"."))
	case r.Push == nil && r.Outcome.Decided():
		return append(lines, pretty.Text(pretty.Warn, "The poll came first: no matching push arrived while it waited."))
	case r.Push == nil:
		return append(lines, pretty.Text(pretty.Warn, "No matching push arrived."))
	case !r.Outcome.Decided():
		return append(
			lines,
			pretty.Textf(
				pretty.Bold, "The push (event %d) came %s in; the poll never matched --until or --fail.",
				r.Push.ID, pretty.Took(max(r.Push.ReceivedAt.Sub(r.Began), 0)),
			),
		)
	case r.Lead() < 0:
		return append(
			lines,
			pretty.Textf(pretty.Bold, "The poll came first, %s before the push (event %d).", pretty.Took(-r.Lead()), r.Push.ID),
		)
	default:
		return append(
			lines,
			pretty.Textf(
				pretty.Bold, "The push (event %d) came first, %s before the poll's response.", r.Push.ID,
				pretty.Took(r.Lead()),
			),
		)
	}
}

// PollTerms says what a poll asks for, and how often.
func PollTerms(j ops.PollJob) pretty.Line {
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

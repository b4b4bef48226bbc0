package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"hookloupe/capture/inspector"
	"hookloupe/replay/poll"
	"hookloupe/storage/event"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/pretty"
)

const (
	// The most of one answer or diff that a log shows.
	answerRows, changeRows = 20, 100
	answerColumns          = 1200
)

// PollLog puts a poll into words, for the screen and for log lines.
type PollLog struct {
	View ops.View

	previous string // what the last step had to say, short of its answer
	// folded and notModified count the run of steps that said the same.
	folded, notModified int
}

// PollEntry is a notice in words.
type PollEntry struct {
	Lines []pretty.Line
	// Folded is how many polls the one line counts. From 2 on, it takes the
	// place of the entry before it.
	Folded int
}

// Add words the next notice.
func (l *PollLog) Add(n inspector.RaceNotice) PollEntry {
	if n.Step == nil {
		l.folded, l.notModified = 0, 0
		return PollEntry{Lines: []pretty.Line{raceNews(l.View.RaceNotice(n))}}
	}
	step := n.Step
	says := string(step.Why)
	if step.Trouble {
		says += fmt.Sprint(step.Status, step.Error)
	}
	repeats := step.After == nil && says == l.previous
	if l.previous = says; repeats {
		return l.fold(step)
	}
	l.folded, l.notModified = 0, 0
	return PollEntry{Lines: l.news(step)}
}

func stamp(at time.Time, label string) pretty.Line {
	return pretty.Text(pretty.Dim, at.Local().Format(time.TimeOnly)+" ").Add(pretty.Bold, label).Pad(13).Add(pretty.Plain, " ")
}

func raceNews(n inspector.RaceNotice) pretty.Line {
	if n.Push == nil {
		return stamp(time.Now(), "push").Addf(pretty.Dim, "not here yet; waiting up to %s for it", pretty.Countdown(n.Grace))
	}
	return stamp(n.Push.ReceivedAt, "push").Addf(pretty.Good, "▼ arrived as event %d  ", n.Push.ID).Join(pretty.What(n.Push))
}

func (l *PollLog) fold(step *poll.Step) PollEntry {
	if l.folded++; step.Status == 304 {
		l.notModified++
	}
	label := fmt.Sprintf("#%d", step.Polls)
	if l.folded > 1 {
		label = fmt.Sprintf("#%d–%d", step.Polls-l.folded+1, step.Polls)
	}
	line := stamp(step.At, label)
	if step.Trouble {
		line = line.Join(answered(step)).Addf(pretty.Dim, " again ×%d", l.folded)
	} else {
		line = line.Addf(pretty.Dim, "unchanged ×%d", l.folded)
	}
	if l.notModified > 0 {
		line = line.Addf(pretty.Dim, " (%d as 304)", l.notModified)
	}
	return PollEntry{Lines: []pretty.Line{line.Join(waits(step))}, Folded: l.folded}
}

func answered(step *poll.Step) pretty.Line {
	if step.Error != "" {
		return pretty.Text(pretty.Bad, "✗ "+step.Error)
	}
	return pretty.Status(step.Status)
}

func waits(step *poll.Step) pretty.Line {
	if step.Why == "" {
		return nil
	}
	role := pretty.Dim
	if step.Why == poll.ByRetryAfter || step.Why == poll.ByPollInterval {
		role = pretty.Warn
	}
	return pretty.Text(pretty.Dim, " · ").Addf(role, "waits %s (%s)", pretty.Took(step.Wait), step.Why)
}

func (l *PollLog) news(step *poll.Step) []pretty.Line {
	head := stamp(step.At, fmt.Sprintf("#%d", step.Polls)).Join(answered(step))
	var details []pretty.Line
	switch {
	case step.Error != "":
	case step.Trouble:
		head = head.Add(pretty.Warn, " will ask again")
	case step.After == nil:
		head = head.Add(pretty.Dim, " unchanged")
	case step.Before == nil:
		head, details = head.Add(pretty.Plain, " first answer"), l.body(step.After)
	default:
		result := l.View.CompareResponses(step.Before, step.After)
		head, details = head.Add(pretty.Accent, " "+result.Summary()), clip(result.Lines(0), changeRows)
	}
	if step.Error == "" {
		head = head.Addf(pretty.Dim, " · %s in %s", pretty.Size(step.Size), pretty.Took(step.Took))
	}
	if step.Truncated {
		details = append(details, pretty.Text(pretty.Warn, "! only the first "+pretty.Size(poll.MaxAnswer)+" was read"))
	}
	if step.Follows != "" {
		details = append(details, pretty.Text(pretty.Accent, "→ follows "+l.View.PollURL(step.Follows)))
	}
	lines := []pretty.Line{head.Join(waits(step))}
	for _, line := range details {
		lines = append(lines, pretty.Space(14).Join(line.Cut(answerColumns)))
	}
	return lines
}

func (l *PollLog) body(answer *event.Delivery) (lines []pretty.Line) {
	if answer = l.View.Response(answer); len(answer.Body) == 0 {
		return nil
	}
	for line := range pretty.Body(answer.Headers, answer.Body) {
		if lines = append(lines, line); len(lines) > answerRows {
			break
		}
	}
	return clip(lines, answerRows)
}

func clip(lines []pretty.Line, most int) []pretty.Line {
	if len(lines) <= most {
		return lines
	}
	return append(lines[:most], pretty.Text(pretty.Dim, "… and more"))
}

// PollTally is what a poll has cost so far.
func PollTally(t poll.Tally) pretty.Line {
	line := pretty.Text(pretty.Bold, pretty.Count(t.Polls, "poll")).Addf(pretty.Plain, " · %d wasted", t.Wasted)
	if t.NotModified > 0 {
		line = line.Addf(pretty.Plain, " · %d not modified", t.NotModified)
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
	lines := []pretty.Line{PollOutcome(r.Outcome).Add(pretty.Plain, " after "+pretty.Took(r.Ended.Sub(r.Began))+": ").Join(PollTally(r.Tally))}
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
		return append(lines, pretty.Textf(pretty.Bold, "The push (event %d) came %s in; the poll never saw an end.", r.Push.ID, pretty.Took(max(r.Push.ReceivedAt.Sub(r.Began), 0))))
	case r.Lead() < 0:
		return append(lines, pretty.Textf(pretty.Bold, "The poll came first, %s before the push (event %d).", pretty.Took(-r.Lead()), r.Push.ID))
	default:
		return append(lines, pretty.Textf(pretty.Bold, "The push (event %d) came first, %s before the poll's answer.", r.Push.ID, pretty.Took(r.Lead())))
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

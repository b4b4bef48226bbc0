package pretty

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"hookloupe/replay/diagnose"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// Deliveries shows each attempt, oldest first: its cause, its whole response and its request.
// A probe takes one line.
func Deliveries(e *event.Event) []Line {
	return deliveries(e, runs(e.Deliveries), fmt.Sprintf("'hookloupe diff %d --sent'", e.ID), -1)
}

// LatestDeliveries is Deliveries with the newest first, to follow the event's cause. The attempt
// that decided the outcome leads. diffKey is the key that compares the last request with the original.
func LatestDeliveries(e *event.Event, diffKey string) []Line {
	order, decisive := runs(e.Deliveries), diagnose.Decisive(e)
	slices.Reverse(order)
	if at := slices.IndexFunc(order, func(r run) bool { return r.from == decisive }); at > 0 {
		leading := order[at]
		order = slices.Insert(slices.Delete(order, at, at+1), 0, leading)
	}
	return deliveries(e, order, diffKey, decisive)
}

// run is one attempt, or probes that follow each other, as positions among an event's deliveries.
type run struct{ from, to int }

func runs(deliveries []event.Delivery) (all []run) {
	for i := range deliveries {
		if i > 0 && deliveries[i].Trigger == event.ByProbe && deliveries[i-1].Trigger == event.ByProbe {
			all[len(all)-1].to++
		} else {
			all = append(all, run{i, i + 1})
		}
	}
	return all
}

// deliveries leaves out the cause of the attempt at the position explained, and
// whatever an attempt has in common with the one that is shown before it.
func deliveries(e *event.Event, order []run, diffHint string, explained int) (lines []Line) {
	lastSent := -1
	for i := range e.Deliveries {
		if d := &e.Deliveries[i]; d.Sent != nil && d.Trigger != event.ByProbe {
			lastSent = i
		}
	}
	shown := -1 // the last attempt whose response is shown
	for _, r := range order {
		i, d := r.from, &e.Deliveries[r.from]
		lines = append(lines, nil)
		if d.Trigger == event.ByProbe {
			lines = append(lines, probes(e.Deliveries[r.from:r.to])...)
			continue
		}
		lines = append(lines, Attempt(i+1, d)...)
		lines = append(lines, Advice(&e.Summary, d, verify.Builtin(e.Provider))...)
		if shown >= 0 && sameResponse(d, &e.Deliveries[shown]) {
			lines = append(lines, Textf(Dim, "The same response as to attempt %d.", shown+1))
		} else {
			shown = i
			if i != explained {
				lines = append(lines, attemptCause(e, d)...)
			}
			lines = append(lines, response(d)...)
		}
		if d.Sent != nil {
			hint := ""
			if i == lastSent {
				hint = "; " + diffHint + " shows the change"
			}
			lines = append(lines, sent(e, d.Sent, hint)...)
		}
	}
	return lines
}

// sameResponse reports whether two attempts got one response with a body, apart from its date.
func sameResponse(a, b *event.Delivery) bool {
	return len(a.Body) > 0 && a.Target == b.Target && a.Status == b.Status && a.Error == b.Error && bytes.Equal(a.Body, b.Body) &&
		slices.EqualFunc(a.Headers, b.Headers, func(x, y verify.Header) bool { return x == y || x.Name == "Date" && y.Name == "Date" })
}

func attemptCause(e *event.Event, d *event.Delivery) []Line {
	switch f := diagnose.Delivery(e, d); {
	case f.Cause == diagnose.None:
		return nil
	case d.OK():
		return []Line{Text(Warn, "! "+f.Summary)}
	default:
		return []Line{Text(Bad, "✗ "+f.Summary)}
	}
}

// response has the body before the headers, since that is where a handler says what went wrong.
func response(d *event.Delivery) (lines []Line) {
	for _, part := range [][]Line{ResponseBody(d), Headers(d.Headers)} {
		if len(part) > 0 {
			lines = append(append(lines, nil), part...)
		}
	}
	if d.Sent != nil && len(lines) > 0 {
		lines = append(lines, nil)
	}
	return lines
}

func probes(deliveries []event.Delivery) []Line {
	lines := []Line{Text(Bold, Count(len(deliveries), "probe")).Add(Dim, "  "+Moment(deliveries[0].At))}
	for len(deliveries) > 0 {
		d, times := &deliveries[0], 1
		for times < len(deliveries) && sameProbe(d, &deliveries[times]) {
			times++
		}
		deliveries = deliveries[times:]
		answer := Text(Good, "ok")
		if d.Error != "" {
			answer = Text(Bad, "err")
		} else if d.Status != 0 {
			answer = Status(d.Status)
		}
		line := Space(2).Join(answer.Pad(5)).Add(Plain, d.Probe)
		if d.Error != "" {
			line = line.Add(Dim, ": "+d.Error)
		}
		if times > 1 {
			line = line.Addf(Dim, "  ×%d", times)
		}
		lines = append(lines, line)
	}
	return lines
}

func sameProbe(a, b *event.Delivery) bool {
	return a.Probe == b.Probe && a.Status == b.Status && a.Error == b.Error
}

// sent renders a delivery's request, as far as it differs from the event's own.
func sent(e *event.Event, s *event.Sent, hint string) []Line {
	lines := []Line{Text(Bold, "Sent as  ").Add(Plain, s.Method+" "+s.URL)}
	var dropped []string
	for _, i := range s.Dropped {
		// The length is sent all the same: the transport writes it.
		if i < len(e.Headers) && s.Added.Get(e.Headers[i].Name) == "" && !strings.EqualFold(e.Headers[i].Name, "Content-Length") {
			dropped = append(dropped, e.Headers[i].Name)
		}
	}
	for i, line := range Headers(s.Added) {
		if slices.Contains(e.Headers, s.Added[i]) { // it has only moved
			continue
		}
		sign := Text(Good, "+ ")
		if e.Headers.Get(s.Added[i].Name) != "" {
			sign = Text(Warn, "~ ")
		}
		lines = append(lines, sign.Join(line))
	}
	if len(dropped) > 0 {
		lines = append(lines, Text(Bad, "- ").Add(Dim, strings.Join(dropped, ", ")))
	}
	if !s.SameBody(e.Body) {
		lines = append(lines, Text(Warn, "~ ").Addf(Plain, "another body, of %s", Size(s.Head+len(s.Middle)+s.Tail)).Add(Dim, hint))
	}
	return lines
}

package pretty

import (
	"slices"
	"strings"

	"hookloupe/replay/diagnose"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// Finding renders a cause with its candidates and its fix, as labelled lines.
func Finding(f *diagnose.Finding) []Line {
	role := Bad
	if f.Cause == diagnose.NotSent || f.Cause == diagnose.None {
		role = Warn
	}
	cause := Text(role, string(f.Cause))
	if f.Proven {
		cause = cause.Add(Good, ", proven")
	}
	lines := []Line{Fact("Cause", cause.Add(Plain, ": ").Add(Bold, f.Summary))}
	label := "Possibly"
	for _, candidate := range f.Candidates {
		lines = append(lines, Fact(label, Text(Dim, "• ").Add(Plain, candidate)))
		label = ""
	}
	if f.Fix != "" {
		lines = append(lines, Fact("Fix", Text(Plain, f.Fix)))
	}
	return lines
}

// Reply renders what the sender got.
func Reply(reply *verify.Reply) []Line {
	lines := slices.Concat([]Line{Text(Bold, "Reply to the sender  ").Join(Status(reply.Status))}, Headers(reply.Headers))
	if len(reply.Body) > 0 {
		lines = appendResponse(append(lines, nil), &event.Delivery{Headers: reply.Headers, Body: reply.Body})
	}
	return lines
}

// sent renders a delivery's request, as far as it differs from the event's own.
func sent(e *event.Event, s *event.Sent) []Line {
	lines := []Line{Text(Dim, "Sent as ").Add(Plain, s.Method+" "+s.URL)}
	var dropped []string
	for _, i := range s.Dropped {
		if i < len(e.Headers) && s.Added.Get(e.Headers[i].Name) == "" {
			dropped = append(dropped, e.Headers[i].Name)
		}
	}
	for _, line := range Headers(s.Added) {
		lines = append(lines, Text(Good, "+ ").Join(line))
	}
	if len(dropped) > 0 {
		lines = append(lines, Text(Bad, "- ").Add(Dim, strings.Join(dropped, ", ")))
	}
	if !s.SameBody(e.Body) {
		lines = append(lines, Text(Warn, "~ ").Addf(Plain, "another body, of %s", Size(s.Head+len(s.Middle)+s.Tail)).
			Addf(Dim, "; 'hookloupe diff %d --sent' shows the change", e.ID))
	}
	return lines
}

package pretty

import (
	"slices"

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

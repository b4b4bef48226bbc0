package report

import (
	"fmt"
	"strings"

	"hookloupe/ui/internal/ops"
	"hookloupe/ui/pretty"
)

// Retried says what a retry did.
func Retried(r ops.Retried) string {
	var parts []string
	if r.Requeued > 0 || r.Refused+r.Hastened == 0 {
		parts = append(parts, "queued "+pretty.Count(r.Requeued, "failed event")+" again")
	}
	if r.Hastened > 0 {
		parts = append(parts, "ended the backoff of "+pretty.Count(r.Hastened, "queued event"))
	}
	if r.Interactive > 0 {
		parts = append(parts, "left out "+pretty.Count(r.Interactive, "interactive request")+", which only a replay sends again")
	}
	if r.Refused > 0 {
		parts = append(
			parts,
			fmt.Sprintf("%d of %s verify now, and were accepted", r.Accepted, pretty.Count(r.Refused, "refused event")),
		)
	}
	return strings.Join(parts, "; ")
}

// Moved says what moving a backlog did, and what is left to do.
func Moved(m ops.Moved) string {
	text := "moved " + pretty.Count(m.Events, "event") + " to " + pretty.TargetName(m.To)
	if !m.Configured {
		text += ", which is not a target now; start hookloupe with that -f to deliver them"
	}
	if m.Failed > 0 {
		text += fmt.Sprintf("; %d had failed, and 'hookloupe queue retry' sends those", m.Failed)
	}
	return text
}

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
	if r.Requeued > 0 || r.Refused == 0 {
		parts = append(parts, "queued "+pretty.Count(r.Requeued, "failed event")+" again")
	}
	if r.Refused > 0 {
		parts = append(
			parts,
			fmt.Sprintf("%d of %s verify now, and were accepted", r.Accepted, pretty.Count(r.Refused, "refused event")),
		)
	}
	return strings.Join(parts, "; ")
}

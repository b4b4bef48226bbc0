package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hookloupe/storage/archive"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/pretty"
)

func describeTotals(t *ops.ReplayTotals) pretty.Line {
	var counts []string
	for _, outcome := range slices.Sorted(maps.Keys(t.Outcomes)) {
		counts = append(counts, fmt.Sprintf("%d × %s", t.Outcomes[outcome], outcome))
	}
	return pretty.Textf(pretty.Bold, "%d sent", t.Deliveries()).
		Add(pretty.Plain, ": "+strings.Join(counts, ", ")).
		Addf(pretty.Dim, "; median %s, 95%% within %s, slowest %s",
			pretty.Took(t.Latency(0.5)), pretty.Took(t.Latency(0.95)), pretty.Took(t.Latency(1)))
}

type replaySummary struct {
	Kind     string         `json:"kind"`
	Sent     int            `json:"sent"`
	Failed   int            `json:"failed"`
	Skipped  int            `json:"skipped"`
	Statuses map[string]int `json:"statuses"`
	Median   float64        `json:"median_ms"`
	P95      float64        `json:"p95_ms"`
	Max      float64        `json:"max_ms"`
}

func newReplaySummary(t *ops.ReplayTotals) replaySummary {
	ms := func(share float64) float64 { return archive.Milliseconds(t.Latency(share)) }
	return replaySummary{
		Kind: "summary", Sent: t.Deliveries(), Failed: t.Failed, Skipped: t.Skipped, Statuses: t.Outcomes,
		Median: ms(0.5), P95: ms(0.95), Max: ms(1),
	}
}

package cli

import (
	"maps"
	"slices"
	"time"

	"hookloupe/replay"
	"hookloupe/storage/archive"
	"hookloupe/ui/pretty"
)

// replayStats sums up a replay.
type replayStats struct {
	failed int
	// answers counts each status, or each way to get none.
	answers map[string]int
	took    []time.Duration
}

func (s *replayStats) add(r *replay.Result) {
	if s.answers == nil {
		s.answers = map[string]int{}
	}
	if s.answers[r.Answer()]++; !r.OK() {
		s.failed++
	}
	s.took = append(s.took, r.Took)
}

// latency is the time that the given share of answers stayed within.
func (s *replayStats) latency(share float64) time.Duration {
	slices.Sort(s.took)
	return s.took[min(int(share*float64(len(s.took))), len(s.took)-1)]
}

func (s *replayStats) line() pretty.Line {
	line, separator := pretty.Textf(pretty.Bold, "%d sent", len(s.took)), ": "
	for _, answer := range slices.Sorted(maps.Keys(s.answers)) {
		line, separator = line.Addf(pretty.Plain, "%s%d × %s", separator, s.answers[answer], answer), ", "
	}
	return line.Addf(pretty.Dim, "; median %s, 95%% within %s, slowest %s", pretty.Took(s.latency(0.5)), pretty.Took(s.latency(0.95)), pretty.Took(s.latency(1)))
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

func (s *replayStats) summary(skipped int) replaySummary {
	ms := func(share float64) float64 { return archive.Milliseconds(s.latency(share)) }
	return replaySummary{"summary", len(s.took), s.failed, skipped, s.answers, ms(0.5), ms(0.95), ms(1)}
}

// pace keeps the gaps between arrivals. It counts from the first event, so a
// slow answer delays the next one but not all that follow.
type pace struct{ first, began time.Time }

// left is how long the event that arrived then must still wait.
func (p *pace) left(arrived time.Time) time.Duration {
	if arrived.IsZero() {
		return 0
	}
	if p.first.IsZero() {
		p.first, p.began = arrived, time.Now()
	}
	return arrived.Sub(p.first) - time.Since(p.began)
}

package diagnose

import (
	"slices"

	"hookloupe/storage/event"
)

// Decisive returns the position of the delivery that tells an event's outcome, or -1 if it
// has none. That is the last one, unless the event still fails at another target.
func Decisive(e *event.Event) int {
	last := -1
	var seen []string
	for i, d := range slices.Backward(e.Deliveries) {
		if d.Trigger == event.ByProbe || slices.Contains(seen, d.Target) {
			continue
		}
		seen = append(seen, d.Target)
		last = max(last, i)
		leg := e.Leg(d.Target)
		// An imported event has no state for each target.
		undelivered := leg != nil && leg.State != event.Delivered || len(e.Legs) == 0 && e.State == event.Failed
		if undelivered && !d.OK() {
			return i
		}
	}
	return last
}

// At returns the cause of the outcome of e.Deliveries[i]: what later probes proved, or
// else what its response shows.
func At(e *event.Event, i int) Finding {
	return Delivery(e, &e.Deliveries[i])
}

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
	d := &e.Deliveries[i]
	f := Delivery(e, d)
	for _, run := range slices.Backward(runsAfter(e, i)) {
		// A handler that has since come to fail in another way proves nothing about d.
		if f.Cause == None || d.Trigger == event.ByEdit || run[0].Status != d.Status {
			continue
		}
		c := Conclude(e, run)
		if c.Proven {
			return c.Finding
		}
		c.narrow(&f)
	}
	return f
}

// LastProbe returns the conclusion of the last probe since e.Deliveries[i], or nil.
func LastProbe(e *event.Event, i int) *Conclusion {
	runs := runsAfter(e, i)
	if len(runs) == 0 {
		return nil
	}
	return Conclude(e, runs[len(runs)-1])
}

// runsAfter returns the deliveries of each probe that began after e.Deliveries[i], at its target.
func runsAfter(e *event.Event, i int) (runs [][]event.Delivery) {
	for _, d := range e.Deliveries[i+1:] {
		switch {
		case d.Trigger != event.ByProbe || d.Target != e.Deliveries[i].Target:
		case d.Probe == unchanged:
			runs = append(runs, []event.Delivery{d})
		case len(runs) > 0:
			runs[len(runs)-1] = append(runs[len(runs)-1], d)
		}
	}
	return runs
}

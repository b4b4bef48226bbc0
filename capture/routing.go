package capture

import (
	"fmt"
	"slices"
	"time"

	"hookloupe/replay"
	"hookloupe/storage/event"
	"hookloupe/storage/filter"
)

// maxHops is the number of listeners that may have forwarded an event, for it to be
// forwarded once more. Listeners that are each other's targets stop there.
const maxHops = 4

// route is an endpoint, ready for use.
type route struct {
	*Endpoint
	sender            *replay.Sender
	when, interactive *filter.Filter
	// filtered is set if a filter takes part in routing, which may then read the subject.
	filtered bool
}

// Check reports a filter of the endpoint that cannot be parsed.
func (ep *Endpoint) Check() error {
	_, err := newRoute(ep, nil)
	return err
}

func newRoute(endpoint *Endpoint, sender *replay.Sender) (r route, err error) {
	r = route{Endpoint: endpoint, sender: sender}
	r.filtered = endpoint.When+endpoint.Interactive != "" ||
		slices.ContainsFunc(endpoint.PerTarget, func(own replay.TargetOptions) bool { return own.When != "" })
	if r.when, err = filter.Parse(endpoint.When, time.Now()); err != nil {
		return r, fmt.Errorf("--when: %w", err)
	}
	if r.interactive, err = filter.Parse(endpoint.Interactive, time.Now()); err != nil {
		return r, fmt.Errorf("--interactive: %w", err)
	}
	return r, nil
}

// targets returns the targets that get e, or the reason why there are none.
func (r *route) targets(e *event.Event) (targets []*replay.Target, reason string) {
	const orReplay = "; 'hookloupe replay' delivers it anyway"
	switch {
	case len(r.sender.Targets) == 0:
		return nil, "no target is set"
	case e.Hops > maxHops:
		return nil, fmt.Sprintf("%d listeners have forwarded it, so they probably form a loop; check each one's -f", e.Hops)
	case len(r.Events) > 0 && !slices.ContainsFunc(r.Events, e.HasType):
		return nil, "its type is not among --events" + orReplay
	case !r.when.Match(e):
		return nil, "it does not match --when " + r.When + orReplay
	}
	if targets = r.sender.TargetsFor(e); len(targets) == 0 {
		return nil, "it matches the when filter of no target; 'hookloupe replay -f TARGET' delivers it anyway"
	}
	return targets, ""
}

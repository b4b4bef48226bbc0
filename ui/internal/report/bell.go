package report

import (
	"context"
	"fmt"
	"time"

	"github.com/charmbracelet/x/ansi"

	"hookloupe/capture/inspector"
	"hookloupe/replay"
	"hookloupe/replay/diagnose"
	"hookloupe/storage/event"
	"hookloupe/ui/pretty"
)

const (
	// bellQuiet is how long no new failure must have come for the next one to ring.
	bellQuiet = 10 * time.Second
	// bellMemory is how many failed events a Bell remembers.
	bellMemory = 10_000
)

// Bell picks from a listener's notices the failures that --notify rings for: an
// event's first, or a target going down, and only the first of many in a row.
type Bell struct {
	notices chan inspector.Notice
	failed  map[event.ID]bool
	// last is the time of the last new failure.
	last time.Time
}

// NewBell returns a Bell that has seen no failure.
func NewBell() *Bell {
	return &Bell{notices: make(chan inspector.Notice, 64), failed: map[event.ID]bool{}}
}

// Notify takes a notice. It never blocks: what does not fit is part of a storm.
func (b *Bell) Notify(n inspector.Notice) {
	if n.Target != nil && n.Target.Health == replay.Down || n.Delivery != nil && isFirstSuspect(n.Delivery) {
		select {
		case b.notices <- n:
		default:
		}
	}
}

// isFirstSuspect leaves out retries, and replays and probes, whose user is watching.
func isFirstSuspect(n *inspector.DeliveryNotice) bool {
	d := &n.Outcome.Delivery
	leg := n.Event.Leg(d.Target)
	return (d.Trigger == event.ByQueue || d.Trigger == event.ByInteraction) && (leg == nil || leg.Attempts == 0) && d.Suspect()
}

// Next waits for a failure to ring for. ok is false once ctx has ended. Only one call may wait at a time.
func (b *Bell) Next(ctx context.Context) (n inspector.Notice, ok bool) {
	for {
		select {
		case <-ctx.Done():
			return n, false
		case n = <-b.notices:
			if b.rings(n) {
				return n, true
			}
		}
	}
}

func (b *Bell) rings(n inspector.Notice) bool {
	if d := n.Delivery; d != nil {
		if b.failed[d.Outcome.ID] || d.Outcome.Delivery.OK() && causeOf(d).Cause == diagnose.None {
			return false
		}
		if len(b.failed) >= bellMemory {
			clear(b.failed)
		}
		b.failed[d.Outcome.ID] = true
	}
	quiet := n.At.Sub(b.last) >= bellQuiet
	b.last = n.At
	return quiet
}

func causeOf(n *inspector.DeliveryNotice) diagnose.Finding {
	return diagnose.Delivery(&event.Event{Summary: n.Event}, &n.Outcome.Delivery)
}

// Ring returns the codes that ring a terminal and ask it for a desktop notification (OSC 9)
// about a masked notice from Next. Its text is escaped, so it cannot end the code.
func Ring(n inspector.Notice) string {
	var text string
	if d := n.Delivery; d != nil {
		text = fmt.Sprintf("#%d %s: %s", d.Outcome.ID, pretty.What(&d.Event).Cut(40), causeOf(d).Summary)
	} else {
		text = pretty.TargetName(n.Target.Name) + " is down"
	}
	// The name comes first, since some terminals read a leading number as a command.
	return "\a" + ansi.Notify(pretty.Text(pretty.Plain, "hookloupe: "+text).Cut(diagnose.MaxSummary).String())
}

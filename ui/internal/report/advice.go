package report

import (
	"fmt"
	"strings"

	"hookloupe/capture/inspector"
	"hookloupe/replay/diagnose"
	"hookloupe/storage/event"
)

// Advice tells a log's reader what to do about a failure, once for each kind.
type Advice struct {
	given map[adviceKey]bool
}

// adviceKey holds no text of a sender's or a handler's, so there are few of them.
type adviceKey struct {
	target, provider string
	status           int
	cause            diagnose.Cause
}

// Once returns the candidates and the fix for a masked notice of a failed delivery. It returns ""
// for a kind that it has advised on, and for a replay or a probe, whose own command does that.
func (a *Advice) Once(n *inspector.DeliveryNotice) string {
	d := &n.Outcome.Delivery
	if d.Trigger != event.ByQueue && d.Trigger != event.ByInteraction {
		return ""
	}
	f := causeOf(n)
	key := adviceKey{d.Target, n.Event.Provider, d.Status, f.Cause}
	if f.Fix == "" || a.given[key] {
		return ""
	}
	if a.given == nil {
		a.given = map[adviceKey]bool{}
	}
	a.given[key] = true
	text := fmt.Sprintf("#%d failed (%s). ", n.Outcome.ID, f.Cause)
	if len(f.Candidates) > 0 {
		text += "Possible reasons: " + strings.Join(f.Candidates, " ") + " "
	}
	return text + f.Fix
}

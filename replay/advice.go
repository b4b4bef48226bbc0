package replay

import (
	"cmp"
	"fmt"

	"hookloupe/replay/broker"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// Advice describes a problem with a delivery that its status alone does not show.
type Advice struct {
	// Facts is one line. Reasons are the likely causes, or the consequences.
	Facts   string
	Reasons []string
}

// Advise returns the advice for a delivery of s, given its provider's scheme.
func Advise(s *event.Summary, d *event.Delivery, scheme *verify.Scheme) []Advice {
	var advice []Advice
	if s.Deadline > 0 && d.Took > s.Deadline {
		return append(advice, Advice{
			Facts: fmt.Sprintf("the handler took %s for #%d, and its sender waits only %s",
				verify.Span(d.Took), s.ID, verify.Span(s.Deadline)),
			Reasons: []string{"The sender's user saw a failure, whatever the handler responded. Respond first, and do the work afterwards."},
		})
	}
	if d.Took > scheme.Patience() && !broker.Is(d.Target) {
		advice = append(advice, Advice{
			Facts: fmt.Sprintf("the handler took %s for #%d, and %s waits only %s",
				verify.Span(d.Took), s.ID, cmp.Or(scheme.Name, "a typical sender"), verify.Span(scheme.Patience())),
			Reasons: []string{
				"The queue hides this here, but in production that delivery fails. Respond first, and do the work afterwards.",
			},
		})
	}
	return advice
}

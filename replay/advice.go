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
	if s.Verdict == verify.Valid && (d.Status == 400 || d.Status == 401 || d.Status == 403) && d.Trigger != event.ByEdit {
		a := Advice{
			Facts: fmt.Sprintf("the signature of #%d is valid, yet the handler responded with %d", s.ID, d.Status),
			Reasons: []string{
				"It may parse the body before verifying it; verification needs the raw bytes.",
				"It may have another secret than hookloupe.",
			},
		}
		if len(scheme.Signatures) > 0 && scheme.Signatures[0].SignsURL() {
			a.Reasons = append(a.Reasons, "It may compute another URL than the public one; name that with --sign-url.")
		}
		if len(scheme.Signatures) > 0 && !scheme.CanSign() {
			a.Reasons = append(a.Reasons, "The timestamp may be too old for it: a public-key signature cannot be renewed.")
		}
		advice = append(advice, a)
	}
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

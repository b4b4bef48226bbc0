package archive

import (
	"fmt"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

// VouchedVerdict is the verdict that a line for another listener may state. It is valid
// or trusted only if this database found that itself.
func VouchedVerdict(s *event.Summary) verify.Verdict {
	if s.Verdict.Passed() && !s.Authentic {
		return verify.Unchecked
	}
	return s.Verdict
}

// ParseVouched is Parse for a line from another listener. vouched reports whether the line
// says that the event verified there, which counts only if the channel is authenticated.
func ParseVouched(text []byte) (e *event.Event, vouched bool, err error) {
	var line Line
	if err := unmarshal(text, &line); err != nil {
		return nil, false, fmt.Errorf("not an archive line: %w", err)
	}
	if e, err = line.event(); err != nil {
		return nil, false, err
	}
	return e, line.Verdict.Passed() && e.State != event.Refused, nil
}

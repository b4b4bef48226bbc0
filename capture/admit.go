package capture

import (
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// judgeAgain returns the judgement of a refused event that is valid now, and
// acceptable in every other way, or else nil.
func (h *Handler) judgeAgain(e *event.Event) *judgement {
	if e.State != event.Refused || !e.Verdict.Failed() {
		return nil
	}
	fresh := *e
	fresh.State, fresh.Reason = "", ""
	if j := h.judge(fresh); j.endpoint != nil && j.arrival.Event.Verdict == verify.Valid {
		return j
	}
	return nil
}

// Admissible reports whether Admit would take e.
func (h *Handler) Admissible(e *event.Event) bool { return h.judgeAgain(e) != nil }

// Admit takes a refused event that now verifies through dedup and into the
// queue, as if it had been valid on arrival. It reports whether it did.
func (h *Handler) Admit(e *event.Event) (bool, error) {
	j := h.judgeAgain(e)
	if j == nil {
		return false, nil
	}
	return h.store.Admit(&j.arrival)
}

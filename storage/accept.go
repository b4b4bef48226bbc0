package storage

import (
	"fmt"
	"strings"

	"hookloupe/storage/event"
)

// accept decides whether rec is a duplicate, queued or only captured.
//
// An event with the dedup key of an earlier one is queued for each target that has
// neither received nor queued the earlier one. It is a duplicate if there is no such target.
func (t *txn) accept(rec *record, claim Claim) error {
	rec.Owner = t.store.options.Owner
	original, err := t.original(rec, claim.Dedup)
	if err != nil {
		return err
	}
	if original != nil && !original.OwnedBy(rec.Owner) {
		original = nil // it went to another project's handler, even if the address is the same
	}
	rec.State = event.Captured
	for _, target := range claim.Targets {
		state, err := t.stateAt(original, target)
		switch {
		case err != nil:
			return err
		case rec.Leg(target) != nil || state == event.Queued:
		case state == event.Delivered:
			rec.Legs = append(rec.Legs, event.Leg{Target: target, State: event.Delivered})
		default:
			rec.Legs = append(rec.Legs, event.Leg{Target: target, State: event.Queued})
		}
	}
	if original != nil {
		if !rec.Waiting() {
			rec.markDuplicate(original, claim.Dedup.Rule)
			return nil
		}
		rec.earlier = original.ID
	}
	for _, leg := range rec.Legs {
		if leg.State == event.Queued {
			rec.State = event.Queued
			if err := t.enqueue(leg.Target, rec); err != nil {
				return err
			}
		}
	}
	return t.registerKey(rec, claim.Dedup.Key)
}

// maxCopies bounds the earlier copies of an event that are read for one decision.
// Past it, a target counts as not having received the event.
const maxCopies = 32

// stateAt returns Delivered if target has received rec or an earlier copy of it, Queued
// if one of them waits for target, and "" otherwise. rec may be nil.
func (t *txn) stateAt(rec *record, target string) (event.State, error) {
	for range maxCopies {
		if rec == nil {
			break
		}
		leg := rec.Leg(target)
		if leg != nil && leg.State != event.Failed {
			return leg.State, nil
		}
		if replayed, err := t.replayedTo(rec, target); replayed || err != nil {
			return event.Delivered, err
		}
		var err error
		if rec, err = t.record(rec.earlier); err != nil {
			return "", err
		}
	}
	return "", nil
}

// replayedTo reports whether target has accepted a replay of the unedited event.
func (t *txn) replayedTo(rec *record, target string) (bool, error) {
	for attempt := rec.Attempts; attempt > max(rec.Attempts-maxCopies, 0); attempt-- {
		key := deliveryKey(rec.ID, attempt)
		d, err := decodeDelivery(valueAt(t.deliveries, key, t.deliveries.Get(key)))
		if err != nil {
			return false, err
		}
		if d.Target == target && d.Trigger == event.ByReplay && d.OK() {
			return true, nil
		}
	}
	return false, nil
}

func (r *record) markDuplicate(original *record, rule string) {
	r.State = event.Duplicate
	r.DuplicateOf = original.ID
	r.Legs = nil
	r.explainDuplicate(r.checksum != original.checksum || r.Size != original.Size, rule)
}

// howToDeliver begins the last part of a duplicate's reason.
const howToDeliver = "; 'hookloupe replay "

// explainDuplicate writes a duplicate's reason. The first release stored no rule, and
// its wording is kept for the events that come from it.
func (r *record) explainDuplicate(bodyDiffers bool, rule string) {
	original := "an event that was not imported"
	if r.DuplicateOf != 0 {
		original = fmt.Sprint(r.DuplicateOf)
	}
	if bodyDiffers {
		original += event.OtherBody
	}
	if rule == "" {
		r.Reason = "repeat of " + original
		return
	}
	r.Reason = fmt.Sprintf("duplicate of %s: %s%s%d' delivers it anyway", original, rule, howToDeliver, r.ID)
}

// duplicateRule reads the rule back from a duplicate's reason.
func (r *record) duplicateRule() string {
	_, rule, _ := strings.Cut(r.Reason, ": ")
	return rule[:max(strings.LastIndex(rule, howToDeliver), 0)]
}

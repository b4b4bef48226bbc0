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
	if original != nil {
		if err := t.joinSeries(rec, original); err != nil {
			return err
		}
	}
	if claim.Dedup.CountOnly {
		original = nil
	}
	rec.State = event.Captured
	// A duplicate names the copy that went to the first target, whose response can be relayed.
	duplicateOf := original
	for i, target := range claim.Targets {
		sent, err := t.copyAt(original, target)
		switch {
		case err != nil:
			return err
		case rec.Leg(target) != nil:
		case sent == nil:
			rec.Legs = append(rec.Legs, event.Leg{Target: target, State: event.Queued})
		case !sent.queuedFor(target):
			rec.Legs = append(rec.Legs, event.Leg{Target: target, State: event.Delivered})
		}
		if i == 0 && sent != nil {
			duplicateOf = sent
		}
	}
	if original != nil {
		if !rec.Waiting() {
			rec.markDuplicate(duplicateOf, claim.Dedup.Rule)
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

// copyAt returns the copy of an event that target has received or queued: rec or an
// earlier one. It returns nil if there is none. rec may be nil.
func (t *txn) copyAt(rec *record, target string) (*record, error) {
	// A repeat inherits the state Delivered, without an attempt. It stands in for the
	// copy that was sent if that has been deleted.
	var heir *record
	for n := 0; rec != nil && n < maxCopies; n++ {
		if leg := rec.Leg(target); leg != nil && leg.State != event.Failed && !t.undeliverable(rec, leg) {
			if leg.State == event.Queued || leg.Attempts > 0 {
				return rec, nil
			}
			heir = rec
		}
		if t.replayedTo(rec, target) {
			return rec, nil
		}
		var err error
		if rec, err = t.record(rec.earlier); err != nil {
			return nil, err
		}
	}
	return heir, nil
}

// undeliverable reports whether rec is known to wait in vain, because it is damaged.
func (t *txn) undeliverable(rec *record, leg *event.Leg) bool {
	return leg.State == event.Queued && t.store.damage.has(rec.ID)
}

func (r *record) queuedFor(target string) bool {
	leg := r.Leg(target)
	return leg != nil && leg.State == event.Queued
}

// replayedTo reports whether target has accepted a replay of the unedited event.
func (t *txn) replayedTo(rec *record, target string) bool {
	for attempt := rec.Attempts; attempt > max(rec.Attempts-maxCopies, 0); attempt-- {
		d, err := decodeDelivery(valueOf(t.deliveries, deliveryKey(rec.ID, attempt)))
		if err != nil {
			t.noteDamage(rec.ID)
		} else if d.Target == target && d.Trigger == event.ByReplay && d.OK() {
			return true
		}
	}
	return false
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

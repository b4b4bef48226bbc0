package storage

import (
	"bytes"
	"cmp"
	"slices"

	"hookloupe/storage/event"
)

// seriesReach is how many attempts Series returns on each side of an event.
const seriesReach = 50

// repeatKey sorts the repeats of one event together, newest first. A commit then only needs
// to seek forward: going back, a cursor stops at a page that the same commit has emptied.
func repeatKey(first, id event.ID) []byte { return append(idKey(first), idKey(^id)...) }

// joinSeries makes rec the next attempt of the event that holder has the key of.
func (t *txn) joinSeries(rec, holder *record) error {
	attempt := &rec.SenderAttempt
	attempt.RepeatOf = holder.first()
	if rec.noAttempt {
		return nil
	}
	previous, err := t.lastAttempt(attempt.RepeatOf)
	if err != nil {
		return err
	}
	attempt.Number = 1
	if previous != nil {
		attempt.Number = previous.attemptNumber() + 1
		attempt.Gap = max(rec.ReceivedAt.Sub(previous.ReceivedAt), 0) // concurrent copies commit in any order
	}
	return t.addRepeat(rec)
}

func (r *record) first() event.ID { return cmp.Or(r.SenderAttempt.RepeatOf, r.ID) }

func (r *record) attemptNumber() int { return max(r.SenderAttempt.Number, 1) }

func (r *record) isRepeat() bool { return r.SenderAttempt.RepeatOf != 0 && r.SenderAttempt.Number > 0 }

func (t *txn) addRepeat(rec *record) error {
	if !rec.isRepeat() {
		return nil
	}
	repeats, err := t.tx.CreateBucketIfNotExists(bucketRepeats)
	if err != nil {
		return err
	}
	return repeats.Put(repeatKey(rec.first(), rec.ID), []byte{})
}

func (t *txn) removeRepeat(rec *record) error {
	if repeats := t.tx.Bucket(bucketRepeats); repeats != nil && rec.isRepeat() {
		return repeats.Delete(repeatKey(rec.first(), rec.ID))
	}
	return nil
}

// repeatsBefore returns up to n of first's repeats that are older than id, newest first.
func (t *txn) repeatsBefore(first, id event.ID, n int) []event.ID {
	repeats := t.tx.Bucket(bucketRepeats)
	if repeats == nil {
		return nil
	}
	c := repeats.Cursor()
	key, _ := c.Seek(repeatKey(first, id-1))
	return takeRepeats(first, key, n, c.Next)
}

// repeatsFrom returns up to n of first's repeats, from id on.
func (t *txn) repeatsFrom(first, id event.ID, n int) []event.ID {
	repeats := t.tx.Bucket(bucketRepeats)
	if repeats == nil {
		return nil
	}
	c := repeats.Cursor()
	key, _ := c.Seek(repeatKey(first, id-1))
	if key == nil {
		key, _ = c.Last()
	} else {
		key, _ = c.Prev()
	}
	return takeRepeats(first, key, n, c.Prev)
}

func takeRepeats(first event.ID, key []byte, n int, step func() (k, v []byte)) (ids []event.ID) {
	for prefix := idKey(first); len(ids) < n && bytes.HasPrefix(key, prefix); key, _ = step() {
		ids = append(ids, ^event.ID(number(key[len(prefix):])))
	}
	return ids
}

// lastAttempt returns the newest stored attempt of the event that first arrived as first, or nil.
func (t *txn) lastAttempt(first event.ID) (*record, error) {
	rec, err := t.record(append(t.repeatsBefore(first, ^event.ID(0), 1), first)[0])
	if rec == nil || rec.noAttempt {
		return nil, err
	}
	return rec, err
}

// Series returns all attempts by the sender of an event, given any of them, or nil if there
// is only one. It costs the same at any size of the store or the series.
func (s *Store) Series(of *event.Summary) (series *event.Series, err error) {
	first := cmp.Or(of.SenderAttempt.RepeatOf, of.ID)
	err = s.view(func(t *txn) error {
		ids := t.repeatsBefore(first, of.ID, seriesReach)
		if len(ids) < seriesReach {
			ids = append(ids, first)
		}
		slices.Reverse(ids)
		if ids = append(ids, t.repeatsFrom(first, of.ID, seriesReach+1)...); len(ids) < 2 {
			return nil
		}
		entries, err := t.seriesEntries(ids)
		if err != nil || len(entries) < 2 {
			return err
		}
		last, err := t.lastAttempt(first)
		if last != nil {
			series = &event.Series{Entries: entries, Last: last.attemptNumber()}
		}
		return err
	})
	return series, err
}

func (t *txn) seriesEntries(ids []event.ID) (entries []event.SeriesEntry, err error) {
	for _, id := range ids {
		rec, err := t.record(id)
		if err != nil {
			return nil, err
		}
		if rec == nil || rec.noAttempt {
			continue
		}
		entry := event.SeriesEntry{SenderAttempt: rec.SenderAttempt, ID: id, ReceivedAt: rec.ReceivedAt}
		if entry.Number = rec.attemptNumber(); entry.Number == 1 {
			entries = nil // an archive does not say that the first arrival was no attempt
		}
		if entry.Replied, err = t.replyStatus(id); err != nil {
			t.noteDamage(id)
			entry.Replied = 0
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// replyStatus returns the status that the event's sender got, or 0, without unpacking its body.
func (t *txn) replyStatus(id event.ID) (_ int, err error) {
	defer catchFault(&err)
	request, err := unseal(valueOf(t.requests, idKey(id)), anyID)
	if err != nil {
		return 0, err
	}
	head, _ := cutSized(request)
	e := event.Event{Summary: event.Summary{ID: id}}
	err = decodeRequestHead(&e, decoder{rest: string(head)})
	if err == nil && e.Reply == nil {
		err = t.fillLateReply(&e)
	}
	if e.Reply == nil {
		return 0, err
	}
	return e.Reply.Status, err
}

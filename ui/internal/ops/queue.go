package ops

import (
	"context"
	"slices"

	"hookloupe/capture/inspector"
	"hookloupe/storage"
	"hookloupe/storage/event"
)

func (s *Session) do(ctx context.Context, action inspector.Action) error {
	_, err := s.service.Do(ctx, inspector.Order{Action: action})
	return err
}

// Pause holds deliveries. Capture continues.
func (s *Session) Pause(ctx context.Context) error { return s.do(ctx, inspector.Pause) }

// Resume delivers again.
func (s *Session) Resume(ctx context.Context) error { return s.do(ctx, inspector.Resume) }

// Step pauses the queue, and delivers one event to each target. It needs a listener.
func (s *Session) Step(ctx context.Context) error { return s.do(ctx, inspector.Step) }

// ReloadSecrets makes the listener read its secrets again. It returns the
// number of refused events that verify under them.
func (s *Session) ReloadSecrets(ctx context.Context) (int, error) {
	return s.service.Do(ctx, inspector.Order{Action: inspector.Reload})
}

// Retried is the result of a retry.
type Retried struct {
	// Requeued counts the failed events that were queued again.
	Requeued int
	// Hastened counts the queued events that no longer wait for their backoff.
	Hastened int
	// Interactive counts the failed interactive requests, which are never queued.
	Interactive int
	// Refused counts the refused events that the user asked for, and Accepted
	// those of them that verify now.
	Refused, Accepted int
}

// Retry queues the selected events that failed again, and ends the backoff of the
// queued ones. Refused events that the user asked for are verified again, and
// accepted if they are valid now.
func (sel *Selection) Retry(ctx context.Context) (Retried, error) {
	var failed, backingOff, refused []event.ID
	var r Retried
	// sendable matches the sides of an OR, which may need the request.
	q := storage.Query{Whole: len(sel.filter.Alternatives()) > 1 && sel.filter.NeedsRequest()}
	for e, err := range sel.inArrivalOrder().events(ctx, q) {
		switch {
		case err != nil:
			return Retried{}, err
		case !e.named && !e.OwnedBy(sel.session.project.Owner()):
		case e.State == event.Failed && e.Deadline > 0:
			r.Interactive++
		case e.State == event.Failed:
			failed = append(failed, e.ID)
		case !e.NextRetry().IsZero():
			backingOff = append(backingOff, e.ID)
		case e.State == event.Refused && sel.sendable(e):
			refused = append(refused, e.ID)
		}
	}
	r.Refused = len(refused)
	var err error
	if r.Requeued, err = inspector.DoAll(ctx, sel.session.service, inspector.Retry, failed); err != nil {
		return r, err
	}
	if r.Hastened, err = inspector.DoAll(ctx, sel.session.service, inspector.Retry, backingOff); err != nil {
		return r, err
	}
	r.Accepted, err = inspector.DoAll(ctx, sel.session.service, inspector.Admit, refused)
	return r, err
}

// Deletion is a fixed set of events that is about to be deleted.
type Deletion struct {
	// Compacted is set by Run if it has given the space back to the file system.
	Compacted bool
	// Events counts them all, Queued those that still wait for a target, and Noted those with a note.
	Events, Queued, Noted int

	service inspector.Service
	ids     []event.ID
}

// PrepareDelete counts the selected events, so that the user can be asked first.
func (sel *Selection) PrepareDelete(ctx context.Context) (*Deletion, error) {
	d := &Deletion{service: sel.session.service}
	for e, err := range sel.inArrivalOrder().events(ctx, storage.Query{}) {
		if err != nil {
			return nil, err
		}
		d.ids = append(d.ids, e.ID)
		if e.Waiting() {
			d.Queued++
		}
		if e.Note != "" {
			d.Noted++
		}
	}
	if sel.filterText == "" { // nothing says whether a damaged event matches a filter
		d.ids = slices.Compact(slices.Sorted(slices.Values(append(d.ids, sel.damaged()...))))
	}
	d.Events = len(d.ids)
	return d, nil
}

// Run deletes the events, and returns how many it deleted, also after an error. If much
// of the file is free then, it compacts it.
func (d *Deletion) Run(ctx context.Context) (int, error) {
	n, err := inspector.DoAll(ctx, d.service, inspector.Delete, d.ids)
	if err == nil && n > 0 {
		// The events are deleted even if this fails, as for want of room or with an older listener.
		compacted, err := d.service.Do(ctx, inspector.Order{Action: inspector.CompactIfWasteful})
		d.Compacted = compacted == 1 && err == nil
	}
	return n, err
}

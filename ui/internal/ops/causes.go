package ops

import (
	"context"
	"slices"
	"sync"

	"hookloupe/capture/inspector"
	"hookloupe/replay/diagnose"
	"hookloupe/storage"
	"hookloupe/storage/event"
)

// Causes holds the cause of each row whose delivery went wrong.
type Causes map[event.ID]diagnose.Finding

// causeCache keeps a list from reading the same responses at every refresh.
type causeCache struct {
	mu    sync.Mutex
	found map[causeKey]diagnose.Finding
}

// causeKey is all that a row's cause depends on.
type causeKey struct {
	id       event.ID
	attempts int
	state    event.State
	view     View
}

const maxCachedCauses = 4096

func (c *causeCache) get(key causeKey) (diagnose.Finding, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	finding, known := c.found[key]
	return finding, known
}

func (c *causeCache) put(key causeKey, finding diagnose.Finding) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.found == nil || len(c.found) >= maxCachedCauses {
		c.found = map[causeKey]diagnose.Finding{}
	}
	c.found[key] = finding
}

// mayHaveCause reports whether a row's deliveries are worth reading. The first release
// did not store Suspect, so the state and the status count too.
func mayHaveCause(s *event.Summary) bool {
	return s.Attempts > 0 && (s.Suspect || s.Status >= 300 || s.State == event.Failed || s.State == event.Queued)
}

// Causes reads why the deliveries of the given rows went wrong. Causes are not stored, so
// they always follow from the masked response and from today's rules.
func (s *Session) Causes(ctx context.Context, rows []event.Summary) (Causes, error) {
	causes := Causes{}
	add := func(id event.ID, finding diagnose.Finding) {
		if finding.Cause != diagnose.None {
			causes[id] = finding
		}
	}
	var unread []event.ID
	for i := range rows {
		row := &rows[i]
		if !mayHaveCause(row) {
			continue
		}
		if finding, known := s.causes.get(causeKey{row.ID, row.Attempts, row.State, s.view}); known {
			add(row.ID, finding)
		} else {
			unread = append(unread, row.ID)
		}
	}
	if len(unread) == 0 {
		return causes, nil
	}
	slices.Sort(unread)
	for e, err := range inspector.Events(ctx, s.service, storage.Query{IDs: unread, Whole: true}) {
		if err != nil {
			return causes, err
		}
		finding := s.view.cause(e)
		s.causes.put(causeKey{e.ID, e.Attempts, e.State, s.view}, finding)
		add(e.ID, finding)
	}
	return causes, nil
}

// cause reads why e's deliveries went wrong.
func (v View) cause(e *event.Event) diagnose.Finding {
	if at := diagnose.Decisive(e); at >= 0 {
		return diagnose.At(v.event(e), at)
	}
	return diagnose.Finding{Cause: diagnose.None}
}

package replay

import (
	"runtime"

	"hookloupe/storage"
	"hookloupe/storage/event"
)

// readAhead holds the next event of a backlog, read while the handler works on the one before.
type readAhead struct {
	store *storage.Store
	event *event.Event
	// outdated is closed by the first commit after the read, which may have moved or dropped the event.
	outdated <-chan struct{}
}

// read loads id, unless an event is loaded already. An error shows when take reads it again.
func (r *readAhead) read(id event.ID) {
	if r.event == nil {
		runtime.Gosched() // the attempt that was just started goes out first
		r.outdated = r.store.NextCommit()
		r.event, _ = r.store.Event(id)
	}
}

// take returns the event as it is stored now.
func (r *readAhead) take(id event.ID) (*event.Event, error) {
	e := r.event
	r.event = nil
	select {
	case <-r.outdated:
	default:
		if e != nil && e.ID == id {
			return e, nil
		}
	}
	return r.store.Event(id)
}

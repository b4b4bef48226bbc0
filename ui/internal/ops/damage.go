package ops

import (
	"context"
	"maps"
	"slices"
	"sync"

	"hookloupe/capture/inspector"
	"hookloupe/storage"
	"hookloupe/storage/event"
)

// damageLog holds the damaged events that a session's reads have left out.
type damageLog struct {
	mu  sync.Mutex
	ids map[event.ID]bool
}

func (l *damageLog) add(ids []event.ID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, id := range ids {
		if l.ids == nil {
			l.ids = map[event.ID]bool{}
		}
		l.ids[id] = true
	}
}

func (l *damageLog) forget(ids []event.ID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, id := range ids {
		delete(l.ids, id)
	}
}

func (l *damageLog) list() []event.ID {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Sorted(maps.Keys(l.ids))
}

// skippingService reads past damaged events, and logs them.
type skippingService struct {
	inspector.Service
	log *damageLog
}

// Page implements inspector.Service.
func (s skippingService) Page(ctx context.Context, q storage.Query) (storage.Page, error) {
	q.SkipDamaged = true
	page, err := s.Service.Page(ctx, q)
	s.log.add(page.Damaged)
	return page, err
}

// Do implements inspector.Service.
func (s skippingService) Do(ctx context.Context, o inspector.Order) (int, error) {
	n, err := s.Service.Do(ctx, o)
	if err == nil && o.Action == inspector.Delete {
		s.log.forget(o.IDs)
	}
	return n, err
}

// setService makes the session read from service, which may be nil, with an empty log of damage.
func (s *Session) setService(service inspector.Service) {
	s.service, s.direct, s.damage = nil, service, new(damageLog)
	if service != nil {
		s.service = skippingService{service, s.damage}
	}
}

// Damage returns a storage.DamagedError that names the damaged events which the session's
// reads have left out so far, or nil. Whoever shows a result must show this too.
func (s *Session) Damage() error { return damageError(s.damage.list()) }

// ErrDamaged is wrapped by the error for a damaged event or database.
var ErrDamaged = storage.ErrDamaged

func damageError(ids []event.ID) error {
	if len(ids) == 0 {
		return nil
	}
	return storage.DamagedError(ids)
}

// damaged returns, ascending, the selection's ids that reads have found damaged.
func (sel *Selection) damaged() []event.ID {
	return slices.DeleteFunc(sel.session.damage.list(), func(id event.ID) bool {
		_, marked := slices.BinarySearch(sel.marked, id)
		return !marked && !slices.ContainsFunc(sel.ranges, func(r idRange) bool { return r.contains(id) })
	})
}

// warnOfDamage adds a warning about the damaged events that the session or the listener has met.
func (s *Session) warnOfDamage(status *inspector.Status) {
	status.Damaged = slices.Compact(slices.Sorted(slices.Values(append(s.damage.list(), status.Damaged...))))
	if err := damageError(status.Damaged); err != nil {
		at := 0
		if status.Trouble != "" { // that comes first
			at = min(1, len(status.Warnings))
		}
		status.Warnings = slices.Insert(status.Warnings, at, err.Error())
	}
}

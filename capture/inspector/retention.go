package inspector

import (
	"context"
	"time"
)

// deleteExpired deletes events as they pass the configured age, until ctx ends.
func (in *Inspector) deleteExpired(ctx context.Context) {
	age := in.config.Retain
	began := time.Now()
	ticker := time.NewTicker(min(max(age/4, 100*time.Millisecond), time.Minute))
	defer ticker.Stop()
	for canCompact := true; ; {
		now := earlierClock(began, time.Since(began), time.Now())
		deleted, err := in.store.Expire(now.Add(-age))
		if err != nil {
			in.monitor.setStorageError("old events cannot be deleted: " + describeStorageError(err))
		} else if deleted > 0 && canCompact && in.store.Wasteful() {
			if _, _, err := in.store.CompactContext(ctx); err != nil && ctx.Err() == nil {
				in.monitor.announce(err.Error())
				canCompact = false // each further attempt might fill the disk for a moment
			}
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

// earlierClock is the time by the wall clock or by the time that has really
// passed, whichever is earlier, so that a clock that jumps ahead deletes nothing.
func earlierClock(began time.Time, passed time.Duration, wall time.Time) time.Time {
	if monotonic := began.Round(0).Add(passed); monotonic.Before(wall) {
		return monotonic
	}
	return wall
}

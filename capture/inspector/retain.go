package inspector

import (
	"context"
	"time"
)

// retain deletes events as they pass the configured age, until ctx ends.
func (in *Inspector) retain(ctx context.Context) {
	age, began := in.config.Retain, time.Now()
	ticker := time.NewTicker(min(max(age/4, 100*time.Millisecond), time.Minute))
	defer ticker.Stop()
	for {
		if _, err := in.store.Expire(earlierClock(began, time.Since(began), time.Now()).Add(-age)); err != nil {
			in.monitor.setTrouble("old events cannot be deleted: " + plainCause(err))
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
	if steady := began.Round(0).Add(passed); steady.Before(wall) {
		return steady
	}
	return wall
}

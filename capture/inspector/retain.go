package inspector

import (
	"context"
	"time"
)

// retain deletes events as they pass the configured age, until ctx ends.
func (in *Inspector) retain(ctx context.Context) {
	age := in.config.Retain
	ticker := time.NewTicker(min(max(age/4, 100*time.Millisecond), time.Minute))
	defer ticker.Stop()
	for {
		if _, err := in.store.Expire(time.Now().Add(-age)); err != nil {
			in.monitor.setTrouble("old events cannot be deleted: " + plainCause(err))
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

package inspector

import (
	"context"
	"time"

	"hookloupe/storage"
)

// indexInterval is how often a listener looks for events whose subjects are not indexed.
const indexInterval = time.Second

// indexSubjects keeps the index of subjects up to date, until ctx ends.
func (in *Inspector) indexSubjects(ctx context.Context) {
	for ctx.Err() == nil {
		// A failure only makes stories slower. Capture and reads report its cause.
		if more, _ := in.store.IndexSubjects(); more {
			continue
		}
		select {
		case <-time.After(indexInterval):
		case <-ctx.Done():
		}
	}
}

// indexSteps does up to the given number of steps of the same work.
func indexSteps(store *storage.Store, steps int) {
	for more := true; more && steps > 0; steps-- {
		more, _ = store.IndexSubjects()
	}
}

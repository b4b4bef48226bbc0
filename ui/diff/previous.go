package diff

import (
	"cmp"
	"context"
	"fmt"

	"hookloupe/capture/inspector"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// Previous fetches the nearest earlier event of the same provider and type, or
// of the same path where there is no type. The event's own original, and its other
// duplicates, are returned only if there is no other such event.
func Previous(ctx context.Context, s inspector.Service, of *event.Summary) (*event.Event, error) {
	path := verify.SplitURL(of.URL).Path
	original := cmp.Or(of.DuplicateOf, of.ID)
	var duplicate event.ID
	if of.ID > 1 { // a zero To would be no bound
		for e, err := range inspector.Events(ctx, s, storage.Query{From: 1, To: of.ID - 1, Backward: true}) {
			if err != nil {
				return nil, err
			}
			if e.Provider != of.Provider || e.Type != of.Type || of.Type == "" && verify.SplitURL(e.URL).Path != path {
				continue
			}
			sameID := e.EventID != "" && e.EventID == of.EventID // a sender's retry, even if it was not deduplicated
			if cmp.Or(e.DuplicateOf, e.ID) != original && !sameID {
				return inspector.Event(ctx, s, e.ID)
			}
			duplicate = cmp.Or(duplicate, e.ID)
		}
	}
	if duplicate != 0 {
		return inspector.Event(ctx, s, duplicate)
	}
	like := "of type " + of.Type
	if of.Type == "" {
		like = "to " + path
	}
	return nil, fmt.Errorf("event %d is the first %s; choose another event to compare it with", of.ID, like)
}

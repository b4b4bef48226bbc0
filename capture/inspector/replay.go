package inspector

import (
	"context"
	"errors"
	"fmt"

	"hookloupe/replay"
	"hookloupe/storage"
	"hookloupe/verify"
)

// ErrNoTarget is wrapped by Replay's error when the event's route has no target.
var ErrNoTarget = errors.New("no target is set")

// Replay sends the job to each target of its event's route, and stores the
// responses through service, which is nil for an event from a file.
func Replay(ctx context.Context, service Service, senders replay.Senders, job replay.Job) ([]replay.Result, error) {
	sender := senders.For(job.Event.URL)
	if sender == nil || len(sender.Targets) == 0 {
		path := verify.SplitURL(job.Event.URL).Path
		return nil, fmt.Errorf("%w for %q; name one with -f, such as -f localhost:3000", ErrNoTarget, path)
	}
	targets := sender.TargetsFor(job.Event)
	if len(targets) == 0 {
		return nil, fmt.Errorf("%w for event %d, which matches no target's when filter; name one with -f", ErrNoTarget, job.Event.ID)
	}
	var results []replay.Result
	for _, target := range targets {
		result := sender.Replay(ctx, target, job)
		if err := ctx.Err(); err != nil {
			return results, err
		}
		results = append(results, result)
		if service != nil {
			if err := service.Record(ctx, storage.Outcome{ID: job.Event.ID, Delivery: result.Delivery}); err != nil {
				return results, fmt.Errorf("sent, but the response could not be stored: %w", err)
			}
		}
	}
	return results, nil
}

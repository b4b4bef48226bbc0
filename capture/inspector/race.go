package inspector

import (
	"context"
	"fmt"
	"sync"
	"time"

	"hookloupe/replay/poll"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/storage/filter"
)

const (
	// PushGrace is how long a poll that has finished waits for the push.
	PushGrace = 5 * time.Second
	// searchInterval is how often the database is searched for the push. It does not
	// affect the result, since a push is timed by its arrival.
	searchInterval = 100 * time.Millisecond
)

// Race is a poll and, if it was given a filter, the watch for a webhook that
// reports the same result.
type Race struct {
	Poller *poll.Poller

	service Service
	push    string
	began   time.Time
	// seen is the newest event that has been searched.
	seen event.ID
}

// RaceNotice is something that happened in a race. One field is set.
type RaceNotice struct {
	Step *poll.Step
	Push *event.Summary
	// Grace is how long the finished poll now waits for the push.
	Grace time.Duration
}

// RaceResult is a finished race.
type RaceResult struct {
	poll.Summary
	// Raced is set where a push was watched for, and Push where one came.
	Raced bool
	Push  *event.Summary
	// PushErr is set where the listener could not be reached at the end.
	PushErr error
}

// Lead is the time from the push's arrival to the poll's end. It is negative
// where the poll came first, and says nothing of when the job ended.
func (r *RaceResult) Lead() time.Duration { return r.Ended.Sub(r.Push.ReceivedAt) }

// NewRace prepares a poll. Without a push filter, service is not used.
func NewRace(ctx context.Context, service Service, options poll.Options, push string) (*Race, error) {
	poller, err := poll.New(options)
	if err != nil {
		return nil, err
	}
	r := &Race{Poller: poller, service: service, push: push, began: time.Now()}
	if push == "" {
		return r, nil
	}
	if _, err := filter.Parse(push, r.began); err != nil {
		return nil, fmt.Errorf("--push: %w", err)
	}
	status, err := service.Status(ctx)
	if err != nil {
		return nil, err
	}
	if !status.Listening {
		return nil, fmt.Errorf("no push can arrive: %w on %s; start 'hookloupe listen' first", ErrNotListening, status.DB)
	}
	r.seen = status.Last
	return r, nil
}

// Run polls to the end, whether or not the push comes first. Calls of notify
// never overlap.
func (r *Race) Run(ctx context.Context, notify func(RaceNotice)) RaceResult {
	var mu sync.Mutex
	notifyLocked := func(n RaceNotice) {
		mu.Lock()
		defer mu.Unlock()
		notify(n)
	}
	result := RaceResult{Raced: r.push != ""}
	over := make(chan struct{})
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		if !result.Raced {
			return
		}
		result.Push, result.PushErr = r.watch(context.WithoutCancel(ctx), over)
		if result.Push != nil {
			notifyLocked(RaceNotice{Push: result.Push})
		}
	}()
	result.Summary = r.Poller.Run(ctx, func(step poll.Step) { notifyLocked(RaceNotice{Step: &step}) })
	if result.Raced && result.Outcome.Decided() && !closedWithin(ctx, watched, 2*searchInterval) {
		notifyLocked(RaceNotice{Grace: PushGrace})
		closedWithin(ctx, watched, time.Until(result.Ended.Add(PushGrace)))
	}
	close(over)
	<-watched
	return result
}

func closedWithin(ctx context.Context, c <-chan struct{}, limit time.Duration) bool {
	select {
	case <-c:
		return true
	case <-time.After(limit):
	case <-ctx.Done():
	}
	return false
}

// watch searches for the push until it is found, and a last time when over is
// closed. It continues across a restart of the listener.
func (r *Race) watch(ctx context.Context, over <-chan struct{}) (*event.Summary, error) {
	for {
		last := closedWithin(ctx, over, searchInterval)
		if push, err := r.findPush(ctx); push != nil || last {
			return push, err
		}
	}
}

func (r *Race) findPush(ctx context.Context) (*event.Summary, error) {
	status, err := r.service.Status(ctx)
	if err != nil {
		return nil, err
	}
	if status.Last > r.seen {
		q := storage.Query{From: r.seen + 1, To: status.Last, Filter: r.push, Now: r.began}
		for e, err := range Events(ctx, r.service, q) {
			if err != nil {
				return nil, err
			}
			accepted := e.State != event.Refused && e.State != event.Duplicate && e.State != event.Handshake
			if accepted && !e.ReceivedAt.Before(r.began.Truncate(time.Millisecond)) {
				return new(e.Summary), nil
			}
		}
		r.seen = status.Last
	}
	if !status.Listening {
		return nil, ErrNotListening
	}
	return nil, nil
}

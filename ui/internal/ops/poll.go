package ops

import (
	"context"

	"hookloupe/capture/inspector"
	"hookloupe/replay/poll"
)

// PollJob is a poll that is ready to run.
type PollJob struct {
	Race *inspector.Race
	// Options and Push are what Race was made from.
	Options poll.Options
	Push    string
	// View masks what the poll reports.
	View View
}

// PreparePoll validates a poll. push is a filter for the webhook to race it
// against; unless it is empty, the session's database needs a listener.
func (s *Session) PreparePoll(ctx context.Context, options poll.Options, push string) (PollJob, error) {
	race, err := inspector.NewRace(ctx, s.service, options, push)
	return PollJob{Race: race, Options: options, Push: push, View: s.view}, err
}

package ops

import (
	"context"
	"errors"
	"iter"

	"hookloupe/ui/control"
)

// Commits yields nil at once, and then whenever the database may have changed, without polling.
// A loop that reads in its body misses no new event and no change of state. It works with or
// without a listener, in a session from Open. An error, such as ctx's, is the last item.
func (s *Session) Commits(ctx context.Context) iter.Seq[error] {
	if client, ok := s.client(); ok {
		return client.Commits(ctx)
	}
	return func(yield func(error) bool) { yield(errors.ErrUnsupported) }
}

// client returns the connection of a session from Open.
func (s *Session) client() (*control.Client, bool) {
	client, ok := s.direct.(*control.Client)
	return client, ok
}

package replay

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
)

// A user can retry an event after its outcome is committed, but before the worker
// has handled that commit. The model test lets the worker go idle between
// operations, so it does not reach this case.
func TestEntryRetriedBeforeItsCommitIsHandledIsReadAgain(t *testing.T) {
	for name, handleCommit := range map[string]func(*queueCursor){
		"failed":     func(c *queueCursor) { c.release(1) },
		"in backoff": func(c *queueCursor) { c.retryAfterCommit(1, time.Now().Add(time.Hour)) },
	} {
		t.Run(name, func(t *testing.T) {
			c := queueCursor{held: map[event.ID]bool{}, skipped: map[event.ID]bool{}}
			c.fetch = func(after event.ID) ([]event.ID, error) {
				if after == 0 {
					return []event.ID{1}, nil
				}
				return nil, nil
			}
			next := func() event.ID {
				id, _, err := c.next(false)
				require.NoError(t, err)
				return id
			}
			require.EqualValues(t, 1, next())
			c.rewind()
			require.Zero(t, next(), "a held entry must not be sent twice")
			handleCommit(&c)
			require.EqualValues(t, 1, next())
			c.release(1)
			require.Zero(t, next())
		})
	}
}

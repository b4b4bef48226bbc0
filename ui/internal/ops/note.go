package ops

import (
	"context"
	"strings"

	"hookloupe/capture/inspector"
	"hookloupe/storage/event"
)

// SetNote replaces an event's note. Blank text removes it.
func (s *Session) SetNote(ctx context.Context, id event.ID, text string) error {
	note := strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	changed, err := s.service.Do(ctx, inspector.Order{Action: inspector.SetNote, IDs: []event.ID{id}, Note: note})
	if err == nil && changed == 0 {
		return inspector.NoEvent(id)
	}
	return err
}

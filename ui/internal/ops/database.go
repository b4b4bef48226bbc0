package ops

import (
	"context"
	"path/filepath"

	"hookloupe/capture/inspector"
)

// Compact gives the space of deleted events back to the file system.
func (s *Session) Compact(ctx context.Context) error { return s.do(ctx, inspector.Compact) }

// Backup copies the database to a new file, and returns how many events that holds.
func (s *Session) Backup(ctx context.Context, path string) (int, error) {
	path, err := filepath.Abs(path) // a listener writes it, from another folder
	if err != nil {
		return 0, err
	}
	return s.service.Do(ctx, inspector.Order{Action: inspector.Backup, File: path})
}

package ops

import (
	"context"

	"hookloupe/capture/inspector"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/ui/config"
)

// Repaired says what Repair copied, and what it could not.
type Repaired = storage.Repaired

// IDRanges is a set of ids.
type IDRanges = storage.IDRanges

// Repair copies every readable event of the settings' database to a new file at path. It
// never changes the database, and fails while a listener has it.
func Repair(ctx context.Context, settings *config.Settings, path string) (*Repaired, error) {
	schemes := ownSchemes(settings)
	return storage.Repair(ctx, settings.DB, path, storage.RepairOptions{
		Schemes:  schemes,
		Identify: func(e *event.Event) { inspector.Identify(e, schemes) },
	})
}

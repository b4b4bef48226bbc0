package storage

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"hookloupe/storage/event"
)

// Backup writes a compacted copy of the store to a new file, and returns how many events that
// holds. The copy has everything that was committed before the call. Writes do not wait for it.
// The file appears at path only when it is complete and on disk.
func (s *Store) Backup(ctx context.Context, path string) (events int, err error) {
	if err := checkUnused(path); err != nil {
		return 0, err
	}
	s.copying.Lock()
	defer s.copying.Unlock()
	events, err = s.backup(ctx, path)
	if err != nil && !errors.Is(err, ErrDamaged) {
		err = fmt.Errorf("%s was not written: %w", path, err)
	}
	return events, err
}

func checkUnused(path string) error {
	if err := checkAbsent(path, "a backup"); err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("the folder %s does not exist; make it, or choose another", filepath.Dir(path))
	}
	return nil
}

func (s *Store) backup(ctx context.Context, path string) (events int, err error) {
	c, err := s.startCopy(ctx, path+".partial-"+rand.Text()[:6])
	if err != nil {
		return 0, err
	}
	defer c.end()
	s.writing.Lock()
	resumeWrites := sync.OnceFunc(s.writing.Unlock)
	err = c.finish(func(t *txn) {
		resumeWrites()
		events = t.countEvents()
	})
	resumeWrites()
	if err := errors.Join(err, c.db.Close()); err != nil {
		return 0, err
	}
	return events, putInPlace(c.file.Name(), path, "a backup")
}

func (t *txn) countEvents() (n int) {
	for _, state := range event.States {
		n += int(t.counter(keyState(state)))
	}
	return n
}

package storage

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

const (
	// compactSuffix names the copy. Only the holder of the database's lock
	// makes one, so any other is the leftover of a process that was killed.
	compactSuffix = ".compacting"
	// minWasted is the free space below which its list costs a commit next to nothing.
	minWasted = 32 << 20
)

// Compact rewrites the file without its free pages, and returns its size in bytes
// before and after. Reads and writes continue meanwhile: writes wait only while the
// last changes are copied. The path holds a complete database at every moment.
func (s *Store) Compact() (before, after int64, err error) {
	return s.CompactContext(context.Background())
}

// CompactContext is Compact, but gives up and leaves the file as it is when ctx ends.
func (s *Store) CompactContext(ctx context.Context) (before, after int64, err error) {
	if s.writes == nil {
		return 0, 0, errNotWritable
	}
	s.copying.Lock()
	defer s.copying.Unlock()
	before, after, err = s.compact(ctx)
	if err != nil && !errors.Is(err, ErrDamaged) {
		err = fmt.Errorf("cannot compact %s: %w; no event was lost, "+
			"and compacting needs room for a copy in the same folder", s.name(), err)
	}
	return before, after, err
}

// Wasteful reports whether over a quarter of the file is free, and at least 32 MiB. Every
// commit writes the list of free pages, so such a file is slow until it is compacted.
func (s *Store) Wasteful() (wasteful bool) {
	_ = s.view(func(t *txn) error { // a file that cannot be read cannot be compacted either
		stats := s.db.Stats()
		free := int64(stats.FreePageN+stats.PendingPageN) * s.held.pageSize
		wasteful = free >= minWasted && free > t.tx.Tx().Size()/4
		return nil
	})
	return wasteful
}

func (s *Store) compact(ctx context.Context) (before, after int64, err error) {
	path, err := filepath.EvalSymlinks(s.name())
	if err != nil {
		return 0, 0, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return 0, 0, err
	}
	if err := s.sweepAllKeys(); err != nil {
		return 0, 0, err
	}
	s.removeLeftover()
	c, err := s.startCopy(ctx, path+compactSuffix)
	if err != nil {
		return 0, 0, err
	}
	defer c.end()
	copyOwner(c.file.Name(), info)

	s.writing.Lock()
	old := s.db
	if err = c.finish(func(*txn) {}); err == nil {
		err = s.replace(c, path)
	}
	replaced := s.db != old
	s.writing.Unlock()
	if replaced {
		_ = old.Close() // this frees the old file's space, which takes too long for writes to wait
	}
	if err != nil {
		return 0, 0, err
	}
	compacted, err := os.Stat(path)
	if err != nil {
		return 0, 0, err
	}
	return info.Size(), compacted.Size(), nil
}

// replace puts the copy at path and makes it the store's file. Both files are
// locked across the rename, so no other process gets in between.
func (s *Store) replace(c *copier, path string) error {
	s.swap.Lock()
	defer s.swap.Unlock()
	if err := s.held.checkName(); err != nil { // or the copy would replace a file that is not ours
		return fmt.Errorf("it %w meanwhile", err)
	}
	old := s.db
	s.revisions += s.last.commit
	if runtime.GOOS == "windows" { // Windows cannot rename an open file
		err := errors.Join(c.db.Close(), old.Close())
		if err == nil {
			err = os.Rename(c.file.Name(), path)
		}
		return errors.Join(err, s.reopen())
	}
	if err := os.Rename(c.file.Name(), path); err != nil {
		return err
	}
	s.hold(c.db, c.file)
	if err := syncFolder(filepath.Dir(path)); err != nil {
		// The copier then closes the file: a crash could bring the old one back, so
		// nothing more may be acknowledged.
		return err
	}
	c.db = nil
	return nil
}

// removeLeftover deletes the copy of a compaction that was killed.
func (s *Store) removeLeftover() {
	if path, err := filepath.EvalSymlinks(s.name()); err == nil {
		_ = os.Remove(path + compactSuffix)
	}
}

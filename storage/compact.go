package storage

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	bolt "go.etcd.io/bbolt"
)

const (
	// compactSuffix names the copy. Only the holder of the database's lock
	// makes one, so any other is the leftover of a process that was killed.
	compactSuffix = ".compacting"
	// compactBatch bounds the memory that copying takes.
	compactBatch = 16 << 20
)

// Compact rewrites the file without its free pages, and returns its size in bytes
// before and after. Reads continue meanwhile, and writes wait. The path holds a
// complete database at every moment.
func (s *Store) Compact() (before, after int64, err error) {
	s.closing.RLock()
	defer s.closing.RUnlock()
	if s.closed || s.writes == nil {
		return 0, 0, errNotWritable
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	if before, after, err = s.compact(); err != nil {
		return 0, 0, fmt.Errorf("cannot compact %s: %w; no event was lost, "+
			"and compacting needs room for a copy in the same folder", s.path, err)
	}
	return before, after, nil
}

func (s *Store) compact() (before, after int64, err error) {
	path, err := filepath.EvalSymlinks(s.path)
	if err != nil {
		return 0, 0, err
	}
	old, err := os.Stat(path)
	if err != nil {
		return 0, 0, err
	}
	s.removeLeftover()
	var file *os.File
	compacted, err := bolt.Open(path+compactSuffix, 0o600, boltOptions(false, os.O_EXCL, &file))
	if err == nil {
		copyOwner(compacted.Path(), old)
		if after, err = s.copyTo(compacted); err == nil {
			err = s.replace(compacted, file, path)
		}
	}
	if err != nil {
		if compacted != nil {
			_ = compacted.Close()
		}
		_ = os.Remove(path + compactSuffix)
		return 0, 0, err
	}
	return old.Size(), after, nil
}

// copyTo fills and syncs compacted, and returns its size. The buckets' sequences
// are copied too, so no id is used again.
func (s *Store) copyTo(compacted *bolt.DB) (int64, error) {
	compacted.NoSync, compacted.AllocSize = true, 0
	if err := s.guard(func() error { return bolt.Compact(compacted, s.db, compactBatch) }); err != nil {
		return 0, err
	}
	compacted.NoSync = false
	if err := compacted.Sync(); err != nil {
		return 0, err
	}
	info, err := os.Stat(compacted.Path())
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// replace puts compacted at path and makes it the store's file. Both files are
// locked across the rename, so no other process gets in between.
func (s *Store) replace(compacted *bolt.DB, file *os.File, path string) error {
	s.swap.Lock()
	defer s.swap.Unlock()
	old := s.db
	temp := compacted.Path()
	if err := old.View(func(tx *bolt.Tx) error {
		s.revisions += tx.ID()
		return nil
	}); err != nil {
		return err
	}
	if runtime.GOOS == "windows" { // Windows cannot rename an open file
		err := errors.Join(compacted.Close(), old.Close())
		if err == nil {
			err = os.Rename(temp, path)
		}
		if reopen := s.open(false); reopen != nil {
			s.db = old // closed, so that each later call fails and says so
			return errors.Join(err, reopen)
		}
		return err
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := os.Rename(temp, path); err != nil {
		return err
	}
	s.db = compacted
	s.preallocator = preallocator{file: file}
	_ = old.Close()
	// If this fails the caller closes compacted: a crash could bring the old file
	// back, so nothing more may be acknowledged.
	return folder.Sync()
}

// removeLeftover deletes the copy of a compaction that was killed.
func (s *Store) removeLeftover() {
	if path, err := filepath.EvalSymlinks(s.path); err == nil {
		_ = os.Remove(path + compactSuffix)
	}
}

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

// Compact rewrites the file without its free pages, and returns its size in
// bytes before and after. Meanwhile reads go on and writes wait. The path
// names a whole database at every moment.
func (s *Store) Compact() (before, after int64, err error) {
	s.closing.RLock()
	defer s.closing.RUnlock()
	if s.closed || s.writes == nil {
		return 0, 0, errNotWritable
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	if before, after, err = s.compact(); err != nil {
		return 0, 0, fmt.Errorf("cannot compact %s: %w; no event was lost, and compacting needs room for a copy in the same folder", s.path, err)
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
	fresh, err := bolt.Open(path+compactSuffix, 0o600, boltOptions(false, os.O_EXCL, &file))
	if err == nil {
		keepOwner(fresh.Path(), old)
		if after, err = s.copyTo(fresh); err == nil {
			err = s.replace(fresh, file, path)
		}
	}
	if err != nil {
		if fresh != nil {
			_ = fresh.Close()
		}
		_ = os.Remove(path + compactSuffix)
		return 0, 0, err
	}
	return old.Size(), after, nil
}

// copyTo fills and syncs fresh, and returns its size. The buckets' sequences
// are copied too, so no id is used again.
func (s *Store) copyTo(fresh *bolt.DB) (int64, error) {
	fresh.NoSync, fresh.AllocSize = true, 0
	if err := s.guard(func() error { return bolt.Compact(fresh, s.db, compactBatch) }); err != nil {
		return 0, err
	}
	fresh.NoSync = false
	if err := fresh.Sync(); err != nil {
		return 0, err
	}
	info, err := os.Stat(fresh.Path())
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// replace puts fresh at path and makes it the store's file. Both files are
// locked across the rename, so no other process gets in between.
func (s *Store) replace(fresh *bolt.DB, file *os.File, path string) error {
	s.swap.Lock()
	defer s.swap.Unlock()
	old, temp := s.db, fresh.Path()
	if err := old.View(func(tx *bolt.Tx) error { s.revisions += tx.ID(); return nil }); err != nil {
		return err
	}
	if runtime.GOOS == "windows" { // it renames no open file
		err := errors.Join(fresh.Close(), old.Close())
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
	s.db, s.spare = fresh, spare{file: file}
	_ = old.Close()
	// If this fails the caller closes fresh: a crash could bring the old file
	// back, so nothing more may be acknowledged.
	return folder.Sync()
}

// removeLeftover deletes the copy of a compaction that was killed.
func (s *Store) removeLeftover() {
	if path, err := filepath.EvalSymlinks(s.path); err == nil {
		_ = os.Remove(path + compactSuffix)
	}
}

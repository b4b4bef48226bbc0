package storage

import (
	"errors"
	"os"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterr "go.etcd.io/bbolt/errors"
)

// To grow its memory map, bbolt removes it and makes a larger one. If that fails it has none,
// and refuses every read and write until it is opened again. On Windows a full disk does that,
// since the file must be as large as the map. Elsewhere it takes a limit on memory.

// remap opens the file again if it has no map. The caller holds writing.
func (s *Store) remap() error {
	if !s.reopenFailed && !errors.Is(s.db.View(func(*bolt.Tx) error { return nil }), bolterr.ErrInvalidMapping) {
		return nil
	}
	if s.held.checkName() != nil {
		return nil // closing the file would lose it
	}
	s.swap.Lock()
	defer s.swap.Unlock()
	_ = s.db.Close()
	return s.reopen()
}

// reopen opens the store's file after db has been closed. If it fails, every call fails until
// remap succeeds. The caller holds writing and swap.
func (s *Store) reopen() error {
	closed := s.db
	_ = s.held.file.Close() // it is still open if the last try failed
	err := s.open(false)
	if s.reopenFailed = err != nil; s.reopenFailed {
		s.db = closed
		// A closed file would count as overwritten.
		s.held.file, _ = os.Open(s.name())
		s.held.headers = s.held.readHeaders()
	}
	return err
}

// awaitRemap reports whether a read that failed with err should be made again. It
// gives the writer a moment to remap, but not a lock: the reader may hold writing.
func awaitRemap(err error, tries int) bool {
	if !errors.Is(err, bolterr.ErrInvalidMapping) || tries >= 100 {
		return false
	}
	time.Sleep(5 * time.Millisecond)
	return true
}

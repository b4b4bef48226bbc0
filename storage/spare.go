package storage

import (
	"os"

	bolt "go.etcd.io/bbolt"
)

// spare is the end of the file, past the last page that bbolt has ever used.
// bbolt leaves it as a hole, so a commit that needs a new page must also sync
// the file system's record of it. Filling it with zeros does that once for many.
type spare struct {
	file   *os.File // bbolt's own
	filled int64    // up to this offset
}

// fill must run inside the write transaction, before it has allocated a page.
// It never grows the file, and a failure only costs the time it would have saved.
func (s *spare) fill(tx *bolt.Tx) {
	if s.filled-tx.Size() >= 4*pageSize {
		return
	}
	info, err := s.file.Stat()
	if err != nil {
		return
	}
	// A page per call: the kernel would cache one large write as a unit, which
	// is slower to sync.
	zeros, end := make([]byte, pageSize), min(tx.Size()+minGrowth, info.Size())
	for s.filled = max(s.filled, tx.Size()); err == nil && s.filled+pageSize <= end; s.filled += pageSize {
		_, err = s.file.WriteAt(zeros, s.filled)
	}
}

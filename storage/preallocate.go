package storage

import (
	"os"

	bolt "go.etcd.io/bbolt"
)

// preallocator writes zeros past the last page that bbolt has ever used. bbolt leaves
// that part of the file sparse, so a commit that needs a new page must also sync the
// file system's metadata. Zeroing ahead pays that cost once for many commits.
type preallocator struct {
	file   *os.File // bbolt's own
	filled int64    // up to this offset
}

// fill must run inside the write transaction, before it has allocated a page.
// It never grows the file, and a failure only costs the time it would have saved.
func (s *preallocator) fill(tx *bolt.Tx) {
	if s.filled-tx.Size() >= 4*pageSize {
		return
	}
	info, err := s.file.Stat()
	if err != nil {
		return
	}
	// A page per call: the kernel would cache one large write as a unit, which
	// is slower to sync.
	zeros := make([]byte, pageSize)
	end := min(tx.Size()+minGrowth, info.Size())
	for s.filled = max(s.filled, tx.Size()); err == nil && s.filled+pageSize <= end; s.filled += pageSize {
		_, err = s.file.WriteAt(zeros, s.filled)
	}
}

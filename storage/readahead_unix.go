//go:build unix

package storage

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// readAhead is for a transaction that reads many events in order. bbolt tells the kernel that
// its reads are random, so a file that is not cached would be read 4 KiB at a time.
func (t *txn) readAhead() {
	tx := t.tx.Tx()
	start := *(**byte)(unsafe.Pointer(&tx.DB().Info().Data))
	_ = unix.Madvise(unsafe.Slice(start, tx.Size()), unix.MADV_NORMAL) // only a hint
}

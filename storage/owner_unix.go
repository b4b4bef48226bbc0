//go:build unix

package storage

import (
	"os"
	"syscall"
)

// copyOwner gives path the owner of old, so that a compaction by root does not
// lock a service out of its database. For other users there is nothing to do.
func copyOwner(path string, old os.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = os.Lchown(path, int(stat.Uid), int(stat.Gid))
	}
}

package storage

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	bolt "go.etcd.io/bbolt"
)

// createBlank makes an empty bbolt file at path, unless something is there. bbolt would write
// the first pages in place, where a power cut can leave them torn and the file unusable.
//
// If this fails, as on a file system without hard links, opening the file creates it in
// place or reports the cause.
func createBlank(path string) {
	temp := path + ".new-" + rand.Text()[:6]
	defer os.Remove(temp) //nolint:errcheck // it may not have been made
	db, err := bolt.Open(temp, 0o600, &bolt.Options{PageSize: pageSize})
	if err == nil && db.Close() == nil {
		_ = nameIfAbsent(temp, path) // a plain rename could replace the file of a process that was quicker
	}
}

// syncOpened makes a file and its name durable, and must precede the first commit. The last
// writer may have been killed before its sync, or may have been cp. A commit would then
// overwrite pages that the file on disk still needs, or go to a file that a power cut removes.
func syncOpened(file *os.File) error {
	path := file.Name()
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		path = linked
	}
	err := file.Sync()
	if err == nil {
		err = syncFolder(filepath.Dir(path))
	}
	// A folder that we may not read cannot be synced, and its files still work.
	if err != nil && !errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("cannot sync the database: %w; check the disk, or choose another file with --db", err)
	}
	return nil
}

package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// syncFolder makes the names in a folder outlast a power cut. Windows has no such call, and
// some file systems refuse it.
func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := folder.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// makeFolder makes a private folder and any missing parents, so that they outlast a power cut.
func makeFolder(path string) error {
	parent := filepath.Dir(path)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || parent == path {
		return os.MkdirAll(path, 0o700)
	}
	if err := makeFolder(parent); err != nil {
		return err
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return err
	}
	return syncFolder(parent)
}

var errNameTaken = errors.New("exists already")

// checkAbsent returns an error unless nothing is at path. writer names what would write there.
func checkAbsent(path, writer string) error {
	switch _, err := os.Lstat(path); {
	case err == nil:
		return fmt.Errorf("%s %w, and %s never replaces a file; choose another name", path, errNameTaken, writer)
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	return nil
}

// putInPlace renames a finished file to path, unless that has been taken meanwhile, and syncs the name.
func putInPlace(temp, path, writer string) error {
	if err := checkAbsent(path, writer); err != nil {
		return err
	}
	if err := os.Rename(temp, path); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(path))
}

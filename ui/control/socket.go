// Package control carries an inspector.Service over a Unix socket, because
// bbolt lets no other process open the file while a listener holds it.
package control

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
)

// socketPath depends only on the user and the database's resolved path, so
// that a service and a login agree on it. A hash keeps it under the 104 bytes
// that a socket's path can have.
func socketPath(db string) (string, error) {
	dir, err := socketDir()
	if err != nil {
		return "", err
	}
	absolute, err := filepath.Abs(db)
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256([]byte(resolveLinks(absolute)))
	return filepath.Join(dir, hex.EncodeToString(sum[:10])+".sock"), nil
}

// makeSocketDir makes the folder of a socket if it is missing, and checks that it is private.
func makeSocketDir(socket string) error {
	dir := filepath.Dir(socket)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		if _, statErr := os.Lstat(dir); statErr != nil {
			return fmt.Errorf("cannot make the folder for the control socket: %w", err)
		}
	}
	return checkPrivate(dir)
}

// resolveLinks follows the links in a path whose end may not exist yet.
func resolveLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolveLinks(parent), filepath.Base(path))
	}
	return path
}

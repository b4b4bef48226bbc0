package control

import (
	"os"
	"path/filepath"
)

func socketDir() (string, error) {
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "hookloupe"), err
}

// checkPrivate has nothing to check: the folder inherits the profile's permissions.
func checkPrivate(string) error { return nil }

package config

import (
	"errors"
	"path/filepath"

	"github.com/adrg/xdg"
)

// checkOwner returns an error for a path outside the user's profile. By default,
// other users cannot write inside the profile, and can in most other folders.
func checkOwner(paths ...string) error {
	for _, path := range paths {
		if inHome, err := filepath.Rel(realPath(xdg.Home), path); err != nil || !filepath.IsLocal(inHome) {
			return errors.New("it is outside your home folder, where other users may be able to write")
		}
	}
	return nil
}

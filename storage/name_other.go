//go:build !windows

package storage

import "os"

// nameIfAbsent gives the file temp the name path too, unless that exists.
func nameIfAbsent(temp, path string) error { return os.Link(temp, path) }

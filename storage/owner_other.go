//go:build !unix

package storage

import "os"

// keepOwner does nothing here: a new file takes its rights from the folder.
func keepOwner(string, os.FileInfo) {}

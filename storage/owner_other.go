//go:build !unix

package storage

import "os"

// copyOwner does nothing here: a new file takes its rights from the folder.
func copyOwner(string, os.FileInfo) {}

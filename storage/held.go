package storage

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// What can happen to a file behind its store's back. Each reads on from "the database".
var (
	errRemoved     = errors.New("was deleted or moved")
	errReplaced    = errors.New("was replaced by another file")
	errOverwritten = errors.New("was overwritten")
)

// heldFile is the file that a store has open. It finds out whether a later process that
// opens the same name would still read what the store commits.
type heldFile struct {
	file     *os.File // bbolt's own
	name     string
	pageSize int64
	// headers is the start of bbolt's two meta pages after the last commit. A commit
	// rewrites one of them, and a program that copies over the file changes both.
	headers [2]metaHeader
}

// metaHeader is the part of a meta page that is used. It includes the commit's number and a checksum.
type metaHeader [80]byte

func (h *heldFile) readHeaders() (headers [2]metaHeader) {
	for i := range headers {
		_, _ = h.file.ReadAt(headers[i][:], int64(i)*h.pageSize) // what is missing stays zero, and so differs
	}
	return headers
}

// check returns what has happened to the file since the last commit, if anything.
func (h *heldFile) check() error {
	if h.readHeaders() != h.headers {
		return errOverwritten
	}
	return h.checkName()
}

// committed is check for after a commit, also one that failed.
func (h *heldFile) committed() error {
	headers := h.readHeaders()
	if headers[0] != h.headers[0] && headers[1] != h.headers[1] {
		return errOverwritten
	}
	h.headers = headers
	return h.checkName()
}

// checkName passes a name that cannot be looked up for any other reason than that it is gone.
func (h *heldFile) checkName() error {
	named, err := os.Stat(h.name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return errRemoved
	}
	// Both are read now, since some network file systems renumber their files.
	if held, heldErr := h.file.Stat(); err == nil && heldErr == nil && !os.SameFile(named, held) {
		return errReplaced
	}
	return nil
}

// Package syserr recognises the operating system's errors. On Windows most of syscall's
// E constants are made up, so errors.Is never finds them in a real error.
package syserr

import (
	"errors"
	"slices"
	"strings"
	"syscall"
)

// Is reports whether err is any of the Unix errors, or this system's equivalent.
func Is(err error, unix ...syscall.Errno) bool {
	return slices.ContainsFunc(withEquivalents(unix...), func(errno syscall.Errno) bool { return errors.Is(err, errno) })
}

// DiskFull reports whether err says that the disk is full, or the user's quota used up.
func DiskFull(err error) bool {
	// bbolt keeps only the text of an error from growing its file.
	return err != nil && slices.ContainsFunc(withEquivalents(syscall.ENOSPC, syscall.EDQUOT), func(errno syscall.Errno) bool {
		return errors.Is(err, errno) || strings.Contains(err.Error(), ": "+errno.Error())
	})
}

func withEquivalents(unix ...syscall.Errno) []syscall.Errno {
	all := slices.Clone(unix)
	for _, errno := range unix {
		all = append(all, equivalents[errno]...)
	}
	return all
}

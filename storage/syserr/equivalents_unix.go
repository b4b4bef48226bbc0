//go:build unix

package syserr

import "syscall"

var equivalents map[syscall.Errno][]syscall.Errno

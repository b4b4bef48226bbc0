package syserr

import (
	"syscall"

	"golang.org/x/sys/windows"
)

var equivalents = map[syscall.Errno][]syscall.Errno{
	syscall.EADDRINUSE:   {windows.WSAEADDRINUSE},
	syscall.ECONNREFUSED: {windows.WSAECONNREFUSED, windows.ERROR_CONNECTION_REFUSED},
	syscall.ECONNRESET:   {windows.WSAECONNRESET, windows.WSAECONNABORTED, windows.ERROR_NETNAME_DELETED},
	syscall.EDQUOT:       {windows.ERROR_DISK_QUOTA_EXCEEDED},
	syscall.EMFILE:       {windows.WSAEMFILE, windows.ERROR_TOO_MANY_OPEN_FILES},
	syscall.ENOMEM:       {windows.ERROR_NOT_ENOUGH_MEMORY, windows.ERROR_COMMITMENT_LIMIT},
	syscall.ENOSPC:       {windows.ERROR_DISK_FULL, windows.ERROR_HANDLE_DISK_FULL},
	syscall.EPIPE:        {windows.ERROR_BROKEN_PIPE, windows.ERROR_NO_DATA, windows.WSAESHUTDOWN},
}

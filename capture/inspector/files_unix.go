//go:build unix

package inspector

import (
	"math"
	"syscall"
)

// openFileLimit is how many files the process may open. Go has raised it to the hard limit.
func openFileLimit() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt32
	}
	return int(min(limit.Cur, math.MaxInt32))
}

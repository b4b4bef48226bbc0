//go:build unix

package termtest

import "syscall"

func controllingTerminalAttr() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Setctty: true}
}

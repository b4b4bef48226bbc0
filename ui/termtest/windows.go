//go:build windows

package termtest

import "syscall"

func controllingTerminalAttr() *syscall.SysProcAttr { return nil }

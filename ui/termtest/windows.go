//go:build windows

package termtest

import "syscall"

func controlling() *syscall.SysProcAttr { return nil }

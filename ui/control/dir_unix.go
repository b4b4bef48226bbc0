//go:build unix

package control

import (
	"fmt"
	"os"
	"syscall"
)

// socketDir ignores TMPDIR and XDG_RUNTIME_DIR, which differ between a service and a login.
func socketDir() (string, error) { return fmt.Sprintf("/tmp/hookloupe-%d", os.Getuid()), nil }

func checkPrivate(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if !info.IsDir() || info.Mode().Perm() != 0o700 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return fmt.Errorf("%s must be a folder of yours with mode 0700, to hold the control socket; remove it", dir)
	}
	return nil
}

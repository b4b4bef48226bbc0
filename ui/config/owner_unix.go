//go:build unix

package config

import (
	"fmt"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// checkOwner returns an error if another user owns one of the paths, or can write to it.
func checkOwner(paths ...string) error {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		stat := info.Sys().(*syscall.Stat_t)
		if int(stat.Uid) != os.Getuid() {
			return fmt.Errorf("another user owns %s", path)
		}
		if info.Mode()&0o002 != 0 || info.Mode()&0o020 != 0 && !isPersonalGroup(int(stat.Gid)) {
			return fmt.Errorf("other users can write to %s ('chmod go-w' changes that)", path)
		}
	}
	return nil
}

// isPersonalGroup reports whether gid is the group that is named after the user.
// Systems that give each user such a group make new files writable by it.
func isPersonalGroup(gid int) bool {
	me, err := user.Current()
	if err != nil || me.Gid != strconv.Itoa(gid) {
		return false
	}
	group, err := user.LookupGroupId(me.Gid)
	return err == nil && group.Name == me.Username
}

package storage

import "syscall"

// nameIfAbsent renames temp to path, unless that exists. A hard link would not do: temp
// could not be removed once another process has opened the file.
func nameIfAbsent(temp, path string) error {
	from, err := syscall.UTF16PtrFromString(temp)
	if err != nil {
		return err
	}
	to, err := syscall.UTF16PtrFromString(path)
	if err != nil {
		return err
	}
	return syscall.MoveFile(from, to)
}

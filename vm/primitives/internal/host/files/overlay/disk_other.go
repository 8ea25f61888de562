//go:build !linux && !darwin

package overlay

import (
	"io/fs"
	"syscall"
)

// addDetails has no owners or inodes to add on this system.
func addDetails(*Info, string, bool) {}

func access(path string, want Permission) error {
	info, err := stat(path, true)
	if err == nil && want&^Permission(info.Mode.Perm()>>6) != 0 {
		return syscall.EACCES
	}
	return err
}

// Umask returns the permissions that the process withholds from new files.
func Umask() fs.FileMode { return 0o022 }

func space(string) ([]int64, error) { return nil, nil }

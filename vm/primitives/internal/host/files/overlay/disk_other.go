//go:build !linux && !darwin

package overlay

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// addDetails has no owners or inodes to add on this system.
func addDetails(*Info, string, bool) {}

func access(path string, want Permission) error {
	info, err := stat(path, true)
	if err == nil && want&^Permission(info.Mode.Perm()>>6)&^runnable(path) != 0 {
		return syscall.EACCES
	}
	return err
}

// runnable goes by the suffix, as Windows does.
func runnable(path string) Permission {
	if slices.Contains([]string{".exe", ".com", ".bat", ".cmd"}, strings.ToLower(filepath.Ext(path))) {
		return Execute
	}
	return 0
}

// Umask returns the permissions that the process withholds from new files.
func Umask() fs.FileMode { return 0o022 }

func space(string) ([]int64, error) { return nil, nil }

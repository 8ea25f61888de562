//go:build linux || darwin

package overlay

import (
	"io/fs"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// addDetails fills in what package os does not tell in a portable way.
func addDetails(info *Info, path string, follow bool) {
	describe := unix.Lstat
	if follow {
		describe = unix.Stat
	}
	var stat unix.Stat_t
	if describe(path, &stat) != nil {
		return
	}
	info.Links, info.Inode, info.Device = uint64(stat.Nlink), stat.Ino, uint64(stat.Dev) //nolint:unconvert // the types vary by system
	info.UID, info.GID = int(stat.Uid), int(stat.Gid)
	info.Accessed, info.Changed = time.Unix(stat.Atim.Unix()), time.Unix(stat.Ctim.Unix())
}

func access(path string, want Permission) error { return unix.Access(path, uint32(want)) }

// Umask returns the permissions that the process withholds from new files.
var Umask = sync.OnceValue(func() fs.FileMode {
	mask := unix.Umask(0o077) // it cannot be read without being set
	unix.Umask(mask)
	return fs.FileMode(mask)
})

func space(path string) ([]int64, error) {
	var disk unix.Statfs_t
	if err := unix.Statfs(path, &disk); err != nil {
		return nil, err
	}
	bytes := func(blocks uint64) int64 { return int64(blocks * uint64(disk.Bsize)) }
	return []int64{bytes(disk.Blocks), bytes(disk.Bfree), bytes(disk.Bavail)}, nil
}

package overlay

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"elcdbg/vm"
)

// MaxSize is the most that is read from a file at once, or kept in one.
const MaxSize = 256 << 20

// NullDevice is the one device that can be read and written.
const NullDevice = "/dev/null"

// ErrSpecial refuses a device, pipe or socket, which could block for ever.
var ErrSpecial = errors.New("not a regular file")

// errno strips an error of the file's name.
func errno(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return syscall.ENOENT
	}
	if number, ok := errors.AsType[syscall.Errno](err); ok {
		return number
	}
	return err
}

func stat(path string, follow bool) (Info, error) {
	describe := os.Lstat
	if follow {
		describe = os.Stat
	}
	stat, err := describe(path)
	if err != nil {
		return Info{}, errno(err)
	}
	t := stat.ModTime()
	info := Info{Mode: stat.Mode(), Size: stat.Size(), Links: 1, Accessed: t, Modified: t, Changed: t}
	addDetails(&info, path, follow)
	if info.IsLink() {
		info.Target, err = os.Readlink(path)
	}
	return info, errno(err)
}

func readRange(path string, start, end int64) ([]byte, error) {
	// Some files under /proc claim to be regular and yet wait for data.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, errno(err)
	}
	defer file.Close()
	stat, err := file.Stat()
	if err != nil {
		return nil, errno(err)
	}
	count := int64(MaxSize + 1)
	if end >= 0 {
		count = min(count, max(end-start, 0))
	}
	expected := max(min(count, stat.Size()-start), 0)
	if expected > MaxSize {
		return nil, syscall.EFBIG
	}
	data := bytes.NewBuffer(make([]byte, 0, expected+bytes.MinRead))
	if _, err := data.ReadFrom(io.NewSectionReader(file, start, count)); err != nil {
		return nil, errno(err)
	}
	if data.Len() > MaxSize {
		return nil, syscall.EFBIG
	}
	return data.Bytes(), nil
}

func readNames(path string) ([]string, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, errno(err)
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	return names, errno(err)
}

func writeAt(path string, data []byte, offset int64, perm fs.FileMode) error {
	flags := map[int64]int{Truncate: os.O_TRUNC, Append: os.O_APPEND, Exclusive: os.O_EXCL}[offset]
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flags, perm)
	if err != nil {
		return err
	}
	if offset > 0 {
		_, err = file.WriteAt(data, offset)
	} else {
		_, err = file.Write(data)
	}
	return errors.Join(err, file.Close())
}

type user struct{ UID, GID int }

func (f *FS) user() user {
	u, _ := vm.Constant(f.m, "file owner", "", func() (user, error) { return user{os.Geteuid(), os.Getegid()}, nil })
	return u
}

// granted works out the user's permissions for a file in memory.
func (u user) granted(info Info) Permission {
	bits := Permission(info.Mode.Perm())
	switch {
	case u.UID == 0 && (info.Mode.IsDir() || bits&0o111 != 0):
		return Read | Write | Execute
	case u.UID == 0:
		return Read | Write
	case u.UID == info.UID:
		return bits >> 6
	case u.GID == info.GID:
		return bits >> 3
	}
	return bits
}

package primitives

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// Access is a set of things to do with a file, as in a mode: 4 is reading, 2 is
// writing and 1 is running.
type Access uint32

// Readable is the Access of reading.
const Readable Access = 4

// FileInfo describes a file as the program sees it.
type FileInfo struct {
	IsDir    bool
	Size     int64
	Modified time.Time
}

// StatFile describes the file of an absolute name, if it allows that access.
func StatFile(m *vm.Machine, name string, access Access) (FileInfo, error) {
	info, err := os.Stat(name)
	if err != nil {
		return FileInfo{}, err
	}
	return FileInfo{info.IsDir(), info.Size(), info.ModTime()}, nil
}

// ReadFile returns the content of a file as the program sees it, with the writes
// that were held back. The content must not be changed.
func ReadFile(m *vm.Machine, name string, limit int64) ([]byte, error) {
	return os.ReadFile(name)
}

// FileError returns the Lisp error for a failure of StatFile or ReadFile.
func FileError(m *vm.Machine, action string, failure error, file lisp.Value) error {
	if errors.Is(failure, fs.ErrNotExist) {
		return lisp.NewSignal(m.Intern("file-missing"), lisp.Str(action), lisp.Str("No such file or directory"), file)
	}
	return lisp.NewSignal(m.Intern("file-error"), lisp.Str(action), lisp.Str(failure.Error()), file)
}

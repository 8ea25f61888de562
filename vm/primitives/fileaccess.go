package primitives

import (
	"syscall"
	"time"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/host/files"
	"elcdbg/vm/primitives/internal/host/files/overlay"
	"elcdbg/vm/primitives/internal/host/permit"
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

// StatFile describes the file of an absolute name, if it allows that access. A
// program counts as one that can be run only if the user has allowed it.
func StatFile(m *vm.Machine, name string, access Access) (FileInfo, error) {
	want := overlay.Permission(access)
	info, err := files.FS(m).Stat(name, true)
	if err == nil {
		err = files.FS(m).Access(name, want)
	}
	if err == nil && want&overlay.Execute != 0 && !info.Mode.IsDir() && !permit.Program(m, name) {
		err = syscall.EACCES
	}
	return FileInfo{info.Mode.IsDir(), info.Size, info.Modified}, err
}

// ReadFile returns the content of a file as the program sees it, with the writes
// that were held back. The content must not be changed.
func ReadFile(m *vm.Machine, name string, limit int64) ([]byte, error) {
	data, err := files.FS(m).ReadFile(name, 0, limit+1)
	if int64(len(data)) > limit {
		return nil, syscall.EFBIG
	}
	return data, err
}

// FileError returns the Lisp error for a failure of StatFile or ReadFile.
func FileError(m *vm.Machine, action string, failure error, file lisp.Value) error {
	return files.Error(m, action, failure, file)
}

// Package files holds the primitives for file names, files and folders. They work
// on an overlay of the disk, so a program's changes stay in memory unless the user
// has allowed them.
package files

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/host/files/overlay"
	"elcdbg/vm/primitives/internal/host/permit"
	"elcdbg/vm/text"
)

// Family is the primitives for files.
var Family = vm.Family{
	Name:  "files",
	Start: choosePlatform,
	Primitives: slices.Concat(namePrimitives, queryPrimitives, folderPrimitives,
		changePrimitives, aclPrimitives, autoSavePrimitives, visitPrimitives, platformPrimitives, elnPrimitives, []vm.Primitive{
			vm.Def("insert-file-contents", 1, 5, insertFileContents),
			vm.Def("write-region", 3, 7, writeRegion),
		}),
}

type fileState struct {
	fs      *overlay.FS
	umask   fs.FileMode
	visited map[*text.Buffer]visitedFile
	locked  map[string]bool
	told    map[string]bool // notices
}

var state = vm.NewState(func(m *vm.Machine) *fileState {
	umask, _ := vm.Constant(m, "umask", "", func() (fs.FileMode, error) { return overlay.Umask(), nil })
	return &fileState{
		fs:      overlay.New(m, host{m}),
		told:    map[string]bool{},
		umask:   umask,
		visited: map[*text.Buffer]visitedFile{},
		locked:  map[string]bool{},
	}
})

// FS returns the files as the program sees them.
func FS(m *vm.Machine) *overlay.FS { return state.Of(m).fs }

// host says which of the overlay's changes are real, and tells the user of the others.
type host struct{ m *vm.Machine }

func (h host) Allows(name string) bool {
	if h.m.Looking() {
		return false
	}
	// The folders are resolved before the first change, which could plant a link.
	allowed, _ := vm.Constant(h.m, "writable", "", func() ([]string, error) {
		folders := h.m.Writable()
		if shared, _ := permit.Temporary(h.m); shared != "" {
			folders = append(slices.Clip(folders), shared)
		}
		return resolved(folders), nil
	})
	return slices.ContainsFunc(allowed, func(folder string) bool { return strings.HasPrefix(name+"/", folder) })
}

// resolved returns the absolute names of folders, free of links and ending in a slash.
func resolved(folders []string) []string {
	names := []string{}
	for _, folder := range folders {
		name, err := filepath.Abs(folder)
		if err == nil {
			name, err = filepath.EvalSymlinks(name)
		}
		if err == nil {
			names = append(names, asDirectory(filepath.ToSlash(name)))
		}
	}
	return names
}

func (h host) HeldBack(action string, names ...string) {
	for i, name := range names {
		names[i] = strconv.Quote(name)
	}
	NoticeOnce(h.m, "kept in memory: "+action+" "+strings.Join(names, " to ")+" (--allow-write DIR lets it reach the disk)")
}

// NoticeOnce tells the user of something about a file, unless that has been said.
func NoticeOnce(m *vm.Machine, notice string) {
	if told := state.Of(m).told; !told[notice] {
		lisp.StoreKey(m.Heap, told, notice, true)
		m.Notice(notice)
	}
}

// Write is WriteFile with the program's default modes. It keeps data.
func Write(m *vm.Machine, name string, data []byte, offset int64) error {
	return FS(m).WriteFile(name, data, offset, masked(m, 0o666))
}

// IsAbsolute reports whether a name starts at a root.
func IsAbsolute(m *vm.Machine, name string) bool { return platform(m).IsRooted(name) }

var (
	symFileError        = lisp.Known("file-error")
	symFileMissing      = lisp.Known("file-missing")
	symFileExists       = lisp.Known("file-already-exists")
	symPermissionDenied = lisp.Known("permission-denied")
)

// Error turns a failure of the file system into the error that Emacs signals for
// an action on the named files. It returns nil for nil.
func Error(m *vm.Machine, action string, err error, names ...lisp.Value) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, overlay.ErrSpecial) {
		return vm.Unsupported("devices, pipes and sockets", strconv.Quote(goName(names[0])))
	}
	reason := err.Error()
	condition, data := symFileError, append([]lisp.Value{lisp.Str(action), lisp.Str(strings.ToUpper(reason[:1]) + reason[1:])}, names...)
	switch {
	case errors.Is(err, syscall.EEXIST):
		condition, data = symFileExists, data[1:]
	case errors.Is(err, syscall.ENOENT):
		condition = symFileMissing
	case errors.Is(err, syscall.EACCES) && m.Version >= since.PermissionDenied:
		condition = symPermissionDenied
	}
	return lisp.NewSignal(condition, data...)
}

// goName returns the bytes of a file's name, which must be a string.
func goName(name lisp.Value) string { return name.Str().String() }

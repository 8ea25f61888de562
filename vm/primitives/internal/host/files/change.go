package files

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/host/files/overlay"
	"elcdbg/vm/primitives/internal/host/system"
)

var changePrimitives = []vm.Primitive{
	vm.Def("make-directory-internal", 1, 1, makeDirectory),
	vm.Def("delete-directory-internal", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		name, err := expandAsFile(m, a[0])
		if err != nil {
			return lisp.Nil, err
		}
		return lisp.Nil, Error(m, "Removing directory", FS(m).Remove(goName(name), true), name)
	}),
	vm.Def("delete-file", 1, 2, deleteFile),
	vm.Def("delete-file-internal", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		name, err := Expand(m, a[0], lisp.Nil)
		if err != nil {
			return lisp.Nil, err
		}
		return lisp.Nil, unlink(m, name)
	}),
	transfer("copy-file", 6, copyFile),
	transfer("rename-file", 3, renameFile),
	transfer("add-name-to-file", 3, func(m *vm.Machine, a []lisp.Value) error {
		return link(m, a, "Adding new name", "make it a new name", FS(m).Link)
	}),
	vm.Def("make-symbolic-link", 2, 3, makeSymbolicLink),
	onFile("set-file-modes", 2, 3, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		bits, err := lisp.CheckFixnum(a[1])
		if err != nil {
			return lisp.Nil, err
		}
		return lisp.Nil, Error(m, "Doing chmod", FS(m).Chmod(goName(a[0]), a[2].IsNil(), modeOf(bits)), a[0])
	}),
	onFile("set-file-times", 1, 3, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		t, err := system.Time(m, a[1])
		if err != nil {
			return lisp.Nil, err
		}
		return lisp.T, Error(m, "Setting file times", FS(m).Chtimes(goName(a[0]), a[2].IsNil(), t), a[0])
	}),
	vm.Def("default-file-modes", 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		return lisp.Int(masked(m, fs.ModePerm)), nil
	}),
	vm.Def("set-default-file-modes", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		bits, err := lisp.CheckFixnum(a[0])
		if err == nil {
			lisp.Store(m.Heap, &state.Of(m).umask, fs.FileMode(^bits).Perm())
		}
		return lisp.Nil, err
	}),
	vm.Def("make-temp-file-internal", 4, 4, makeTempFile),
	vm.Def("unix-sync", 0, 0, vm.Always(lisp.Nil)), // no write is left waiting
}

var (
	symMakeDirectory    = lisp.Known("make-directory-internal")
	symDeleteFile       = lisp.Known("delete-file")
	symDeleteDirectory  = lisp.Known("delete-directory")
	symCopyDirectory    = lisp.Known("copy-directory")
	symMakeSymbolicLink = lisp.Known("make-symbolic-link")
	symUseTrash         = lisp.Known("delete-by-moving-to-trash")
	symMoveToTrash      = lisp.Known("move-file-to-trash")
	symYesOrNo          = lisp.Known("yes-or-no-p")
)

// masked returns the permissions that a new file gets if it asks for perm.
func masked(m *vm.Machine, perm fs.FileMode) fs.FileMode { return perm &^ state.Of(m).umask }

func makeDirectory(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	name, err := Expand(m, a[0], lisp.Nil)
	if err != nil {
		return lisp.Nil, err
	}
	if m.Version < since.MakeDirectoryInLisp {
		if v, done, err := delegate(m, symMakeDirectory, []lisp.Value{name}, name); done {
			return v, err
		}
	}
	return lisp.Nil, Error(m, "Creating directory", FS(m).Mkdir(goName(name), masked(m, fs.ModePerm)), name)
}

func deleteFile(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if folder, err := isRealFolder(m, a[0]); err != nil {
		return lisp.Nil, err
	} else if folder {
		return lisp.Nil, lisp.NewSignal(symFileError, lisp.Str("Removing old name: is a directory"), a[0])
	}
	name, err := Expand(m, a[0], lisp.Nil)
	if err != nil {
		return lisp.Nil, err
	}
	if v, done, err := delegate(m, symDeleteFile, []lisp.Value{name, a[1]}, name); done {
		return v, err
	}
	if a[1].IsTrue() && m.Value(symUseTrash).IsTrue() {
		return m.Call(symMoveToTrash, name)
	}
	return lisp.Nil, unlink(m, name)
}

// isRealFolder reports whether a file, which may have a handler, is a folder and no link to one.
func isRealFolder(m *vm.Machine, name lisp.Value) (bool, error) {
	folder, err := m.CallPrimitive("file-directory-p", name)
	if err != nil || folder.IsNil() {
		return false, err
	}
	target, err := m.CallPrimitive("file-symlink-p", name)
	return target.IsNil(), err
}

func unlink(m *vm.Machine, name lisp.Value) error {
	if err := FS(m).Remove(goName(name), false); !errors.Is(err, syscall.ENOENT) {
		return Error(m, "Removing old name", err, name)
	}
	return nil
}

// transfer defines a primitive from one file to another. The body gets both names expanded.
func transfer(name string, most int, body func(m *vm.Machine, a []lisp.Value) error) vm.Primitive {
	operation := lisp.Known(name)
	return vm.Def(name, 2, most, func(m *vm.Machine, a []lisp.Value) (v lisp.Value, err error) {
		a = slices.Clone(a)
		if a[0], err = Expand(m, a[0], lisp.Nil); err != nil {
			return lisp.Nil, err
		}
		source := a[0]
		if name == "rename-file" {
			if source, err = m.CallPrimitive("directory-file-name", source); err != nil {
				return lisp.Nil, err
			}
		}
		if a[1], err = destination(m, source, a[1]); err != nil {
			return lisp.Nil, err
		}
		if v, done, err := delegate(m, operation, a, a[0], a[1]); done {
			return v, err
		}
		return lisp.Nil, body(m, a)
	})
}

// destination expands a new name. One that ends in a slash is the folder to go into.
func destination(m *vm.Machine, source, name lisp.Value) (lisp.Value, error) {
	if name.IsString() && source.IsString() && strings.HasSuffix(goName(name), "/") {
		return Expand(m, nameLike(nondirectory(goName(source)), source), name)
	}
	return Expand(m, name, lisp.Nil)
}

// mayReplace fails if a file exists, unless ok says to go on or, as a number, to ask the user.
func mayReplace(m *vm.Machine, name, ok lisp.Value, action string) error {
	info, err := FS(m).Stat(goName(name), false)
	switch {
	case err != nil, ok.IsTrue() && !ok.IsFixnum():
		return nil
	case info.Mode.IsDir():
		return lisp.NewSignal(symFileError, lisp.Str("File is a directory"), name)
	case ok.IsFixnum():
		answer, err := m.Call(symYesOrNo, lisp.Str("File "+goName(name)+" already exists; "+action+" anyway? "))
		if err != nil || answer.IsTrue() {
			return err
		}
	}
	return lisp.NewSignal(symFileExists, lisp.Str("File already exists"), name)
}

func copyFile(m *vm.Machine, a []lisp.Value) error {
	f, from, to := FS(m), goName(a[0]), goName(a[1])
	keepTime, keepModes := a[3].IsTrue(), a[5].IsTrue()
	data, err := f.ReadFile(from, 0, -1)
	if errors.Is(err, syscall.EISDIR) {
		return Error(m, "Non-regular file", err, a[0])
	}
	info, statErr := f.Stat(from, true)
	if err := cmp.Or(err, statErr); err != nil {
		return Error(m, "Opening input file", err, a[0])
	}
	if err := cmp.Or(mayReplace(m, a[1], a[2], "copy to it"), m.Reserve(len(data))); err != nil {
		return err
	}
	if old, err := f.Stat(to, true); err == nil && old.Inode != 0 && old.Inode == info.Inode && old.Device == info.Device {
		return Error(m, "Input and output files are the same", errors.New("success"), a[0], a[1])
	}
	if err := f.WriteFile(to, data, overlay.Truncate, masked(m, info.Mode.Perm())); err != nil {
		return Error(m, "Opening output file", err, a[1])
	}
	if keepModes {
		if err := f.Chmod(to, true, modeOf(modeBits(info.Mode))); err != nil {
			return Error(m, "Doing chmod", err, a[1])
		}
	}
	if keepTime {
		return Error(m, "Resetting file times", f.Chtimes(to, true, info.Modified), a[1])
	}
	return nil
}

func renameFile(m *vm.Machine, a []lisp.Value) error {
	if _, err := FS(m).Stat(goName(a[0]), false); err != nil {
		return Error(m, "Renaming", err, a[0], a[1])
	}
	if err := mayReplace(m, a[1], a[2], "rename to it"); err != nil {
		return err
	}
	if err := FS(m).Rename(goName(a[0]), goName(a[1])); !errors.Is(err, syscall.EXDEV) {
		return Error(m, "Renaming", err, a[0], a[1])
	}
	return moveByCopying(m, a[0], a[1])
}

func moveByCopying(m *vm.Machine, from, to lisp.Value) error {
	info, _, err := statIfThere(m, from, false)
	switch {
	case err != nil:
	case info.Mode.IsDir():
		if _, err = m.Call(symCopyDirectory, from, to, lisp.T, lisp.Nil); err == nil {
			_, err = m.Call(symDeleteDirectory, from, lisp.T)
		}
		return err
	case info.IsLink():
		_, err = makeSymbolicLink(m, []lisp.Value{lisp.Str(info.Target), to, lisp.T})
	default:
		err = copyFile(m, []lisp.Value{from, to, lisp.T, lisp.T, lisp.T, lisp.T})
	}
	if err != nil {
		return err
	}
	return unlink(m, from)
}

func link(m *vm.Machine, a []lisp.Value, action, question string, create func(old, name string) error) error {
	err := create(goName(a[0]), goName(a[1]))
	if errors.Is(err, syscall.EEXIST) {
		if err := mayReplace(m, a[1], a[2], question); err != nil {
			return err
		}
		if err = FS(m).Remove(goName(a[1]), false); err == nil {
			err = create(goName(a[0]), goName(a[1]))
		}
	}
	return Error(m, action, err, a[0], a[1])
}

func makeSymbolicLink(m *vm.Machine, a []lisp.Value) (v lisp.Value, err error) {
	if _, err := lisp.CheckString(a[0]); err != nil {
		return lisp.Nil, err
	}
	a = slices.Clone(a)
	if a[2].IsFixnum() {
		a[0] = nameLike(expandHome(m, strings.TrimPrefix(goName(a[0]), "/:")), a[0])
	}
	if a[1], err = destination(m, a[0], a[1]); err != nil {
		return lisp.Nil, err
	}
	if v, done, err := delegate(m, symMakeSymbolicLink, a, a[1]); done {
		return v, err
	}
	return lisp.Nil, link(m, a, "Making symbolic link", "make it a link", FS(m).Symlink)
}

// makeTempFile makes a file if its second argument is nil, only a name if that
// is 0, and else a folder.
func makeTempFile(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	for _, part := range []lisp.Value{a[0], a[2]} {
		if _, err := lisp.CheckString(part); err != nil {
			return lisp.Nil, err
		}
	}
	letters, err := vm.Take(m, "random name", "", randomLetters)
	if err != nil {
		return lisp.Nil, err
	}
	name := nameLike(goName(a[0])+letters+goName(a[2]), a[0], a[2])
	if a[1] == lisp.Int(0) {
		return name, nil
	}
	full, err := Expand(m, name, lisp.Nil)
	if err != nil {
		return lisp.Nil, err
	}
	if a[1].IsTrue() {
		return name, Error(m, "Creating directory with prefix", FS(m).Mkdir(goName(full), masked(m, 0o700)), a[0])
	}
	if err := FS(m).WriteFile(goName(full), nil, overlay.Exclusive, masked(m, 0o600)); err != nil {
		return lisp.Nil, Error(m, "Creating file with prefix", err, a[0])
	}
	if a[3].IsString() {
		_, err = m.CallPrimitive("write-region", a[3], lisp.Nil, full, lisp.Nil, lisp.Int(0))
	}
	return name, err
}

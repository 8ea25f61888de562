package files

import (
	"cmp"
	"errors"
	"io/fs"
	"math/big"
	"strings"
	"syscall"
	"unicode"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/host/files/overlay"
	"elcdbg/vm/primitives/internal/host/permit"
	"elcdbg/vm/primitives/internal/host/system"
)

var queryPrimitives = []vm.Primitive{
	fileTest("file-exists-p", permits(0)),
	fileTest("file-readable-p", permits(overlay.Read)),
	onFile("file-executable-p", 1, 1, isExecutable),
	fileTest("file-writable-p", isWritable),
	fileTest("file-directory-p", isFolder),
	fileTest("file-accessible-directory-p", func(f *overlay.FS, name string) bool {
		return isFolder(f, name) && f.Access(name, overlay.Execute) == nil
	}),
	fileTest("file-regular-p", func(f *overlay.FS, name string) bool {
		info, err := f.Stat(asFile(name), true)
		return err == nil && info.Mode.IsRegular()
	}),
	fileTest("file-name-case-insensitive-p", ignoresCase),
	onFile("file-symlink-p", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if info, err := FS(m).Stat(goName(a[0]), false); err == nil && info.IsLink() {
			return lisp.Str(info.Target), nil
		}
		return lisp.Nil, nil
	}),
	onFile("file-modes", 1, 2, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		info, ok, err := statIfThere(m, a[0], a[1].IsNil())
		if !ok {
			return lisp.Nil, err
		}
		return lisp.Int(modeBits(info.Mode)), nil
	}),
	vm.Def("access-file", 2, 2, accessFile),
	vm.Def("file-newer-than-file-p", 2, 2, fileNewer),
	vm.Def("file-attributes", 1, 2, fileAttributes),
	vm.Def("file-attributes-lessp", 2, 2, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return m.CallPrimitive("string-lessp", a[0].Car(), a[1].Car())
	}),
	onFile("file-system-info", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		sizes, err := FS(m).Space(goName(a[0]))
		var list lisp.ListBuilder
		for _, size := range sizes {
			list.Add(lisp.Integer(size))
		}
		return list.List(), Error(m, "Getting attributes", err, a[0])
	}),
}

var (
	symAccessFile     = lisp.Known("access-file")
	symFileNewer      = lisp.Known("file-newer-than-file-p")
	symFileAttributes = lisp.Known("file-attributes")
	symExecPath       = lisp.Known("exec-path")
	symInteger        = lisp.Known("integer")
)

func fileTest(name string, test func(f *overlay.FS, name string) bool) vm.Primitive {
	return onFile(name, 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return lisp.Bool(test(FS(m), goName(a[0]))), nil
	})
}

func permits(want overlay.Permission) func(*overlay.FS, string) bool {
	return func(f *overlay.FS, name string) bool { return f.Access(name, want) == nil }
}

// isExecutable denies it of the programs in exec-path that may not be started.
func isExecutable(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	name := goName(a[0])
	if FS(m).Access(name, overlay.Execute) != nil {
		return lisp.Nil, nil
	}
	for folder := range m.Value(symExecPath).Items {
		if folder.IsString() && asDirectory(goName(folder)) == directory(name) && !isFolder(FS(m), name) {
			return lisp.Bool(permit.Program(m, name)), nil
		}
	}
	return lisp.T, nil
}

func isFolder(f *overlay.FS, name string) bool {
	info, err := f.Stat(name, true)
	return err == nil && info.Mode.IsDir()
}

func isWritable(f *overlay.FS, name string) bool {
	err := f.Access(name, overlay.Write)
	if errors.Is(err, syscall.ENOENT) {
		err = f.Access(directory(name), overlay.Write|overlay.Execute)
	}
	return err == nil
}

// ignoresCase tries the nearest file that exists under the opposite case.
func ignoresCase(f *overlay.FS, name string) bool {
	for name = asFile(name); name != asFile(directory(name)); name = asFile(directory(name)) {
		other := directory(name) + strings.Map(unicode.SimpleFold, nondirectory(name))
		if info, err := f.Stat(name, false); err == nil && other != name {
			twin, err := f.Stat(other, false)
			return err == nil && twin.Inode == info.Inode
		}
	}
	return false
}

// statIfThere describes a file, whose absence is no error.
func statIfThere(m *vm.Machine, name lisp.Value, follow bool) (info overlay.Info, ok bool, err error) {
	info, err = FS(m).Stat(goName(name), follow)
	if errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ENOTDIR) {
		return info, false, nil
	}
	return info, err == nil, Error(m, "Getting attributes", err, name)
}

func accessFile(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	name, err := Expand(m, a[0], lisp.Nil)
	if err != nil {
		return lisp.Nil, err
	}
	action, err := lisp.CheckString(a[1])
	if err != nil {
		return lisp.Nil, err
	}
	if v, done, err := delegate(m, symAccessFile, []lisp.Value{name, a[1]}, name); done {
		return v, err
	}
	return lisp.Nil, Error(m, action.String(), FS(m).Access(goName(name), overlay.Read), a[0])
}

// expandAsFile expands a name, and takes any slash off its end.
func expandAsFile(m *vm.Machine, name lisp.Value) (lisp.Value, error) {
	name, err := Expand(m, name, lisp.Nil)
	if err != nil || !strings.HasSuffix(goName(name), "/") {
		return name, err
	}
	return m.CallPrimitive("directory-file-name", name)
}

func fileNewer(m *vm.Machine, a []lisp.Value) (v lisp.Value, err error) {
	names := make([]lisp.Value, 2)
	for i := range names {
		if names[i], err = expandAsFile(m, a[i]); err != nil {
			return lisp.Nil, err
		}
	}
	if v, done, err := delegate(m, symFileNewer, names, names...); done {
		return v, err
	}
	first, ok, err := statIfThere(m, names[0], true)
	if !ok {
		return lisp.Nil, err
	}
	second, ok, err := statIfThere(m, names[1], true)
	return lisp.Bool(!ok || first.Modified.After(second.Modified)), err
}

func fileAttributes(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	name, failed, err := m.ConditionCase(lisp.T, func() (lisp.Value, error) { return Expand(m, a[0], lisp.Nil) })
	if failed || err != nil {
		return lisp.Nil, err
	}
	args := []lisp.Value{name}
	if a[1].IsTrue() {
		args = append(args, a[1])
	}
	if v, done, err := delegate(m, symFileAttributes, args, name); done {
		return v, err
	}
	return attributes(m, name, a[1])
}

func attributes(m *vm.Machine, name, idFormat lisp.Value) (lisp.Value, error) {
	info, ok, err := statIfThere(m, name, false)
	if !ok {
		return lisp.Nil, err
	}
	kind, user, group := lisp.Bool(info.Mode.IsDir()), lisp.Int(info.UID), lisp.Int(info.GID)
	if info.IsLink() {
		kind = lisp.Str(info.Target)
	}
	if idFormat.IsTrue() && idFormat != symInteger {
		user, group = cmp.Or(system.UserName(m, info.UID), user), cmp.Or(system.GroupName(m, info.GID), group)
	}
	return lisp.List(kind, unsigned(info.Links), user, group,
		system.TimeValue(m, info.Accessed), system.TimeValue(m, info.Modified), system.TimeValue(m, info.Changed),
		lisp.Integer(info.Size), lisp.Str(modeString(info.Mode)), lisp.T, unsigned(info.Inode), unsigned(info.Device)), nil
}

func unsigned(n uint64) lisp.Value { return lisp.BigInteger(new(big.Int).SetUint64(n)) }

// specialBits are the permissions that Go keeps elsewhere than Unix, with their
// places and letters in the mode that ls shows.
var specialBits = []struct {
	mode    fs.FileMode
	bit, at int
	letters string
}{{fs.ModeSetuid, 0o4000, 3, "Ss"}, {fs.ModeSetgid, 0o2000, 6, "Ss"}, {fs.ModeSticky, 0o1000, 9, "Tt"}}

func modeBits(mode fs.FileMode) int {
	bits := int(mode.Perm())
	for _, s := range specialBits {
		if mode&s.mode != 0 {
			bits |= s.bit
		}
	}
	return bits
}

func modeOf(bits int) fs.FileMode {
	mode := fs.FileMode(bits).Perm()
	for _, s := range specialBits {
		if bits&s.bit != 0 {
			mode |= s.mode
		}
	}
	return mode
}

var typeLetters = map[fs.FileMode]byte{
	0: '-', fs.ModeDir: 'd', fs.ModeSymlink: 'l', fs.ModeNamedPipe: 'p', fs.ModeSocket: 's',
	fs.ModeDevice: 'b', fs.ModeDevice | fs.ModeCharDevice: 'c',
}

func modeString(mode fs.FileMode) string {
	letters := []byte(mode.Perm().String())
	letters[0] = cmp.Or(typeLetters[mode.Type()], '?')
	for _, s := range specialBits {
		if mode&s.mode != 0 {
			letters[s.at] = s.letters[strings.IndexByte("-x", letters[s.at])]
		}
	}
	return string(letters)
}

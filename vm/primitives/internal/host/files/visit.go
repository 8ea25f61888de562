package files

import (
	"strings"
	"syscall"
	"time"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/host/system"
	"elcdbg/vm/text"
)

var visitPrimitives = []vm.Primitive{
	vm.Def("visited-file-modtime", 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		v := state.Of(m).visited[m.Buffer()]
		if v.modified.IsZero() {
			return lisp.Int(v.flag), nil
		}
		return system.TimeValue(m, v.modified), nil
	}),
	vm.Def("set-visited-file-modtime", 0, 1, setVisitedFileModtime),
	vm.Def("verify-visited-file-modtime", 0, 1, verifyVisitedFileModtime),
	vm.Def("lock-file", 1, 1, lockFile),
	vm.Def("unlock-file", 1, 1, unlockFile),
	vm.Def("lock-buffer", 0, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return whileModified(m, a[0], lockFile)
	}),
	vm.Def("unlock-buffer", 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		return whileModified(m, lisp.Nil, unlockFile)
	}),
	onFile("file-locked-p", 1, 1, fileLocked),
	// Batch Emacs has no dialogs.
	vm.Def("next-read-file-uses-dialog-p", 0, 0, vm.Always(lisp.Nil)),
	vm.Def("set-binary-mode", 2, 2, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if _, err := m.CheckSymbol(a[0]); err != nil {
			return lisp.Nil, err
		}
		if name := a[0].Name(); name != "stdin" && name != "stdout" && name != "stderr" {
			return lisp.Nil, lisp.ErrorWith("unsupported stream", a[0])
		}
		return lisp.T, nil // the streams have no other mode
	}),
}

var (
	symFileName       = lisp.Known("buffer-file-name")
	symTruename       = lisp.Known("buffer-file-truename")
	symSavedSize      = lisp.Known("buffer-saved-size")
	symSetModtime     = lisp.Known("set-visited-file-modtime")
	symVerifyModtime  = lisp.Known("verify-visited-file-modtime")
	symLockFile       = lisp.Known("lock-file")
	symUnlockFile     = lisp.Known("unlock-file")
	symCreateLocks    = lisp.Known("create-lockfiles")
	symAskSuperseding = lisp.Known("userlock--ask-user-about-supersession-threat")
)

// visitedFile is what a buffer knows of its file as it was when last read or written.
type visitedFile struct {
	modified time.Time
	size     int64 // or -1 if unknown
	flag     int   // without a time: 0 if nothing is known, -1 if there was no file
}

func currentVersion(m *vm.Machine, name lisp.Value) visitedFile {
	info, err := FS(m).Stat(goName(name), true)
	if err != nil {
		return visitedFile{flag: -1}
	}
	return visitedFile{modified: info.Modified, size: info.Size}
}

func setVisited(m *vm.Machine, v visitedFile) {
	lisp.StoreKey(m.Heap, state.Of(m).visited, m.Buffer(), v)
}

// visit makes the current buffer an unmodified copy of a file that goes by the name shown.
func visit(m *vm.Machine, name, shown lisp.Value) error {
	setVisited(m, currentVersion(m, name))
	buffers.SetModified(m, m.Buffer(), false)
	if _, err := unlockFile(m, []lisp.Value{name}); err != nil {
		return err
	}
	if err := m.Set(symSavedSize, lisp.Int(m.Buffer().End()-1)); err != nil {
		return err
	}
	return m.Set(symFileName, shown)
}

func setVisitedFileModtime(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	switch {
	case a[0] == lisp.Int(0), a[0] == lisp.Int(-1):
		setVisited(m, visitedFile{flag: a[0].Int()})
		return lisp.Nil, nil
	case a[0].IsFixnum():
		return lisp.Nil, lisp.OutOfRange(a[0], lisp.Int(-1), lisp.Int(0))
	case a[0].IsTrue():
		t, err := system.Time(m, a[0])
		if err == nil {
			setVisited(m, visitedFile{modified: t, size: -1})
		}
		return lisp.Nil, err
	}
	name, err := Expand(m, m.Value(symFileName), lisp.Nil)
	if err != nil {
		return lisp.Nil, err
	}
	if v, done, err := delegate(m, symSetModtime, a, name); done {
		return v, err
	}
	if v := currentVersion(m, name); v.flag == 0 {
		setVisited(m, v)
	}
	return lisp.Nil, nil
}

func verifyVisitedFileModtime(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	b, ok := lisp.As[*text.Buffer](a[0])
	if a[0].IsNil() {
		b = m.Buffer()
	} else if !ok {
		return lisp.Nil, lisp.WrongType(symBufferp, a[0])
	}
	name, known := m.ValueIn(m.Symbol(symFileName), b), state.Of(m).visited[b]
	if !name.IsString() || known == (visitedFile{}) {
		return lisp.T, nil
	}
	if v, done, err := delegate(m, symVerifyModtime, a, name); done {
		return v, err
	}
	now := currentVersion(m, name)
	return lisp.Bool(now.modified.Equal(known.modified) && (known.size < 0 || known.size == now.size)), nil
}

var symBufferp = lisp.Known("bufferp")

// lockFile notes the lock in memory alone: a lock file would outlive a run that
// is taken back.
func lockFile(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if v, done, err := delegate(m, symLockFile, a, a[0]); done {
		return v, err
	}
	if truename := m.Value(symTruename); truename.IsString() && goName(truename) == goName(a[0]) {
		if err := warnIfSuperseded(m, a[0]); err != nil {
			return lisp.Nil, err
		}
	}
	name, err := Expand(m, a[0], lisp.Nil)
	if err == nil && m.Value(symCreateLocks).IsTrue() && !lockIsSpoiled(m, name) {
		lisp.StoreKey(m.Heap, state.Of(m).locked, goName(name), true)
	}
	return lisp.Nil, err
}

func warnIfSuperseded(m *vm.Machine, name lisp.Value) error {
	same, err := verifyVisitedFileModtime(m, []lisp.Value{lisp.Nil})
	if err != nil || same.IsTrue() {
		return err
	}
	exists, err := m.CallPrimitive("file-exists-p", name)
	if err == nil && exists.IsTrue() {
		_, err = m.Call(symAskSuperseding, name)
	}
	return err
}

func unlockFile(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if _, done, err := delegate(m, symUnlockFile, a, a[0]); done {
		return lisp.Nil, err
	}
	name, err := Expand(m, a[0], lisp.Nil)
	if err != nil {
		return lisp.Nil, err
	}
	if lisp.DeleteKey(m.Heap, state.Of(m).locked, goName(name)); !lockIsSpoiled(m, name) {
		return lisp.Nil, nil
	}
	failure, _, err := m.ConditionCase(lisp.T, func() (lisp.Value, error) { return lisp.Nil, Error(m, "Unlocking file", syscall.EISDIR, name) })
	if err != nil {
		return lisp.Nil, err
	}
	return lisp.Nil, buffers.CallIfDefined(m, symUnlockFailed, failure)
}

var symUnlockFailed = lisp.Known("userlock--handle-unlock-error")

func lockName(name lisp.Value) string {
	return directory(goName(name)) + ".#" + nondirectory(goName(name))
}

// lockIsSpoiled reports whether a folder is in the way of a file's lock.
func lockIsSpoiled(m *vm.Machine, name lisp.Value) bool {
	info, err := FS(m).Stat(lockName(name), false)
	return err == nil && info.Mode.IsDir()
}

func whileModified(m *vm.Machine, name lisp.Value, do vm.Func) (lisp.Value, error) {
	if name.IsNil() {
		name = m.Value(symTruename)
	} else if _, err := lisp.CheckString(name); err != nil {
		return lisp.Nil, err
	}
	if name.IsNil() || !m.Buffer().Modified() {
		return lisp.Nil, nil
	}
	return do(m, []lisp.Value{name})
}

// fileLocked gives t for a file that the program has locked, and
// the user for the lock of an Emacs.
func fileLocked(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if state.Of(m).locked[goName(a[0])] {
		return lisp.T, nil
	}
	lock, _ := FS(m).Stat(lockName(a[0]), false) // without one, Target is empty
	if lock.Mode.IsDir() {
		return lisp.Nil, Error(m, "Testing file lock", syscall.EISDIR, a[0])
	}
	if user, _, ok := strings.Cut(lock.Target, "@"); ok {
		return lisp.Str(user), nil
	}
	return lisp.Nil, nil
}

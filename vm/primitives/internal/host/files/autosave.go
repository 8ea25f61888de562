package files

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/text"
)

// A batch never saves by itself, but a program may ask for it.
var autoSavePrimitives = []vm.Primitive{
	vm.Def("do-auto-save", 0, 2, doAutoSave),
	vm.Def("recent-auto-save-p", 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		ticks := m.Buffer().Ticks()
		return lisp.Bool(ticks.Saved < ticks.AutoSaved), nil
	}),
	vm.Def("set-buffer-auto-saved", 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) { return lisp.Nil, noteAutoSaved(m) }),
	vm.Def("clear-buffer-auto-save-failure", 0, 0, vm.Always(lisp.Nil)), // none is remembered
}

var (
	symAutoSaveName   = lisp.Known("buffer-auto-save-file-name")
	symAutoSaveHook   = lisp.Known("auto-save-hook")
	symBigDeletions   = lisp.Known("auto-save-include-big-deletions")
	symCodingForWrite = lisp.Known("coding-system-for-write")
	symEmacsCoding    = lisp.Known("utf-8-emacs-unix")
)

func noteAutoSaved(m *vm.Machine) error {
	ticks := m.Buffer().Ticks()
	ticks.AutoSaved = ticks.Modified
	m.Buffer().SetTicks(m.Heap, ticks)
	return m.Set(symSavedSize, lisp.Int(m.Buffer().End()-1))
}

func doAutoSave(m *vm.Machine, a []lisp.Value) (_ lisp.Value, err error) {
	if err := m.RunHooks(symAutoSaveHook); err != nil {
		return lisp.Nil, err
	}
	all, saved := buffers.All(m), false
	if a[1].IsTrue() {
		all = []*text.Buffer{m.Buffer()}
	}
	for _, b := range all {
		if !b.Live() || b.Base() != nil {
			continue
		}
		err = buffers.In(m, b, func() error {
			if due, err := autoSaveIsDue(m); !due {
				return err
			}
			if !saved && a[0].IsNil() {
				if _, err := m.CallPrimitive("message", lisp.Str("Auto-saving...")); err != nil {
					return err
				}
			}
			saved = true
			return autoSave(m)
		})
		if err != nil {
			return lisp.Nil, err
		}
	}
	if saved && a[0].IsNil() {
		_, err = m.CallPrimitive("message", lisp.Str("Auto-saving...done"))
	}
	return lisp.Nil, err
}

// autoSaveIsDue also switches saving off in a buffer that has lost much of its text.
func autoSaveIsDue(m *vm.Machine) (bool, error) {
	const large = 5000
	b, before := m.Buffer(), m.Value(symSavedSize).Int()
	if ticks := b.Ticks(); !m.Value(symAutoSaveName).IsString() || !b.Modified() || ticks.AutoSaved >= ticks.Modified || before == -1 {
		return false, nil
	}
	if before > large && before*10 > (b.End()-1)*13 && m.Value(symFileName).IsTrue() && m.Value(symBigDeletions).IsNil() {
		return false, m.Set(symSavedSize, lisp.Int(-1))
	}
	return true, nil
}

func autoSave(m *vm.Machine) error {
	failure, failed, err := m.ConditionCase(lisp.T, func() (lisp.Value, error) {
		return m.With(func() (lisp.Value, error) {
			return m.CallPrimitive("write-region", lisp.Nil, lisp.Nil, m.Value(symAutoSaveName), lisp.Nil, lisp.Int(0))
		}, symCodingForWrite, symEmacsCoding)
	})
	if failed {
		_, err = m.CallPrimitive("message", lisp.Str("Auto-saving %s: %S"), m.Buffer().Name(), failure)
	}
	if err != nil {
		return err
	}
	return noteAutoSaved(m)
}

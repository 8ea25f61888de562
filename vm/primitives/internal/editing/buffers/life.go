package buffers

import (
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

var lifePrimitives = []vm.Primitive{
	vm.Def("get-buffer-create", 1, 2, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		b, err := getCreate(m, a[0], a[1].IsTrue())
		return ValueOf(b), err
	}),
	vm.Def("make-indirect-buffer", 2, 4, makeIndirect),
	vm.Def("kill-buffer", 0, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		b, err := namedOrCurrent(m, a[0])
		if err != nil || !b.Live() {
			return lisp.Nil, err
		}
		err = Kill(m, b)
		return lisp.Bool(!b.Live()), err
	}),
	vm.Def("set-buffer-major-mode", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		b, err := Check(a[0])
		if err != nil {
			return lisp.Nil, err
		}
		return lisp.Nil, chooseMode(m, b)
	}),
}

const (
	scratchName    = "*scratch*"
	minibufferName = " *Minibuf-0*"
)

var (
	symUndoList         = lisp.Known("buffer-undo-list")
	symDisplayCount     = lisp.Known("buffer-display-count")
	symFileTruename     = lisp.Known("buffer-file-truename")
	symMultibyte        = lisp.Known("enable-multibyte-characters")
	symMarkActive       = lisp.Known("mark-active")
	symModeName         = lisp.Known("mode-name")
	symMajorMode        = lisp.Known("major-mode")
	symReadOnly         = lisp.Known("buffer-read-only")
	symAutoSaveName     = lisp.Known("buffer-auto-save-file-name")
	symSavedSize        = lisp.Known("buffer-saved-size")
	symBackedUp         = lisp.Known("buffer-backed-up")
	symDefaultDirectory = lisp.Known("default-directory")
	symFileName         = lisp.Known("buffer-file-name")
	symFundamental      = lisp.Known("fundamental-mode")
	symInitialMode      = lisp.Known("initial-major-mode")
	symModeClass        = lisp.Known("mode-class")
	symKillQuery        = lisp.Known("kill-buffer-query-functions")
	symKillHook         = lisp.Known("kill-buffer-hook")
	symReplaceInWindows = lisp.Known("replace-buffer-in-windows")
	symCloneHook        = lisp.Known("clone-indirect-buffer-hook")

	// alwaysLocal is the variables that every buffer has, in the order of
	// buffer-local-variables, with their values in a new one.
	alwaysLocal = [...]struct{ symbol, initial lisp.Value }{
		{symbol: symUndoList},
		{symbol: lisp.Known("buffer-display-time")},
		{symDisplayCount, lisp.Int(0)},
		{lisp.Known("buffer-invisibility-spec"), lisp.T},
		{symbol: symFileTruename},
		{symbol: lisp.Known("point-before-scroll")},
		{lisp.Known("buffer-auto-save-file-format"), lisp.T},
		{symbol: lisp.Known("buffer-file-format")},
		{symMultibyte, lisp.T},
		{symbol: symMarkActive},
		{symbol: symModeName},
		{symbol: lisp.Known("local-minor-modes")},
		{symMajorMode, symFundamental},
		{symbol: symReadOnly},
		{symbol: symAutoSaveName},
		{symSavedSize, lisp.Int(0)},
		{symbol: symBackedUp},
		{symbol: symDefaultDirectory},
		{symbol: symFileName},
	}
)

func start(m *vm.Machine) error {
	b, err := GetCreate(m, scratchName)
	m.SetBuffer(b)
	return err
}

// local returns b's value of a variable that every buffer has.
func local(m *vm.Machine, b *text.Buffer, symbol lisp.Value) lisp.Value {
	return b.Locals.Find(m.Symbol(symbol)).Value
}

// setLocal sets such a variable as C code does, unseen by its watchers.
func setLocal(m *vm.Machine, b *text.Buffer, symbol, v lisp.Value) {
	m.Assign(&b.Locals.Find(m.Symbol(symbol)).Value, v)
}

func namedOrCurrent(m *vm.Machine, v lisp.Value) (*text.Buffer, error) {
	if v.IsNil() {
		return m.Buffer(), nil
	}
	return existing(m, v)
}

// GetCreate returns the buffer of that name, which it makes if there is none.
func GetCreate(m *vm.Machine, name string) (*text.Buffer, error) {
	return getCreate(m, lisp.Str(name), false)
}

func getCreate(m *vm.Machine, name lisp.Value, quiet bool) (*text.Buffer, error) {
	if b, err := Find(m, name); b != nil || err != nil {
		return b, err
	}
	name, err := newName(name.Str())
	if err != nil {
		return nil, err
	}
	b := text.NewBuffer(name)
	furnish(m, b, quiet)
	return b, enter(m, b)
}

func newName(name *lisp.String) (lisp.Value, error) {
	if name.Len() == 0 {
		return lisp.Nil, lisp.Errorf("Empty string for buffer name is not allowed")
	}
	return lisp.NewString(slices.Clone(name.Bytes()), name.Multibyte()).Value(), nil
}

// furnish gives a new buffer its local variables.
func furnish(m *vm.Machine, b *text.Buffer, quiet bool) {
	b.Quiet = quiet
	var locals [len(alwaysLocal)]lisp.Local
	for i, variable := range alwaysLocal {
		s, own := m.Symbol(variable.symbol), &locals[i]
		if m.Buffer() == nil {
			declare(m, s, variable.initial)
		}
		*own = lisp.Local{Symbol: s, Value: variable.initial}
		switch symbol := variable.symbol; {
		case b.Base() != nil && (symbol == symUndoList || symbol == symMultibyte):
			own = b.Base().Locals.Find(s)
		case symbol == symUndoList:
			own.Value = lisp.Bool(isHidden(b))
		case symbol == symModeName:
			own.Value = lisp.Str("Fundamental")
		case symbol == symDefaultDirectory:
			own.Value = m.Value(symbol)
		}
		b.Locals.Share(own)
	}
}

// declare makes s local in every buffer, as an image may have done already.
func declare(m *vm.Machine, s *lisp.Symbol, initial lisp.Value) {
	m.SetFlags(s, lisp.Special|lisp.BuiltIn|lisp.AutoLocal|lisp.PerBuffer|lisp.AlwaysLocal, true)
	if *s.Raw(lisp.ValueCell) == lisp.Unbound {
		m.SetCell(s, lisp.ValueCell, initial)
	}
}

func enter(m *vm.Machine, b *text.Buffer) error {
	s := states.Of(m)
	lisp.StoreKey(m.Heap, s.byName, nameKey(b), b)
	return reorder(m, b, append(slices.Clip(s.list), b))
}

func makeIndirect(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	name, err := lisp.CheckString(a[1])
	if err != nil {
		return lisp.Nil, err
	}
	if states.Of(m).byName[string(name.Bytes())] != nil {
		return lisp.Nil, lisp.Errorf("Buffer name `%s' is in use", name)
	}
	base, err := Find(m, a[0])
	switch {
	case err != nil:
		return lisp.Nil, err
	case base == nil:
		return lisp.Nil, lisp.Errorf("No such buffer: `%s'", a[0].Str())
	case !base.Live():
		return lisp.Nil, lisp.Errorf("Base buffer has been killed")
	}
	own, err := newName(name)
	if err != nil {
		return lisp.Nil, err
	}
	base = base.Sharers()[0]
	b := text.NewIndirect(m.Heap, base, own)
	furnish(m, b, a[3].IsTrue())
	if a[2].IsTrue() {
		clone(m, base, b)
	}
	if err = enter(m, b); err == nil && a[2].IsTrue() {
		err = finishClone(m, base, b)
	}
	return b.Value(), err
}

func finishClone(m *vm.Machine, base, b *text.Buffer) error {
	var keymap lisp.Value
	err := In(m, base, func() (err error) {
		keymap, err = m.CallPrimitive("current-local-map")
		return err
	})
	if err != nil {
		return err
	}
	return In(m, b, func() error {
		if _, err := m.CallPrimitive("use-local-map", keymap); err != nil {
			return err
		}
		return m.RunHooks(symCloneHook)
	})
}

// clone gives the new buffer b what base has, but for its file.
func clone(m *vm.Machine, base, b *text.Buffer) {
	b.Tables = base.Tables
	for _, from := range base.Locals.All() {
		switch from.Symbol.Value() {
		case symFileName, symFileTruename, symAutoSaveName, symBackedUp, symDisplayCount:
			continue
		}
		if own := b.Locals.Find(from.Symbol); own != nil {
			own.Value = from.Value
		} else {
			b.Locals.Share(&lisp.Local{Symbol: from.Symbol, Value: from.Value})
		}
	}
	if mark := base.Mark(); mark.Buffer() != nil {
		b.Mark().Set(m.Heap, b, mark.Position())
	}
	for overlay := range base.Overlays {
		twin := text.NewOverlay(overlay.Advances())
		twin.Plist = lisp.List(slices.Collect(overlay.Plist.Items)...)
		twin.Move(m.Heap, b, overlay.Start(), overlay.End())
	}
}

// Kill is kill-buffer. The live buffer b stays so if a hook objects or it is needed.
func Kill(m *vm.Machine, b *text.Buffer) error {
	if agreed, err := runKillHooks(m, b); !agreed || err != nil || !b.Live() || nameKey(b) == minibufferName {
		return err
	}
	if b.Base() == nil {
		for _, indirect := range b.Sharers()[1:] {
			if err := Kill(m, indirect); err != nil || !b.Live() || indirect.Live() {
				return err
			}
		}
	}
	if err := dropAutoSave(m, b); err != nil || !b.Live() {
		return err
	}
	if warn := states.Of(m).onKill; warn != nil {
		if veto, err := warn(m, b); veto || err != nil || !b.Live() {
			return err
		}
	}
	if wasShown(m, b) {
		if err := CallIfDefined(m, symReplaceInWindows, b.Value()); err != nil || !b.Live() {
			return err
		}
	}
	if b == m.Buffer() {
		other, err := otherBuffer(m, []lisp.Value{b.Value(), lisp.Nil})
		if err != nil || other == b.Value() {
			return err
		}
		next, _ := lisp.As[*text.Buffer](other)
		m.SetBuffer(next)
	}
	if b.Base() == nil && b.Modified() {
		if err := onVisitedFile(m, b, "unlock-file"); err != nil || !b.Live() {
			return err
		}
	}
	lisp.DeleteKey(m.Heap, states.Of(m).byName, nameKey(b))
	b.Kill(m.Heap)
	m.KeepLocals(&b.Locals, func(own *lisp.Local) bool { return own.Symbol.Has(lisp.AlwaysLocal) })
	if b.Base() == nil {
		setLocal(m, b, symUndoList, lisp.Nil)
	}
	setLocal(m, b, symMajorMode, symFundamental)
	return reorder(m, b, without(All(m), b))
}

// OnKill has f called when a buffer is about to die, which it may forbid.
func OnKill(m *vm.Machine, f func(*vm.Machine, *text.Buffer) (veto bool, err error)) {
	states.Of(m).onKill = f
}

func runKillHooks(m *vm.Machine, b *text.Buffer) (agreed bool, err error) {
	if b.Quiet || !b.Live() {
		return true, nil
	}
	mark := m.Mark()
	m.SaveExcursion()
	m.SetBuffer(b)
	agreed = true
	err = m.EachOnHook(symKillQuery, func(f lisp.Value) (bool, error) {
		answer, err := m.Call(f)
		agreed = answer.IsTrue()
		return !agreed, err
	})
	if err == nil && agreed && b.Live() {
		err = m.RunHooks(symKillHook)
	}
	_, err = m.Unwind(mark, lisp.Nil, err)
	return agreed, err
}

// chooseMode puts a new buffer in the default major mode.
func chooseMode(m *vm.Machine, b *text.Buffer) error {
	if !b.Live() {
		return lisp.Errorf("Attempt to set major mode for a dead buffer")
	}
	mode := m.ValueIn(m.Symbol(symMajorMode), nil)
	if nameKey(b) == scratchName {
		mode = m.Value(symInitialMode)
	} else if current := m.Value(symMajorMode); mode.IsNil() && m.Get(current, symModeClass).IsNil() {
		mode = current
	}
	if mode.IsNil() {
		return nil
	}
	return In(m, b, func() error {
		_, err := m.Call(mode)
		return err
	})
}

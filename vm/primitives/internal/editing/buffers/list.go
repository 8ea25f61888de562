package buffers

import (
	"slices"
	"strconv"
	"strings"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/data/numbers"
	"elcdbg/vm/text"
)

var listPrimitives = []vm.Primitive{
	ofCurrent("current-buffer", (*text.Buffer).Value),
	vm.Def("set-buffer", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		b, err := existing(m, a[0])
		if err != nil {
			return lisp.Nil, err
		}
		if !b.Live() {
			return lisp.Nil, lisp.Errorf("Selecting deleted buffer")
		}
		m.SetBuffer(b)
		return b.Value(), nil
	}),
	vm.Def("get-buffer", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		b, err := Find(m, a[0])
		return ValueOf(b), err
	}),
	vm.Def("buffer-live-p", 1, 1, func(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		b, ok := lisp.As[*text.Buffer](a[0])
		return lisp.Bool(ok && b.Live()), nil
	}),
	vm.Def("buffer-list", 0, 1, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		var list lisp.ListBuilder
		for _, b := range All(m) {
			list.Add(b.Value())
		}
		return list.List(), nil
	}),
	vm.Def("find-buffer", 2, 2, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return findByVariable(m, a[0], a[1])
	}),
	vm.Def("get-truename-buffer", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return findByFile(m, symFileTruename, a[0])
	}),
	vm.Def("get-file-buffer", 1, 1, getFileBuffer),
	vm.Def("other-buffer", 0, 3, otherBuffer),
	vm.Def("bury-buffer-internal", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		b, err := Check(a[0])
		if err != nil || !b.Live() {
			return lisp.Nil, err
		}
		return lisp.Nil, reorder(m, b, append(without(All(m), b), b))
	}),
	vm.Def("generate-new-buffer-name", 1, 2, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if _, err := lisp.CheckString(a[0]); err != nil {
			return lisp.Nil, err
		}
		return unusedName(m, a[0], a[1]), nil
	}),
	vm.Def("rename-buffer", 1, 2, rename),
}

var (
	symListUpdateHook = lisp.Known("buffer-list-update-hook")
	symGetFileBuffer  = lisp.Known("get-file-buffer")
	symRenameAutoSave = lisp.Known("rename-auto-save-file")
	symUniquifyRename = lisp.Known("uniquify--rename-buffer-advice")
)

// All returns the live buffers in the order of buffer-list. The slice must not be changed.
func All(m *vm.Machine) []*text.Buffer { return states.Of(m).list }

// Find returns the buffer that v is or names, or nil if none has that name.
func Find(m *vm.Machine, v lisp.Value) (*text.Buffer, error) {
	if b, ok := lisp.As[*text.Buffer](v); ok {
		return b, nil
	}
	name, err := lisp.CheckString(v)
	if err != nil {
		return nil, err
	}
	return states.Of(m).byName[string(name.Bytes())], nil
}

func existing(m *vm.Machine, v lisp.Value) (*text.Buffer, error) {
	b, err := Find(m, v)
	if b == nil && err == nil {
		err = lisp.Errorf("No buffer named %s", v.Str())
	}
	return b, err
}

// Live returns the live buffer that v is or names, or the current one for nil.
func Live(m *vm.Machine, v lisp.Value) (*text.Buffer, error) {
	if v.IsNil() {
		return m.Buffer(), nil
	}
	b, err := existing(m, v)
	if err == nil && !b.Live() {
		err = lisp.Errorf("Selecting deleted buffer")
	}
	return b, err
}

// Record moves the live buffer b to the front of the buffer list.
func Record(m *vm.Machine, b *text.Buffer) error {
	return reorder(m, b, slices.Insert(without(All(m), b), 0, b))
}

func without(list []*text.Buffer, b *text.Buffer) []*text.Buffer {
	return slices.DeleteFunc(slices.Clone(list), func(other *text.Buffer) bool { return other == b })
}

// reorder makes list the buffer list, because of something that befell b.
func reorder(m *vm.Machine, b *text.Buffer, list []*text.Buffer) error {
	lisp.Store(m.Heap, &states.Of(m).list, list)
	if b.Quiet {
		return nil
	}
	return m.RunHooks(symListUpdateHook)
}

func nameKey(b *text.Buffer) string { return string(b.Name().Str().Bytes()) }

func isHidden(b *text.Buffer) bool { return strings.HasPrefix(nameKey(b), " ") }

func findByVariable(m *vm.Machine, variable, want lisp.Value) (lisp.Value, error) {
	s, err := m.CheckSymbol(variable)
	if err != nil {
		return lisp.Nil, err
	}
	for _, b := range All(m) {
		v, err := vm.CheckBound(variable, m.ValueIn(s, b))
		if err != nil {
			return lisp.Nil, err
		}
		if same, err := m.Equal(v, want); same || err != nil {
			return b.Value(), err
		}
	}
	return lisp.Nil, nil
}

func findByFile(m *vm.Machine, variable, file lisp.Value) (lisp.Value, error) {
	if !file.IsString() {
		return lisp.Nil, nil
	}
	return findByVariable(m, variable, file)
}

func getFileBuffer(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	file, err := m.CallPrimitive("expand-file-name", a[0])
	if err != nil {
		return lisp.Nil, err
	}
	handler, err := m.CallPrimitive("find-file-name-handler", file, symGetFileBuffer)
	if err != nil {
		return lisp.Nil, err
	}
	if handler.IsTrue() {
		return m.Call(handler, symGetFileBuffer, file)
	}
	return findByFile(m, symFileName, file)
}

// wasShown reports whether any window has ever shown b.
func wasShown(m *vm.Machine, b *text.Buffer) bool { return local(m, b, symDisplayCount) != lisp.Int(0) }

func otherBuffer(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	visible := lisp.Nil
	for _, b := range All(m) {
		if b.Value() == a[0] || isHidden(b) {
			continue
		}
		if a[1].IsTrue() || !wasShown(m, b) {
			return b.Value(), nil
		}
		if window, err := m.CallPrimitive("get-buffer-window", b.Value()); window.IsNil() || err != nil {
			return b.Value(), err
		}
		if visible.IsNil() {
			visible = b.Value()
		}
	}
	if visible.IsTrue() {
		return visible, nil
	}
	return scratch(m)
}

func scratch(m *vm.Machine) (lisp.Value, error) {
	if b := states.Of(m).byName[scratchName]; b != nil {
		return b.Value(), nil
	}
	b, err := GetCreate(m, scratchName)
	if err != nil {
		return lisp.Nil, err
	}
	return b.Value(), chooseMode(m, b)
}

// unusedName returns name, with a suffix if some buffer has it and it is not acceptable.
func unusedName(m *vm.Machine, name, acceptable lisp.Value) lisp.Value {
	s, base := states.Of(m), string(name.Str().Bytes())
	free := func(key string) bool {
		return s.byName[key] == nil || acceptable.IsString() && key == string(acceptable.Str().Bytes())
	}
	if free(base) {
		return name
	}
	if strings.HasPrefix(base, " ") {
		// Emacs takes a random number below a million. This step visits them all.
		n, seeded := numbers.Repeatable(m)
		if !seeded {
			n = s.suffix + 618033
		}
		lisp.Store(m.Heap, &s.suffix, n%1000000)
		base += "-" + strconv.Itoa(s.suffix)
	}
	key := base
	for n := 2; !free(key); n++ {
		key = base + "<" + strconv.Itoa(n) + ">"
	}
	return lisp.NewString([]byte(key), name.Str().Multibyte()).Value()
}

func rename(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	b, name, unique := m.Buffer(), a[0], a[1]
	if s, err := lisp.CheckString(name); err != nil {
		return lisp.Nil, err
	} else if s.Len() == 0 {
		return lisp.Nil, lisp.Errorf("Empty string is invalid as a buffer name")
	}
	s := states.Of(m)
	switch holder := s.byName[string(name.Str().Bytes())]; {
	case holder == nil:
	case unique.IsTrue():
		name = unusedName(m, name, b.Name())
	case holder == b:
		return b.Name(), nil
	default:
		return lisp.Nil, lisp.Errorf("Buffer name `%s' is in use", name.Str())
	}
	lisp.DeleteKey(m.Heap, s.byName, nameKey(b))
	b.Rename(m.Heap, name)
	lisp.StoreKey(m.Heap, s.byName, nameKey(b), b)
	var err error
	if m.Value(symFileName).IsNil() && m.Value(symAutoSaveName).IsTrue() {
		err = CallIfDefined(m, symRenameAutoSave)
	}
	if err == nil {
		err = reorder(m, b, s.list)
	}
	// Before 29 this function is advice, and so is called from outside.
	if err == nil && m.Version >= since.UniquifyBuiltIn {
		err = CallIfDefined(m, symUniquifyRename, a[0], unique)
	}
	return b.Name(), err
}

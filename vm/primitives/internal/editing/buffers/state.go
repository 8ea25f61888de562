package buffers

import (
	"slices"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

var statePrimitives = []vm.Primitive{
	ofBuffer("buffer-name", func(_ *vm.Machine, b *text.Buffer) lisp.Value { return b.Name() }),
	ofBuffer("buffer-last-name", func(_ *vm.Machine, b *text.Buffer) lisp.Value { return b.LastName() }),
	ofBuffer("buffer-file-name", func(m *vm.Machine, b *text.Buffer) lisp.Value { return local(m, b, symFileName) }),
	ofBuffer("buffer-base-buffer", func(_ *vm.Machine, b *text.Buffer) lisp.Value { return ValueOf(b.Base()) }),
	ofBuffer("buffer-size", func(_ *vm.Machine, b *text.Buffer) lisp.Value { return lisp.Int(b.End() - 1) }),
	ofBuffer("buffer-modified-tick", func(_ *vm.Machine, b *text.Buffer) lisp.Value { return lisp.Int(b.Ticks().Modified) }),
	ofBuffer("buffer-chars-modified-tick", func(_ *vm.Machine, b *text.Buffer) lisp.Value { return lisp.Int(b.Ticks().Chars) }),
	ofBuffer("buffer-modified-p", func(m *vm.Machine, b *text.Buffer) lisp.Value {
		if ticks := b.Ticks(); b.Modified() && ticks.AutoSaved == ticks.Modified && m.Version >= since.AutosavedState {
			return symAutosaved
		}
		return lisp.Bool(b.Modified())
	}),
	vm.Def("set-buffer-modified-p", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return lisp.Nil, restoreModified(m, a[0])
	}),
	vm.Def("restore-buffer-modified-p", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return a[0], restoreModified(m, a[0])
	}),
	vm.Def("internal--set-buffer-modified-tick", 1, 2, setTick),
	// No mode line is drawn.
	vm.Def("force-mode-line-update", 0, 1, func(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) { return a[0], nil }),
	vm.Def("buffer-swap-text", 1, 1, swapText),
	vm.Def("set-buffer-multibyte", 1, 1, setMultibyte),
}

var (
	symAutosaved    = lisp.Known("autosaved")
	symTo           = lisp.Known("to")
	symApply        = lisp.Known("apply")
	symSetMultibyte = lisp.Known("set-buffer-multibyte")
)

// SetModified marks b as changed since it was saved, or as not.
func SetModified(m *vm.Machine, b *text.Buffer, modified bool) {
	ticks := b.Ticks()
	if !modified || !b.Modified() {
		ticks.Saved = ticks.Modified
		if modified {
			ticks.Modified++
		}
		b.SetTicks(m.Heap, ticks)
	}
}

// onVisitedFile calls a primitive on the true name of the file that b visits, if any.
func onVisitedFile(m *vm.Machine, b *text.Buffer, primitive string) (err error) {
	base := b.Sharers()[0]
	if name := local(m, base, symFileTruename); name.IsTrue() && local(m, base, symFileName).IsTrue() {
		_, err = m.CallPrimitive(primitive, name)
	}
	return err
}

func restoreModified(m *vm.Machine, flag lisp.Value) error {
	b, primitive := m.Buffer(), "lock-file"
	if flag.IsNil() {
		primitive = "unlock-file"
	}
	if b.Modified() != flag.IsTrue() && m.Value(symInhibitHooks).IsNil() {
		if err := onVisitedFile(m, b, primitive); err != nil {
			return err
		}
	}
	SetModified(m, b, flag.IsTrue())
	if ticks := b.Ticks(); flag == symAutosaved && m.Version >= since.AutosavedState {
		ticks.AutoSaved = ticks.Modified
		b.SetTicks(m.Heap, ticks)
	}
	return nil
}

func setTick(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	tick, err := lisp.CheckFixnum(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	b, err := OrCurrent(m, a[1])
	if err == nil {
		ticks := b.Ticks()
		ticks.Modified = tick
		b.SetTicks(m.Heap, ticks)
	}
	return lisp.Nil, err
}

func swapText(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	b := m.Buffer()
	other, err := Check(a[0])
	switch {
	case err != nil:
		return lisp.Nil, err
	case !other.Live():
		return lisp.Nil, lisp.Errorf("Cannot swap a dead buffer's text")
	case b.Base() != nil || other.Base() != nil:
		return lisp.Nil, lisp.Errorf("Cannot swap indirect buffers's text")
	case len(b.Sharers()) > 1 || len(other.Sharers()) > 1:
		return lisp.Nil, lisp.Errorf("One of the buffers to swap has indirect buffers")
	}
	b.SwapText(m.Heap, other)
	for _, symbol := range []lisp.Value{symUndoList, symMultibyte, symMarkActive} {
		own := local(m, b, symbol)
		setLocal(m, b, symbol, local(m, other, symbol))
		setLocal(m, other, symbol, own)
	}
	for _, each := range []*text.Buffer{b, other} {
		ticks := each.Ticks()
		ticks.Modified, ticks.Chars = ticks.Modified+1, ticks.Chars+1
		each.SetTicks(m.Heap, ticks)
	}
	return lisp.Nil, nil
}

func setMultibyte(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	b, flag := m.Buffer(), a[0]
	switch {
	case b.Base() != nil:
		return lisp.Nil, lisp.Errorf("Cannot do `set-buffer-multibyte' on an indirect buffer")
	case b.Multibyte() == flag.IsTrue():
		return flag, nil
	case b.Narrowed():
		return lisp.Nil, lisp.Errorf("Changing multibyteness in a narrowed buffer")
	}
	old := b.Bytes(1, b.End())
	var data []byte
	switch {
	case flag.IsNil():
		data = lisp.AppendEncoded(nil, old)
	case flag == symTo:
		data = lisp.AppendRawBytes(nil, old)
	default:
		data = lisp.AppendDecoded(nil, old)
	}
	if flag.IsNil() {
		starts := byteStarts(old)
		b.Recode(m.Heap, data, false, func(pos int) int { return int(starts[pos-1]) + 1 })
	} else {
		starts := byteStarts(data)
		b.Recode(m.Heap, data, true, func(pos int) int {
			i, _ := slices.BinarySearch(starts, int32(pos-1))
			return i + 1
		})
	}
	setLocal(m, b, symMultibyte, lisp.Bool(flag.IsTrue()))
	if keepsUndo(m) {
		pushUndo(m, lisp.List(symApply, symSetMultibyte, lisp.Bool(flag.IsNil())))
	}
	return flag, nil
}

// byteStarts gives, for each character of multibyte text and for its end, the offset
// that it has when raw bytes are single bytes.
func byteStarts(data []byte) []int32 {
	starts := make([]int32, 1, len(data)+1)
	for offset := int32(0); len(data) > 0; {
		c, size := lisp.DecodeChar(data)
		if data = data[size:]; lisp.IsRawByte(c) {
			size = 1
		}
		offset += int32(size)
		starts = append(starts, offset)
	}
	return starts
}

package files

import (
	"cmp"
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/editing/coding"
	"elcdbg/vm/primitives/internal/host/files/overlay"
)

var (
	symWriteRegion      = lisp.Known("write-region")
	symExcl             = lisp.Known("excl")
	symAnnotateHooks    = lisp.Known("write-region-annotate-functions")
	symAnnotationsSoFar = lisp.Known("write-region-annotations-so-far")
	symPostAnnotation   = lisp.Known("write-region-post-annotation-function")
	symFileFormat       = lisp.Known("buffer-file-format")
	symFormatAnnotate   = lisp.Known("format-annotate-function")
)

// streams are the devices that stand for the program's own output.
var streams = map[string]vm.Stream{"/dev/stdout": vm.Stdout, "/dev/stderr": vm.Stderr}

// The arguments of write-region.
const (
	argStart = iota
	argEnd
	argName
	argAppend
	argVisit
	argLockName
	argMustBeNew
)

func writeRegion(m *vm.Machine, a []lisp.Value) (v lisp.Value, err error) {
	a = slices.Clone(a)
	visiting := a[argVisit] == lisp.T || a[argVisit].IsString()
	if visiting && m.Buffer().Base() != nil {
		return lisp.Nil, lisp.Errorf("Cannot do file visiting in an indirect buffer")
	}
	shown, err := prepareWrite(m, a)
	if err != nil {
		return lisp.Nil, err
	}
	handler, gzipped, err := contentHandler(m, a[argName], symWriteRegion)
	if err == nil && handler.IsNil() && a[argVisit].IsString() {
		handler, _, err = contentHandler(m, a[argVisit], symWriteRegion)
	}
	if err != nil {
		return lisp.Nil, err
	}
	if handler.IsTrue() {
		if v, err = m.Apply(handler, []lisp.Value{symWriteRegion}, lisp.List(a...)); err != nil || !visiting {
			return v, err
		}
		buffers.SetModified(m, m.Buffer(), false)
		return v, m.Set(symFileName, shown)
	}
	mark := m.Mark()
	m.SaveCurrentBuffer()
	m.SaveRestriction()
	if _, err = m.Unwind(mark, lisp.Nil, write(m, a, gzipped)); err != nil || !visiting {
		return lisp.Nil, err
	}
	return lisp.Nil, visit(m, a[argName], shown)
}

// prepareWrite checks and completes the arguments, and returns the name to be visited.
func prepareWrite(m *vm.Machine, a []lisp.Value) (shown lisp.Value, err error) {
	if a[argStart].IsTrue() && !a[argStart].IsString() {
		from, to, err := buffers.Region(m, a[argStart], a[argEnd])
		if err != nil {
			return lisp.Nil, err
		}
		a[argStart], a[argEnd] = lisp.Int(from), lisp.Int(to)
	}
	if a[argName], err = Expand(m, a[argName], lisp.Nil); err != nil {
		return lisp.Nil, err
	}
	if a[argMustBeNew].IsTrue() && a[argMustBeNew] != symExcl {
		if err := mayReplace(m, a[argName], lisp.Int(1), "overwrite"); err != nil {
			return lisp.Nil, err
		}
	}
	if shown = a[argName]; a[argVisit].IsString() {
		shown, err = Expand(m, a[argVisit], lisp.Nil)
	}
	a[argLockName] = cmp.Or(a[argLockName], shown)
	return shown, err
}

func write(m *vm.Machine, a []lisp.Value, gzipped bool) error {
	name, offset := a[argName], int64(overlay.Truncate)
	data, err := encodedText(m, a, gzipped)
	switch {
	case err != nil:
	case a[argMustBeNew] == symExcl:
		offset = overlay.Exclusive
	case a[argAppend].IsNumber():
		offset, err = fileOffset(a[argAppend], 0)
	case a[argAppend].IsTrue():
		offset = overlay.Append
	}
	if err != nil {
		return err
	}
	if stream, ok := streams[goName(name)]; ok {
		m.Write(stream, data)
		return nil
	}
	if err := m.Reserve(len(data) + int(min(max(offset, 0), overlay.MaxSize))); err != nil {
		return err
	}
	if err := Write(m, goName(name), data, offset); err != nil {
		return Error(m, "Opening output file", err, name)
	}
	if after := m.Value(symPostAnnotation); m.IsFunction(after) {
		_, err = m.Call(after)
	}
	return err
}

func encodedText(m *vm.Machine, a []lisp.Value, gzipped bool) (data []byte, err error) {
	args := slices.Clone(a[:argMustBeNew])
	if gzipped {
		args[argName] = uncompressedName(args[argName])
	}
	if args[argStart].IsNil() {
		m.Buffer().Widen(m.Heap)
		wholeBuffer(m, args)
	}
	s := args[argStart].Str()
	if s == nil {
		if s, err = annotatedText(m, args); err != nil {
			return nil, err
		}
	}
	system, err := coding.ForWriting(m, args)
	if err != nil {
		return nil, err
	}
	if data, err = coding.Encode(m, s, system); err != nil {
		return nil, err
	}
	if gzipped {
		data = compress(data)
	}
	return data, coding.NoteUsed(m, system)
}

func wholeBuffer(m *vm.Machine, args []lisp.Value) {
	args[argStart], args[argEnd] = lisp.Int(m.Buffer().Min()), lisp.Int(m.Buffer().Max())
}

// annotatedText returns the region with its annotations put in.
func annotatedText(m *vm.Machine, args []lisp.Value) (*lisp.String, error) {
	notes, err := annotations(m, args)
	if err != nil {
		return nil, err
	}
	from, to, err := buffers.Region(m, args[argStart], args[argEnd])
	if err != nil {
		return nil, err
	}
	if len(notes) == 0 {
		return m.Buffer().Substring(from, to), nil
	}
	var pieces []lisp.Value
	for _, note := range notes {
		if at := note.Car().Int(); note.Car().IsFixnum() && note.Cdr().IsString() && at <= to {
			at = max(at, from)
			pieces, from = append(pieces, m.Buffer().Substring(from, at).Value(), note.Cdr()), at
		}
	}
	joined, err := m.CallPrimitive("concat", append(pieces, m.Buffer().Substring(from, to).Value())...)
	return joined.Str(), err
}

// annotations collects each (POSITION . STRING), in order. A function may instead
// switch to another buffer, which is then written whole.
func annotations(m *vm.Machine, args []lisp.Value) (notes []lisp.Value, err error) {
	ask := func(f lisp.Value, with ...lisp.Value) error {
		b := m.Buffer()
		if err := m.Set(symAnnotationsSoFar, lisp.List(notes...)); err != nil {
			return err
		}
		more, err := m.Call(f, with...)
		if err != nil {
			return err
		}
		if m.Buffer() != b {
			notes = nil
			wholeBuffer(m, args)
		}
		notes, err = lisp.AppendItems(notes, more)
		slices.SortStableFunc(notes, func(a, b lisp.Value) int { return cmp.Compare(a.Car().Int(), b.Car().Int()) })
		return err
	}
	original, count := m.Buffer().Value(), 0
	err = m.EachOnHook(symAnnotateHooks, func(f lisp.Value) (bool, error) {
		return false, ask(f, args[argStart], args[argEnd])
	})
	for format := range m.Value(symFileFormat).Items {
		if err == nil {
			err = ask(symFormatAnnotate, format, args[argStart], args[argEnd], original, lisp.Int(count))
		}
		count++
	}
	return notes, err
}

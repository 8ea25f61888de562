package files

import (
	"errors"
	"math"
	"slices"
	"syscall"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/editing/coding"
	"elcdbg/vm/primitives/internal/host/files/overlay"
)

var (
	symInsertFile       = lisp.Known("insert-file-contents")
	symFileOffset       = lisp.Known("file-offset")
	symCodingForRead    = lisp.Known("coding-system-for-read")
	symSetAutoCoding    = lisp.Known("set-auto-coding-function")
	symUndecided        = lisp.Known("undecided")
	symAfterSetCoding   = lisp.Known("after-insert-file-set-coding")
	symFormatDecode     = lisp.Known("format-decode")
	symAfterInsertHooks = lisp.Known("after-insert-file-functions")
	symUndoList         = lisp.Known("buffer-undo-list")
	symInhibitHooks     = lisp.Known("inhibit-modification-hooks")
)

// An insertion is one call of insert-file-contents.
type insertion struct {
	m                            *vm.Machine
	args                         []lisp.Value // with the name expanded
	visiting, replacing, gzipped bool
}

func insertFileContents(m *vm.Machine, a []lisp.Value) (v lisp.Value, err error) {
	in := insertion{m: m, args: slices.Clone(a), visiting: a[1].IsTrue(), replacing: a[4].IsTrue()}
	if in.visiting && m.Buffer().Base() != nil {
		return lisp.Nil, lisp.Errorf("Cannot do file visiting in an indirect buffer")
	}
	if _, err := m.CallPrimitive("barf-if-buffer-read-only"); err != nil {
		return lisp.Nil, err
	}
	if in.args[0], err = Expand(m, a[0], lisp.Nil); err != nil {
		return lisp.Nil, err
	}
	handler, gzipped, err := contentHandler(m, in.args[0], symInsertFile)
	if err != nil {
		return lisp.Nil, err
	}
	if in.gzipped = gzipped; handler.IsNil() {
		return in.run()
	}
	if v, err = m.Apply(handler, []lisp.Value{symInsertFile}, lisp.List(in.args...)); err == nil && in.visiting {
		buffers.SetModified(m, m.Buffer(), false)
	}
	return v, err
}

func (in *insertion) run() (lisp.Value, error) {
	m, name := in.m, in.args[0]
	data, failure, err := in.read()
	if err != nil {
		return lisp.Nil, err
	}
	if failure != nil && !in.visiting {
		return lisp.Nil, failure
	}
	system, err := in.chooseCoding(data)
	if err != nil {
		return lisp.Nil, err
	}
	count, err := in.insert(data, system)
	if err == nil && in.visiting {
		err = visit(m, name, name)
	}
	if err != nil {
		return lisp.Nil, err
	}
	return lisp.List(name, lisp.Int(count)), failure
}

// read returns the wanted bytes. The failure to open a file is set apart, since
// a missing file is visited all the same.
func (in *insertion) read() (data []byte, failure, err error) {
	m, name, b := in.m, in.args[0], in.m.Buffer()
	start, err := fileOffset(in.args[2], 0)
	if err != nil {
		return nil, nil, err
	}
	end, err := fileOffset(in.args[3], -1)
	switch {
	case err != nil:
		return nil, nil, err
	case in.visiting && (in.args[2].IsTrue() || in.args[3].IsTrue()):
		return nil, nil, lisp.Errorf("Attempt to visit less than an entire file")
	case in.visiting && !in.replacing && b.End() > 1:
		return nil, nil, lisp.Errorf("Cannot do file visiting in a non-empty buffer")
	}
	if start > 0 && m.Version >= since.DevicesRead {
		if info, err := FS(m).Stat(goName(name), true); err == nil && !info.Mode.IsRegular() && !info.Mode.IsDir() {
			return nil, nil, lisp.NewSignal(symFileError, lisp.Str("cannot use a start position in a non-seekable file/device"), name)
		}
	}
	read := (*overlay.FS).ReadFile
	if in.gzipped {
		read = readGzipped
	}
	switch data, err = read(FS(m), goName(name), start, end); {
	case err == nil:
		return data, nil, m.Reserve(2 * len(data))
	case errors.Is(err, syscall.ENOENT), errors.Is(err, syscall.ENOTDIR), errors.Is(err, syscall.EACCES), errors.Is(err, syscall.ELOOP):
		in.replacing = false
		return nil, Error(m, "Opening input file", err, name), nil
	}
	return nil, nil, Error(m, "Read error", err, name)
}

func fileOffset(v lisp.Value, otherwise int64) (int64, error) {
	switch {
	case v.IsNil():
		return otherwise, nil
	case v.IsNatural():
		return v.Int64(), nil
	case v.IsFloat() && v.Float() >= 0 && v.Float() < lisp.MaxFixnum && v.Float() == math.Trunc(v.Float()):
		return int64(v.Float()), nil
	}
	return 0, lisp.WrongType(symFileOffset, v)
}

// chooseCoding asks the caller, then the text of the file, then its name.
func (in *insertion) chooseCoding(data []byte) (system lisp.Value, err error) {
	m, args := in.m, slices.Clone(in.args)
	if in.gzipped {
		args[0] = uncompressedName(args[0])
	}
	system = m.Value(symCodingForRead)
	if declared := m.Value(symSetAutoCoding); system.IsNil() && declared.IsTrue() && len(data) > 0 {
		system, err = coding.InWorkBuffer(m, lisp.NewString(data, false), func() (lisp.Value, error) {
			return m.Call(declared, args[0], lisp.Int(len(data)))
		})
	}
	if err == nil && system.IsNil() {
		system, err = coding.InWorkBuffer(m, lisp.NewString(data, false), func() (lisp.Value, error) {
			return coding.ForOperation(m, append([]lisp.Value{symInsertFile}, args...))
		})
		system = system.Car()
	}
	if system.IsNil() {
		system = symUndecided
	}
	if err == nil && !m.Buffer().Multibyte() {
		return coding.Raw(m, system)
	}
	return system, err
}

// insert decodes the data into the buffer, and returns the number of new characters.
func (in *insertion) insert(data []byte, system lisp.Value) (int, error) {
	m := in.m
	s, system, err := coding.Decode(m, lisp.NewString(data, false), system)
	if err != nil {
		return 0, err
	}
	mark := m.Mark()
	if in.visiting {
		err = in.startVisit(system)
	}
	from, count := m.Buffer().Point(), lisp.Nil
	if s = coding.ForBuffer(m.Buffer(), s); err == nil && in.replacing {
		from, s, err = replaceText(m, s)
	} else if err == nil && s.Len() > 0 {
		err = buffers.Insert(m, s)
		m.Buffer().SetPoint(m.Heap, m.Buffer().Clip(from))
	}
	if err == nil {
		count, err = in.finish(from, s.Len(), system)
	}
	count, err = m.Unwind(mark, count, err)
	return count.Int(), err
}

// startVisit keeps the insertion from counting as an edit, until Unwind.
func (in *insertion) startVisit(system lisp.Value) error {
	m := in.m
	quiet := [][2]lisp.Value{{symFileName, lisp.Nil}}
	if !in.replacing {
		quiet = append(quiet, [2]lisp.Value{symInhibitHooks, lisp.T}, [2]lisp.Value{symUndoList, lisp.T})
	}
	for _, binding := range quiet {
		if err := m.Bind(binding[0], binding[1]); err != nil {
			return err
		}
	}
	if in.replacing || !coding.ForUnibyte(m, system) {
		return nil
	}
	_, err := m.CallPrimitive("set-buffer-multibyte", lisp.Nil)
	return err
}

// replaceText makes s the accessible text. It changes only the middle part that
// differs, which keeps markers in place, and returns that part and its position.
func replaceText(m *vm.Machine, s *lisp.String) (int, *lisp.String, error) {
	b := m.Buffer()
	from, to, start, end := b.Min(), b.Max(), 0, s.Len()
	for from < to && start < end && b.CharAt(from) == s.At(start) {
		from, start = from+1, start+1
	}
	for from < to && start < end && b.CharAt(to-1) == s.At(end-1) {
		to, end = to-1, end-1
	}
	middle, err := m.CallPrimitive("substring", s.Value(), lisp.Int(start), lisp.Int(end))
	if err != nil || from == to && start == end {
		return from, middle.Str(), err
	}
	point := b.Point()
	if point >= to && point > from {
		point += end - start - (to - from)
	} else if point > from {
		point = from + (point-from)*(end-start)/(to-from)
	}
	if err = buffers.Delete(m, from, to); err == nil {
		b.SetPoint(m.Heap, b.Clip(from))
		err = buffers.Insert(m, middle.Str())
	}
	b.SetPoint(m.Heap, b.Clip(point))
	return from, middle.Str(), err
}

// finish shows the new text to the functions that may change it, and returns its size.
func (in *insertion) finish(from, size int, system lisp.Value) (lisp.Value, error) {
	m, count, visit := in.m, lisp.Int(size), in.args[1]
	if err := coding.NoteUsed(m, system); err != nil {
		return lisp.Nil, err
	}
	call := func(f lisp.Value, args ...lisp.Value) error {
		if f.IsSymbol() && m.Function(f).IsNil() {
			return nil
		}
		v, err := m.Call(f, args...)
		if err == nil && v.IsTrue() {
			count = v
			_, err = lisp.CheckFixnum(v)
		}
		return err
	}
	return m.With(func() (lisp.Value, error) {
		b := m.Buffer()
		point := b.Point()
		defer func() { b.SetPoint(m.Heap, b.Clip(point)) }()
		b.SetPoint(m.Heap, b.Clip(from))
		if err := call(symAfterSetCoding, count, visit); err != nil || size == 0 {
			return count, err
		}
		err := call(symFormatDecode, lisp.Nil, count, visit)
		if _, circular := lisp.Length(m.Value(symAfterInsertHooks)); err == nil {
			err = circular
		}
		for f := range m.Value(symAfterInsertHooks).Items {
			if err == nil {
				err = call(f, count)
			}
		}
		return count, err
	}, symInhibitHooks, lisp.T, symUndoList, lisp.T)
}

package coding

import (
	"cmp"
	"iter"
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/editing/search"
)

var choicePrimitives = []vm.Primitive{
	vm.Def("find-operation-coding-system", 1, lisp.Many, ForOperation),
	vm.Def("find-coding-systems-region-internal", 2, 3, findSafeSystems),
	vm.Def("check-coding-systems-region", 3, 3, checkSystems),
	vm.Def("unencodable-char-position", 3, 5, unencodablePosition),
	vm.Def("read-coding-system", 1, 2, readSystem),
	vm.Def("read-non-nil-coding-system", 1, 1, readSystem),
}

var (
	symWriteRegion    = lisp.Known("write-region")
	symForWrite       = lisp.Known("coding-system-for-write")
	symRequireWarning = lisp.Known("coding-system-require-warning")
	symSelectSafe     = lisp.Known("select-safe-coding-system-function")
	symBufferSystem   = lisp.Known("buffer-file-coding-system")
	symISO2022Sets    = lisp.Known("iso-2022")
	symSystemHistory  = lisp.Known("coding-system-history")
	symFileAlist      = lisp.Known("file-coding-system-alist")
	symProcessAlist   = lisp.Known("process-coding-system-alist")
	symNetworkAlist   = lisp.Known("network-coding-system-alist")
)

// operations gives, for each operation, the argument that names its target and the
// variable in which that is looked up.
var operations = map[string]struct {
	target int
	alist  lisp.Value
}{
	"insert-file-contents": {1, symFileAlist}, "write-region": {3, symFileAlist},
	"call-process": {1, symProcessAlist}, "call-process-region": {3, symProcessAlist},
	"start-process": {3, symProcessAlist}, "open-network-stream": {4, symNetworkAlist},
}

// ForOperation is find-operation-coding-system.
func ForOperation(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	op, ok := operations[a[0].Name()]
	if !ok {
		return lisp.Nil, lisp.Errorf("Invalid first argument")
	}
	if len(a) <= op.target {
		return lisp.Nil, lisp.Errorf("Too few arguments for operation `%s'", a[0].Name())
	}
	target := cmp.Or(a[op.target].Car(), a[op.target])
	if !target.IsString() && (op.alist != symNetworkAlist || !target.IsFixnum()) {
		return lisp.Nil, lisp.Errorf("Invalid argument %d of operation `%s'", op.target, a[0].Name())
	}
	for entry := range m.Value(op.alist).Items {
		matches := entry.Car() == target
		if entry.Car().IsString() && target.IsString() {
			at, err := search.Index(m, entry.Car().Str(), target.Str(), false)
			if err != nil {
				return lisp.Nil, err
			}
			matches = at >= 0
		}
		if matches {
			return systemPair(m, entry.Cdr(), lisp.List(a...))
		}
	}
	return lisp.Nil, nil
}

// systemPair makes (DECODING . ENCODING) of a pair, a system or a function that gives one.
func systemPair(m *vm.Machine, v, call lisp.Value) (_ lisp.Value, err error) {
	if _, known := lookUp(m, v); !known && v.IsSymbol() && m.Function(v).IsTrue() {
		if v, err = m.Call(v, call); err != nil {
			return lisp.Nil, err
		}
	}
	if _, known := lookUp(m, v); known {
		return lisp.Cons(v, v), nil
	}
	if v.IsCons() {
		return v, nil
	}
	return lisp.Nil, nil
}

// Raw returns the system that converts the line ends of another, and nothing else.
func Raw(m *vm.Machine, name lisp.Value) (lisp.Value, error) {
	s, err := find(m, cmp.Or(name, symRawText))
	if err != nil || s.get(keyType) == symRawText {
		return s.name, err
	}
	raw, _ := lookUp(m, symRawText)
	return raw.withLineEnd(m, s.lineEnd()).name, nil
}

// ForWriting chooses the system for the arguments of write-region: the caller's,
// or else a safe one that is near the buffer's, the file's or the default.
func ForWriting(m *vm.Machine, args []lisp.Value) (name lisp.Value, err error) {
	selectSafe := func() (lisp.Value, error) {
		if f := m.Value(symSelectSafe); m.IsFunction(f) {
			return m.Call(f, args[0], args[1], name, lisp.Nil, args[2])
		}
		return name, nil
	}
	usual, eol := m.ValueIn(m.Symbol(symBufferSystem), nil), eolUnix
	if name = m.Value(symForWrite); name.IsTrue() {
		if m.Value(symRequireWarning).IsTrue() {
			name, err = selectSafe()
		}
		return decided(m, name, eol, err)
	}
	if m.Buffer().Locals.Find(m.Symbol(symBufferSystem)) != nil {
		name = m.Value(symBufferSystem)
	}
	raw := name.IsNil() && !m.Buffer().Multibyte()
	if name.IsNil() {
		pair, err := ForOperation(m, append([]lisp.Value{symWriteRegion}, args...))
		if err != nil {
			return lisp.Nil, err
		}
		name = cmp.Or(pair.Cdr(), m.Value(symBufferSystem))
	}
	if s, ok := lookUp(m, usual); ok && s.eol.IsFixnum() {
		eol = s.lineEnd()
	}
	if raw {
		name, err = Raw(m, name)
	} else {
		name, err = selectSafe()
	}
	return decided(m, name, eol, err)
}

// decided gives a system a line end if it has none, unless choosing it failed.
func decided(m *vm.Machine, name lisp.Value, eol int, failure error) (lisp.Value, error) {
	if failure != nil {
		return lisp.Nil, failure
	}
	s, err := find(m, cmp.Or(name, symRawText))
	if err != nil {
		return lisp.Nil, err
	}
	return s.withLineEnd(m, eol).name, nil
}

// charsets returns the sets whose characters the system can encode.
func (v *variant) charsets(m *vm.Machine) (sets []*charset) {
	list, t := v.get(keyCharsets), charsets.Of(m)
	for name := range list.Items {
		if set := t.byName[name]; set != nil {
			sets = append(sets, set)
		}
	}
	if list.IsCons() || list.IsNil() {
		return sets
	}
	key := keyMuleID
	if list == symISO2022Sets {
		key = keyFinalChar
	}
	return slices.DeleteFunc(slices.Clone(t.ordered), func(s *charset) bool { return property(s.plist, key).IsNil() })
}

// unencodable yields the index of each character of s that the system lacks.
func (v *variant) unencodable(m *vm.Machine, s *lisp.String) iter.Seq[int] {
	return func(yield func(int) bool) {
		if !s.Multibyte() || v.get(keyType) == symRawText {
			return
		}
		sets, i := v.charsets(m), 0
		for c := range s.Chars {
			if c >= 0x80 {
				if set, _ := firstWith(sets, c); set == nil && !yield(i) {
					return
				}
			}
			i++
		}
	}
}

// textOf returns a string or, whatever the narrowing, a region, and where it starts.
func textOf(m *vm.Machine, start, end lisp.Value) (*lisp.String, int, error) {
	if start.IsString() {
		return start.Str(), 0, nil
	}
	from, to, err := buffers.Positions(start, end)
	if err != nil {
		return nil, 0, err
	}
	if from < 1 || to > m.Buffer().End() {
		return nil, 0, lisp.OutOfRange(start, end)
	}
	return m.Buffer().Substring(from, to), from, nil
}

func findSafeSystems(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	s, _, err := textOf(m, a[0], a[1])
	if err != nil || s.Len() == len(s.Bytes()) {
		return lisp.T, err
	}
	var distinct []byte
	seen := map[rune]bool{}
	for c := range s.Chars {
		if !seen[c] {
			seen[c], distinct = true, lisp.AppendChar(distinct, c)
		}
	}
	var safe lisp.ListBuilder
candidates:
	for name := range m.Value(symSystemList).Items {
		c, ok := lookUp(m, name)
		if !ok || c.base != name || c.get(keyType) == symRawText || m.Memq(name, a[2]).IsTrue() {
			continue
		}
		for range c.unencodable(m, lisp.NewString(distinct, true)) {
			continue candidates
		}
		safe.Add(name)
	}
	return safe.End(lisp.List(symRawText, symNoConversion)), nil
}

func checkSystems(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	s, origin, err := textOf(m, a[0], a[1])
	if err != nil {
		return lisp.Nil, err
	}
	var failures lisp.ListBuilder
	for name := range a[2].Items {
		c, err := find(m, name)
		if err != nil {
			return lisp.Nil, err
		}
		if found := c.positions(m, s, origin, s.Len()); found.IsTrue() {
			failures.Add(lisp.Cons(name, found))
		}
	}
	return failures.List(), nil
}

// positions lists up to count places of characters that the system lacks.
func (v *variant) positions(m *vm.Machine, s *lisp.String, origin, count int) lisp.Value {
	var found lisp.ListBuilder
	for i := range v.unencodable(m, s) {
		if count--; count < 0 {
			break
		}
		found.Add(lisp.Int(origin + i))
	}
	return found.List()
}

func unencodablePosition(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	c, err := find(m, a[2])
	if err != nil {
		return lisp.Nil, err
	}
	count, err := lisp.CheckNatural(cmp.Or(a[3], lisp.Int(1)))
	if err != nil {
		return lisp.Nil, err
	}
	s, origin, err := textOf(m, a[0], a[1])
	if a[4].IsTrue() {
		if _, err := lisp.CheckString(a[4]); err != nil {
			return lisp.Nil, err
		}
		var part lisp.Value
		part, err = m.CallPrimitive("substring", a[4], a[0], a[1])
		s, origin = part.Str(), a[0].Int()
	}
	if err != nil {
		return lisp.Nil, err
	}
	found := c.positions(m, s, origin, count)
	if a[3].IsNil() {
		return found.Car(), nil
	}
	return found, nil
}

func readSystem(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	usual := lisp.List(a...).Nth(1)
	if usual.IsTrue() && usual.IsSymbol() {
		usual = lisp.Str(usual.Name())
	}
	answer, err := m.CallPrimitive("completing-read", a[0], m.Value(symSystemAlist), lisp.Nil, lisp.T, lisp.Nil, symSystemHistory, usual)
	if err != nil || !answer.IsString() || answer.Str().Len() == 0 {
		return lisp.Nil, err
	}
	return m.Intern(answer.Str().String()), nil
}

package coding

import (
	"cmp"
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
)

var charsetPrimitives = []vm.Primitive{
	vm.Def("charsetp", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return lisp.Bool(charsets.Of(m).byName[m.Bare(a[0])] != nil), nil
	}),
	vm.Def("define-charset-internal", 17, lisp.Many, defineCharset),
	vm.Def("define-charset-alias", 2, 2, onCharset(1, func(m *vm.Machine, s *charset, a []lisp.Value) (lisp.Value, error) {
		lisp.StoreKey(m.Heap, charsets.Of(m).byName, m.Bare(a[0]), s)
		return lisp.Nil, push(m, symCharsetList, a[0])
	})),
	vm.Def("charset-plist", 1, 1, onCharset(0, func(_ *vm.Machine, s *charset, _ []lisp.Value) (lisp.Value, error) {
		return s.plist, nil
	})),
	vm.Def("set-charset-plist", 2, 2, onCharset(0, func(m *vm.Machine, s *charset, a []lisp.Value) (lisp.Value, error) {
		m.Assign(&s.plist, a[1])
		return a[1], nil
	})),
	vm.Def("charset-id-internal", 0, 1, onCharset(0, func(_ *vm.Machine, s *charset, _ []lisp.Value) (lisp.Value, error) {
		return lisp.Int(s.id), nil
	})),
	vm.Def("unify-charset", 1, 3, onCharset(0, func(m *vm.Machine, s *charset, a []lisp.Value) (lisp.Value, error) {
		source := cmp.Or(a[1], property(s.plist, keyUnifyMap))
		if a[2].IsTrue() {
			source = lisp.Nil
		}
		lisp.Store(m.Heap, &s.unifier, s.tableOf(m, source))
		return lisp.Nil, nil
	})),
	vm.Def("decode-char", 2, 2, onCharset(0, func(_ *vm.Machine, s *charset, a []lisp.Value) (lisp.Value, error) {
		code, err := codeOf(cmp.Or(a[1], lisp.T), 0)
		if c, ok := s.decode(code); ok {
			return lisp.Int(c), err
		}
		return lisp.Nil, err
	})),
	vm.Def("encode-char", 2, 2, onCharset(1, func(_ *vm.Machine, s *charset, a []lisp.Value) (lisp.Value, error) {
		c, err := lisp.CheckChar(a[0])
		if code, ok := s.encode(c); ok {
			return lisp.Int(code), err
		}
		return lisp.Nil, err
	})),
	vm.Def("make-char", 1, 5, onCharset(0, makeChar)),
	vm.Def("split-char", 1, 1, splitChar),
	vm.Def("char-charset", 1, 2, charCharset),
	vm.Def("map-charset-chars", 2, 5, onCharset(1, mapCharsetChars)),
	vm.Def("charset-after", 0, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		c, err := m.CallPrimitive("char-after", a[0])
		if err != nil || c.IsNil() {
			return lisp.Nil, err
		}
		return charsets.Of(m).of(rune(c.Int())).name, nil
	}),
	vm.Def("find-charset-string", 1, 2, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		s, err := lisp.CheckString(a[0])
		if err != nil {
			return lisp.Nil, err
		}
		return charsetsIn(m, s), nil
	}),
	vm.Def("find-charset-region", 2, 3, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		from, to, err := buffers.Region(m, a[0], a[1])
		if err != nil {
			return lisp.Nil, err
		}
		return charsetsIn(m, m.Buffer().Substring(from, to)), nil
	}),
	vm.Def("charset-priority-list", 0, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return names(charsets.Of(m).ordered, charsetName, a[0].IsTrue()), nil
	}),
	vm.Def("set-charset-priority", 1, lisp.Many, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		sets, err := findCharsets(m, lisp.List(a...))
		if t := charsets.Of(m); err == nil {
			lisp.Store(m.Heap, &t.ordered, toFront(sets, t.ordered))
			lisp.Store(m.Heap, &t.preferred, len(toFront(sets, nil)))
		}
		return lisp.Nil, err
	}),
	vm.Def("sort-charsets", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		sets, err := findCharsets(m, a[0])
		ordered := charsets.Of(m).ordered
		slices.SortStableFunc(sets, func(x, y *charset) int { return slices.Index(ordered, x) - slices.Index(ordered, y) })
		return names(sets, charsetName, false), err
	}),
	vm.Def("iso-charset", 3, 3, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return isoCharset(m, a[0], a[1], a[2]), nil
	}),
	vm.Def("get-unused-iso-final-char", 2, 2, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		for final := '0'; final <= '?'; final++ {
			if isoCharset(m, a[0], a[1], lisp.Int(final)).IsNil() {
				return lisp.Int(final), nil
			}
		}
		return lisp.Nil, nil
	}),
	// It would only free memory.
	vm.Def("clear-charset-maps", 0, 0, func(*vm.Machine, []lisp.Value) (lisp.Value, error) { return lisp.Nil, nil }),
}

func charsetName(s *charset) lisp.Value { return s.name }

// onCharset makes a primitive whose argument at an index names a charset.
func onCharset(index int, body func(*vm.Machine, *charset, []lisp.Value) (lisp.Value, error)) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		s, err := findCharset(m, a[index])
		if err != nil {
			return lisp.Nil, err
		}
		return body(m, s, a)
	}
}

func findCharsets(m *vm.Machine, list lisp.Value) (sets []*charset, err error) {
	for name := range list.Items {
		s, err := findCharset(m, name)
		if err != nil {
			return nil, err
		}
		sets = append(sets, s)
	}
	return sets, nil
}

func makeChar(_ *vm.Machine, s *charset, a []lisp.Value) (lisp.Value, error) {
	code := 0
	for i, given := range a[1 : 1+s.dimension] {
		b, err := lisp.CheckNatural(cmp.Or(given, lisp.Int(s.space[s.dimension-1-i].low)))
		if err != nil {
			return lisp.Nil, err
		}
		if b > 0xFF {
			return lisp.Nil, lisp.OutOfRange(lisp.Int(0xFF), given)
		}
		code = code<<8 | b
	}
	if property(s.plist, keyFinalChar).IsTrue() {
		code &= 0x7F7F7F7F
	}
	if c, ok := s.decode(code); ok {
		return lisp.Int(c), nil
	}
	return lisp.Nil, lisp.Errorf("Invalid code(s)")
}

func splitChar(m *vm.Machine, a []lisp.Value) (list lisp.Value, err error) {
	c, err := lisp.CheckChar(a[0])
	s := charsets.Of(m).of(c)
	code, _ := s.encode(c)
	for i := range s.dimension {
		list = lisp.Cons(lisp.Int(code>>(8*i)&0xFF), list)
	}
	return lisp.Cons(s.name, list), err
}

func charCharset(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	c, err := lisp.CheckChar(a[0])
	if err != nil || a[1].IsNil() {
		return charsets.Of(m).of(c).name, err
	}
	sets, err := findCharsets(m, a[1])
	if !a[1].IsCons() {
		var s system
		if s, err = find(m, a[1]); err == nil {
			sets = s.charsets(m)
		}
	}
	if s, _ := firstWith(sets, c); s != nil {
		return s.name, nil
	}
	return lisp.Nil, err
}

func mapCharsetChars(m *vm.Machine, s *charset, a []lisp.Value) (lisp.Value, error) {
	from, fromErr := codeOf(a[3], s.minCode)
	to, toErr := codeOf(a[4], s.maxCode)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return lisp.Nil, err
	}
	for _, run := range s.ranges(from, to) {
		if _, err := m.Call(a[0], lisp.Cons(lisp.Int(run[0]), lisp.Int(run[1])), a[2]); err != nil {
			return lisp.Nil, err
		}
	}
	return lisp.Nil, nil
}

func charsetsIn(m *vm.Machine, s *lisp.String) lisp.Value {
	var sets []*charset
	for c := range lisp.NewString(s.MultibyteBytes(), true).Chars {
		if set := charsets.Of(m).of(c); !slices.Contains(sets, set) {
			sets = append(sets, set)
		}
	}
	slices.SortFunc(sets, func(x, y *charset) int { return x.id - y.id })
	return names(sets, charsetName, false)
}

// isoCharset names the charset that ISO 2022 designates in some way, if any.
func isoCharset(m *vm.Machine, dimension, size, final lisp.Value) lisp.Value {
	for _, s := range charsets.Of(m).ordered {
		has96 := s.space[0].high-s.space[0].low+1 == 96
		if lisp.Int(s.dimension) == dimension && has96 == (size == lisp.Int(96)) && property(s.plist, keyFinalChar) == final {
			return s.name
		}
	}
	return lisp.Nil
}

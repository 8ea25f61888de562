package buffers

import (
	"bytes"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var editPrimitives = []vm.Primitive{
	inserter("insert", 0),
	inserter("insert-and-inherit", Inheriting),
	inserter("insert-before-markers", BeforeMarkers),
	inserter("insert-before-markers-and-inherit", BeforeMarkers|Inheriting),
	vm.Def("insert-char", 1, 3, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		c, err := lisp.CheckChar(a[0])
		if err != nil {
			return lisp.Nil, err
		}
		return lisp.Nil, insertCopies(m, c, a[1], a[2])
	}),
	vm.Def("insert-byte", 2, 3, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		n, err := lisp.CheckFixnum(a[0])
		if err != nil {
			return lisp.Nil, err
		}
		if n < 0 || n > 0xFF {
			return lisp.Nil, lisp.OutOfRange(a[0], lisp.Int(0), lisp.Int(0xFF))
		}
		return lisp.Nil, insertCopies(m, lisp.ByteToChar(byte(n)), a[1], a[2])
	}),
	vm.Def("insert-buffer-substring", 1, 3, insertFromBuffer),
	ofRegion("delete-region", 2, 2, func(m *vm.Machine, from, to int, _ []lisp.Value) (lisp.Value, error) {
		return lisp.Nil, Delete(m, from, to)
	}),
	ofRegion("delete-and-extract-region", 2, 2, func(m *vm.Machine, from, to int, _ []lisp.Value) (lisp.Value, error) {
		taken := lisp.Str("")
		err := remove(m, from, to, &taken)
		return taken, err
	}),
	vm.Def("delete-char", 1, 2, deleteChars),
	vm.Def("erase-buffer", 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		widen(m)
		err := Delete(m, m.Buffer().Min(), m.Buffer().Max())
		if err == nil {
			setLocal(m, m.Buffer(), symSavedSize, lisp.Int(0))
		}
		return lisp.Nil, err
	}),
}

var (
	symCharOrString = lisp.Known("char-or-string-p")
	symAmalgamate   = lisp.Known("undo-auto-amalgamate")
	symKillForward  = lisp.Known("kill-forward-chars")
)

func inserter(name string, manner Manner) vm.Primitive {
	return vm.Def(name, 0, lisp.Many, func(m *vm.Machine, a []lisp.Value) (_ lisp.Value, err error) {
		for i := 0; i < len(a) && err == nil; i++ {
			switch v := a[i]; {
			case v.IsString():
				err = insert(m, pieceOf(v.Str()), manner)
			case v.IsChar():
				err = insert(m, piece{data: lisp.AppendChar(make([]byte, 0, 5), rune(v.Int())), chars: 1, multibyte: true}, manner)
			default:
				err = lisp.WrongType(symCharOrString, v)
			}
		}
		return lisp.Nil, err
	})
}

// InsertChars inserts n copies of c.
func InsertChars(m *vm.Machine, c rune, n int, manner Manner) error {
	if n <= 0 {
		return nil
	}
	one := lisp.AppendChar(nil, c)
	if err := m.ReserveItems(n, len(one)); err != nil {
		return err
	}
	return insert(m, piece{data: bytes.Repeat(one, n), chars: n, multibyte: true}, manner)
}

func insertCopies(m *vm.Machine, c rune, count, inherit lisp.Value) (err error) {
	n, manner := 1, Manner(0)
	if count.IsTrue() {
		if n, err = lisp.CheckFixnum(count); err != nil {
			return err
		}
	}
	if inherit.IsTrue() {
		manner = Inheriting
	}
	return InsertChars(m, c, n, manner)
}

func insertFromBuffer(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if _, err := Find(m, a[0]); err != nil {
		return lisp.Nil, err
	}
	e, err := checkExtract(m, a)
	if err == nil {
		err = In(m, e.Buffer, func() error { return fontify(m, e.from, e.to) })
	}
	if err != nil {
		return lisp.Nil, err
	}
	return lisp.Nil, Insert(m, Substring(m, e.Buffer, e.Clip(e.from), e.Clip(e.to)))
}

func deleteChars(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	n, err := lisp.CheckFixnum(a[0])
	if err == nil && -2 < n && n < 2 {
		err = CallIfDefined(m, symAmalgamate)
	}
	if err != nil {
		return lisp.Nil, err
	}
	if a[1].IsTrue() {
		_, err := m.Call(symKillForward, a[0])
		return lisp.Nil, err
	}
	point := m.Buffer().Point()
	if err := checkReach(m.Buffer(), point+n); err != nil {
		return lisp.Nil, err
	}
	return lisp.Nil, Delete(m, min(point, point+n), max(point, point+n))
}

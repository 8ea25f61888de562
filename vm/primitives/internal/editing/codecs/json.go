package codecs

import (
	"bytes"
	"slices"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/editing/codecs/json"
)

var jsonPrimitives = []vm.Primitive{
	vm.Def("json-parse-string", 1, lisp.Many, parseString),
	vm.Def("json-parse-buffer", 0, lisp.Many, parseBuffer),
	vm.Def("json-serialize", 1, lisp.Many, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		text, err := serialize(m, a)
		return lisp.NewString(text, m.Version < since.OwnJSON).Value(), err
	}),
	vm.Def("json-insert", 1, lisp.Many, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		text, err := serialize(m, a)
		if err != nil {
			return lisp.Nil, err
		}
		return lisp.Nil, buffers.InsertBytes(m, text, m.Buffer().Multibyte())
	}),
}

var (
	symPlistp  = lisp.Known("plistp")
	symNoNulls = lisp.Known("string-without-embedded-nulls-p")
	symNull    = lisp.Known(":null")
	symFalse   = lisp.Known(":false")
)

// jsonOptions reads keyword arguments, last to first so that the first counts.
func jsonOptions(m *vm.Machine, args []lisp.Value, parsing bool) (json.Options, error) {
	o := json.Options{Null: symNull, False: symFalse}
	if len(args)%2 != 0 {
		return o, lisp.WrongType(symPlistp, lisp.List(args...))
	}
	for i := len(args) - 2; i >= 0; i -= 2 {
		switch key, v := m.Bare(args[i]).Name(), args[i+1]; {
		case key == ":null-object":
			o.Null = v
		case key == ":false-object":
			o.False = v
		case !parsing:
			return o, lisp.ErrorWith("One of :null-object or :false-object should be specified", v)
		case key == ":object-type":
			if o.Objects = json.ObjectType(slices.Index([]string{"hash-table", "alist", "plist"}, v.Name())); o.Objects < 0 {
				return o, lisp.ErrorWith("One of hash-table, alist or plist should be specified", v)
			}
		case key == ":array-type":
			if o.Lists = v.Name() == "list"; !o.Lists && v.Name() != "array" {
				return o, lisp.ErrorWith("One of array or list should be specified", v)
			}
		default:
			return o, lisp.ErrorWith("One of :object-type, :array-type, :null-object or :false-object should be specified", v)
		}
	}
	return o, nil
}

func parseString(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	s, err := lisp.CheckString(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	if m.Version < since.OwnJSON && bytes.IndexByte(s.Bytes(), 0) >= 0 {
		return lisp.Nil, lisp.WrongType(symNoNulls, a[0])
	}
	o, err := jsonOptions(m, a[1:], true)
	if err != nil {
		return lisp.Nil, err
	}
	text := s.Bytes() // in which a raw byte among characters is no UTF-8
	if m.Version < since.OwnJSON {
		text = []byte(s.String())
	}
	v, _, err := json.Parse(m.Heap, text, true, o)
	return v, err
}

func parseBuffer(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	o, err := jsonOptions(m, a, true)
	if err != nil {
		return lisp.Nil, err
	}
	b := m.Buffer()
	start := b.PointOffset()
	v, size, err := json.Parse(m.Heap, b.View(start, b.MaxOffset())[start:], false, o)
	if err == nil {
		b.SetPoint(m.Heap, b.Position(start+size))
	}
	return v, err
}

func serialize(m *vm.Machine, a []lisp.Value) ([]byte, error) {
	o, err := jsonOptions(m, a[1:], false)
	if err != nil {
		return nil, err
	}
	reserved := 0
	text, err := json.Serialize(m.Heap, a[0], o, func(size int) error {
		if size > reserved {
			reserved = 2 * size
			return m.Reserve(reserved)
		}
		return m.Poll()
	})
	if err != nil {
		return nil, err
	}
	return text, nil
}

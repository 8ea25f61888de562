// Package sqlite holds the primitives for SQLite. Each result goes through the log, and
// a database's file obeys --allow-write as any other.
package sqlite

import (
	"bytes"
	"fmt"
	"slices"

	c "modernc.org/sqlite/lib"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/coding"
)

// Family is the primitives for SQLite.
var Family = vm.Family{
	Name:  "sqlite",
	Facts: map[string]string{"sqlite": "(sqlite-available-p)"},
	Primitives: []vm.Primitive{
		vm.Def("sqlite-available-p", 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
			built, known := m.Fact("sqlite")
			return lisp.Bool(built.IsTrue() || !known), nil
		}),
		vm.Def("sqlitep", 1, 1, func(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) { return lisp.Bool(isSQLite(a[0])), nil }),
		vm.Def("sqlite-version", 0, 0, func(*vm.Machine, []lisp.Value) (lisp.Value, error) { return lisp.Str(c.SQLITE_VERSION), nil }),
		vm.Def("sqlite-open", 0, 1, open),
		vm.Def("sqlite-close", 1, 1, onDatabase(closeDatabase)),
		vm.Def("sqlite-execute", 2, 3, onDatabase(execute)),
		vm.Def("sqlite-select", 2, 4, onDatabase(query)),
		vm.Def("sqlite-execute-batch", 2, 2, batch("")),
		vm.Def("sqlite-pragma", 2, 2, batch("PRAGMA ")),
		vm.Def("sqlite-transaction", 1, 1, batch("begin")),
		vm.Def("sqlite-commit", 1, 1, batch("commit")),
		vm.Def("sqlite-rollback", 1, 1, batch("rollback")),
		vm.Def("sqlite-next", 1, 1, onSet(next)),
		vm.Def("sqlite-columns", 1, 1, onSet(func(_ *vm.Machine, s *set) (lisp.Value, error) { return names(s.result.Columns), nil })),
		vm.Def("sqlite-more-p", 1, 1, onSet(func(_ *vm.Machine, s *set) (lisp.Value, error) { return lisp.Bool(s.at <= len(s.result.Rows)), nil })),
		vm.Def("sqlite-finalize", 1, 1, onSet(func(m *vm.Machine, s *set) (lisp.Value, error) {
			lisp.Store(m.Heap, &s.closed, true)
			return lisp.T, nil
		})),
	},
}

var (
	symSQLite  = lisp.Known("sqlite")
	symSQLitep = lisp.Known("sqlitep")
	symError   = lisp.Known("sqlite-error")
	symLocked  = lisp.Known("sqlite-locked-error")
	symCoding  = lisp.Known("coding-system")
	symBinary  = lisp.Known("binary")
	symFalse   = lisp.Known("false")
	symFull    = lisp.Known("full")
	symSet     = lisp.Known("set")
)

func failure(message string) error { return lisp.NewSignal(symError, lisp.Str(message)) }

func isSQLite(v lisp.Value) bool { return v.Object() != nil && v.Object().TypeOf() == symSQLite }

// A set is the rows of a query, which have all been fetched.
type set struct {
	lisp.Handle
	of     *database
	result result
	at     int
	closed bool
}

func (*set) TypeOf() lisp.Value { return symSQLite }

func (s *set) String() string {
	return fmt.Sprintf("#<sqlite db=%#x stmt=0x1 name=%s>", s.of.id, s.of.name())
}

func onDatabase(body func(*vm.Machine, *database, []lisp.Value) (lisp.Value, error)) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		switch d, ok := lisp.As[*database](a[0]); {
		case !isSQLite(a[0]):
			return lisp.Nil, lisp.WrongType(symSQLitep, a[0])
		case !ok:
			return lisp.Nil, failure("Invalid database object")
		case d.closed:
			return lisp.Nil, failure("Database closed")
		default:
			return body(m, d, a)
		}
	}
}

func onSet(body func(*vm.Machine, *set) (lisp.Value, error)) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		switch s, ok := lisp.As[*set](a[0]); {
		case !isSQLite(a[0]):
			return lisp.Nil, lisp.WrongType(symSQLitep, a[0])
		case !ok:
			return lisp.Nil, failure("Invalid set object")
		case s.closed:
			return lisp.Nil, failure("Statement closed")
		default:
			return body(m, s)
		}
	}
}

// batch runs some SQL, and the second argument if there is one, and says whether that worked.
func batch(sql string) vm.Func {
	return onDatabase(func(m *vm.Machine, d *database, a []lisp.Value) (lisp.Value, error) {
		q := request{SQL: sql, Batch: true}
		if len(a) > 1 {
			rest, err := lisp.CheckString(a[1])
			if err != nil {
				return lisp.Nil, err
			}
			q.SQL += rest.String()
		}
		r, err := d.run(m, q)
		return lisp.Bool(r.Failed == succeeded), err
	})
}

// statement runs the SQL and values of a call, and fails unless it could be started.
func statement(m *vm.Machine, d *database, a []lisp.Value) (r result, err error) {
	sql, err := lisp.CheckString(a[1])
	if err != nil {
		return r, err
	}
	values := a[2].Slots()
	if !a[2].IsList() && !a[2].Is(lisp.KindVector) {
		return r, failure("VALUES must be a list or a vector")
	} else if a[2].IsList() {
		values, err = lisp.AppendItems(nil, a[2])
	}
	q := request{SQL: sql.String(), Values: make([]cell, len(values))}
	for i := 0; i < len(values) && err == nil; i++ {
		q.Values[i], err = cellOf(m, values[i])
	}
	if err == nil {
		r, err = d.run(m, q)
	}
	switch {
	case err != nil, r.Failed == succeeded:
	case r.Code == c.SQLITE_LOCKED || r.Code == c.SQLITE_BUSY:
		err = lisp.NewSignal(symLocked, lisp.Str(r.Message))
	case r.Failed == preparing:
		err = lisp.NewSignal(symError, lisp.List(lisp.Str(r.Kind), lisp.Str(r.Message), lisp.Int(r.Code), lisp.Int(r.Extended)))
	case r.Failed == binding:
		err = failure(r.Message)
	}
	return r, err
}

func execute(m *vm.Machine, d *database, a []lisp.Value) (lisp.Value, error) {
	switch r, err := statement(m, d, a); {
	case err != nil:
		return lisp.Nil, err
	case len(r.Rows) > 0:
		return rows(m, r.Rows), nil
	case r.Failed != succeeded:
		return lisp.Nil, failure(r.Message)
	default:
		return lisp.Int(r.Changes), nil
	}
}

func query(m *vm.Machine, d *database, a []lisp.Value) (lisp.Value, error) {
	switch r, err := statement(m, d, a); {
	case err != nil:
		return lisp.Nil, err
	case a[3] == symSet:
		s := &set{of: d, result: r}
		s.Init(s)
		return s.Value(), nil
	case a[3] == symFull:
		return lisp.Cons(names(r.Columns), rows(m, r.Rows)), nil
	default:
		return rows(m, r.Rows), nil
	}
}

func next(m *vm.Machine, s *set) (lisp.Value, error) {
	at := s.at
	if lisp.Store(m.Heap, &s.at, at+1); at < len(s.result.Rows) {
		return rows(m, s.result.Rows[at:at+1]).Car(), nil
	} else if s.result.Failed != succeeded {
		return lisp.Nil, failure(s.result.Message)
	}
	return lisp.Nil, nil
}

func names(columns []string) lisp.Value {
	var list lisp.ListBuilder
	for _, name := range columns {
		list.Add(lisp.Str(name))
	}
	return list.List()
}

func rows(m *vm.Machine, cells [][]cell) lisp.Value {
	var all lisp.ListBuilder
	for _, row := range cells {
		var list lisp.ListBuilder
		for _, v := range row {
			list.Add(valueOf(m, v))
		}
		all.Add(list.List())
	}
	return all.List()
}

func valueOf(m *vm.Machine, v cell) lisp.Value {
	switch v.Type {
	case c.SQLITE_INTEGER:
		return lisp.Integer(v.Integer)
	case c.SQLITE_FLOAT:
		return m.Float(v.Float)
	case c.SQLITE_TEXT:
		return lisp.NewString(lisp.AppendDecoded(nil, v.Data), true).Value()
	case c.SQLITE_BLOB:
		return lisp.NewString(bytes.Clone(v.Data), false).Value()
	}
	return lisp.Nil
}

func cellOf(m *vm.Machine, v lisp.Value) (cell, error) {
	switch {
	case v.IsNil():
		return cell{Type: c.SQLITE_NULL}, nil
	case v == lisp.T:
		return cell{Type: c.SQLITE_INTEGER, Integer: 1}, nil
	case v.IsInteger() && v.Big().IsInt64():
		return cell{Type: c.SQLITE_INTEGER, Integer: v.Big().Int64()}, nil
	case v == symFalse, v.IsInteger(): // Emacs stores 0 for a number that does not fit.
		return cell{Type: c.SQLITE_INTEGER}, nil
	case v.IsFloat():
		return cell{Type: c.SQLITE_FLOAT, Float: v.Float()}, nil
	case !v.IsString():
		return cell{}, failure("invalid argument")
	}
	s := v.Str()
	switch system, err := m.CallPrimitive("get-text-property", lisp.Int(0), symCoding, v); {
	case err != nil || system.IsNil():
		return cell{Type: c.SQLITE_TEXT, Data: []byte(s.String())}, err
	case system != symBinary:
		data, err := coding.Encode(m, s, system)
		return cell{Type: c.SQLITE_TEXT, Data: data}, err
	case s.Len() != len(s.Bytes()):
		return cell{}, failure("BLOB values must be unibyte")
	}
	return cell{Type: c.SQLITE_BLOB, Data: slices.Clone(s.Bytes())}, nil
}

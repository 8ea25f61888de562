package codecs

import (
	"cmp"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/data/strings"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/editing/coding"
	"elcdbg/vm/text"
)

var hashPrimitives = []vm.Primitive{
	vm.Def("md5", 1, 5, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		data, err := hashedBytes(m, a[:3], a[3], a[4].IsTrue())
		return digest(md5.New(), data, false), err
	}),
	vm.Def("secure-hash", 2, 5, secureHash),
	vm.Def("secure-hash-algorithms", 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		var list lisp.ListBuilder
		for _, a := range algorithms {
			list.Add(m.Intern(a.name))
		}
		return list.List(), nil
	}),
	vm.Def("buffer-hash", 0, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		b, err := buffers.Live(m, a[0])
		if err != nil {
			return lisp.Nil, err
		}
		return digest(sha1.New(), b.Bytes(1, b.End()), false), nil
	}),
}

type algorithm struct {
	name string
	new  func() hash.Hash
}

var algorithms = []algorithm{
	{"md5", md5.New}, {"sha1", sha1.New}, {"sha224", sha256.New224},
	{"sha256", sha256.New}, {"sha384", sha512.New384}, {"sha512", sha512.New},
}

var symRawText = lisp.Known("raw-text")

func digest(h hash.Hash, data []byte, binary bool) lisp.Value {
	h.Write(data)
	if binary {
		return lisp.NewString(h.Sum(nil), false).Value()
	}
	return lisp.Str(hex.EncodeToString(h.Sum(nil)))
}

func secureHash(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	symbol, err := m.CheckSymbol(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	data, err := hashedBytes(m, a[1:4], lisp.Nil, false)
	if err != nil {
		return lisp.Nil, err
	}
	i := slices.IndexFunc(algorithms, func(a algorithm) bool { return a.name == symbol.Name() })
	if i < 0 {
		return lisp.Nil, lisp.Errorf("Invalid algorithm arg: %s", symbol.Name())
	}
	return digest(algorithms[i].new(), data, a[4].IsTrue()), nil
}

// hashedBytes encodes the text given by OBJECT, START and END. With lenient, a
// coding system that does not exist counts as raw-text.
func hashedBytes(m *vm.Machine, part []lisp.Value, system lisp.Value, lenient bool) (data []byte, err error) {
	if known, _ := m.CallPrimitive("coding-system-p", system); lenient && known.IsNil() {
		system = symRawText
	}
	if b, ok := lisp.As[*text.Buffer](part[0]); ok && b.Live() {
		err = buffers.In(m, b, func() (err error) {
			data, err = regionBytes(m, part[1], part[2], system)
			return err
		})
		return data, err
	}
	if part[0] == symAutomaticIV {
		random, err := randomBytes(m, part[1])
		if err != nil {
			return nil, err
		}
		return random.Str().Bytes(), nil
	}
	s := part[0].Str()
	if s == nil {
		return nil, lisp.ErrorWith("Invalid object argument", cmp.Or(part[0], lisp.Str("nil")))
	}
	if _, err := m.CallPrimitive("check-coding-system", system); err != nil {
		return nil, err
	}
	if data = s.Bytes(); s.Multibyte() {
		if data, err = coding.Encode(m, s, cmp.Or(system, coding.Preferred(m))); err != nil {
			return nil, err
		}
	}
	from, to, err := strings.Bounds(lisp.NewString(data, false).Value(), part[1], part[2], len(data))
	if err != nil {
		return nil, err
	}
	return data[from:to], nil
}

// regionBytes encodes text of the current buffer, by default as it would be saved.
func regionBytes(m *vm.Machine, start, end, system lisp.Value) ([]byte, error) {
	b := m.Buffer()
	from, to, err := buffers.Positions(cmp.Or(start, lisp.Int(b.Min())), cmp.Or(end, lisp.Int(b.Max())))
	switch {
	case err != nil:
		return nil, err
	case from < b.Min() || to > b.Max():
		return nil, lisp.OutOfRange(start, end)
	case !b.Multibyte():
		return b.Bytes(from, to), nil
	case system.IsNil():
		if system, err = coding.ForWriting(m, []lisp.Value{lisp.Int(from), lisp.Int(to), lisp.Str("")}); err != nil {
			return nil, err
		}
	}
	return coding.Encode(m, b.Substring(from, to), system)
}

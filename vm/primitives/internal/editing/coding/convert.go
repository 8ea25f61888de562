package coding

import (
	"bytes"
	"cmp"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/host/consult"
	"elcdbg/vm/text"
)

var convertPrimitives = []vm.Primitive{
	vm.Def("decode-coding-string", 2, 4, decoding.string),
	vm.Def("encode-coding-string", 2, 4, encoding.string),
	vm.Def("decode-coding-region", 3, 4, decoding.region),
	vm.Def("encode-coding-region", 3, 4, encoding.region),
	consult.Def("decode-sjis-char", 1, 1),
	consult.Def("encode-sjis-char", 1, 1),
	consult.Def("decode-big5-char", 1, 1),
	consult.Def("encode-big5-char", 1, 1),
	vm.Def("detect-coding-string", 1, 2, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		s, err := lisp.CheckString(a[0])
		if err != nil {
			return lisp.Nil, err
		}
		return detect(m, s, a[1].IsTrue()), nil
	}),
	vm.Def("detect-coding-region", 2, 3, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		from, to, err := buffers.Region(m, a[0], a[1])
		if err != nil {
			return lisp.Nil, err
		}
		return detect(m, m.Buffer().Substring(from, to), a[2].IsTrue()), nil
	}),
}

var (
	symLastUsed   = lisp.Known("last-coding-system-used")
	keyForUnibyte = lisp.Known(":for-unibyte")
	keyPostRead   = lisp.Known(":post-read-conversion")
	keyPreWrite   = lisp.Known(":pre-write-conversion")
)

// NoteUsed sets last-coding-system-used.
func NoteUsed(m *vm.Machine, name lisp.Value) error { return m.Set(symLastUsed, name) }

// ForUnibyte reports whether a coding system gives bytes rather than characters.
func ForUnibyte(m *vm.Machine, name lisp.Value) bool {
	s, ok := lookUp(m, name)
	return ok && s.get(keyForUnibyte).IsTrue()
}

// Decode returns source decoded, as a new multibyte string, and the name of the
// system that was used once the text had settled what was open.
func Decode(m *vm.Machine, source *lisp.String, name lisp.Value) (*lisp.String, lisp.Value, error) {
	s, err := prepare(m, source, name)
	if err != nil {
		return nil, lisp.Nil, err
	}
	data := source.Bytes()
	if source.Multibyte() {
		data = lisp.AppendEncoded(nil, data)
	}
	if s = decide(m, data, s); s.isForeign(data) {
		answer, err := askEmacs(m, "decode", source, s)
		if text := answer.Car().Str(); text != nil {
			return lisp.NewString(text.MultibyteBytes(), true).WithSpans(text.Spans()), answer.Cdr(), nil
		}
		return nil, lisp.Nil, cmp.Or(err, vm.Unsupported("coding system "+s.base.Name(), ""))
	}
	decoded, s := decodeText(m, source, data, s)
	if hook := s.get(keyPostRead); hook.IsTrue() {
		decoded, err = rewrite(m, decoded, hook, lisp.Int(decoded.Len()))
	}
	return decoded, s.name, err
}

// Encode returns the bytes of source in a coding system.
func Encode(m *vm.Machine, source *lisp.String, name lisp.Value) ([]byte, error) {
	s, err := prepare(m, source, name)
	if err != nil {
		return nil, err
	}
	if s.isForeign(source.Bytes()) {
		answer, err := askEmacs(m, "encode-coding-string", source, s)
		if answer.IsString() {
			return answer.Str().Bytes(), nil
		}
		return nil, cmp.Or(err, vm.Unsupported("coding system "+s.base.Name(), ""))
	}
	if hook := s.get(keyPreWrite); hook.IsTrue() {
		if source, err = rewrite(m, source, hook, lisp.Int(1), lisp.Int(source.Len()+1)); err != nil {
			return nil, err
		}
	}
	return encodeText(m, source.MultibyteBytes(), s), nil
}

func prepare(m *vm.Machine, source *lisp.String, name lisp.Value) (system, error) {
	if err := m.Reserve(2 * len(source.Bytes())); err != nil {
		return system{}, err
	}
	return find(m, name)
}

// rewrite lets a hook change some text in a buffer, or switch to another.
func rewrite(m *vm.Machine, s *lisp.String, hook lisp.Value, args ...lisp.Value) (*lisp.String, error) {
	v, err := InWorkBuffer(m, s, func() (lisp.Value, error) {
		_, err := m.Call(hook, args...)
		return buffers.Substring(m, m.Buffer(), m.Buffer().Min(), m.Buffer().Max()).Value(), err
	})
	return v.Str(), err
}

// InWorkBuffer runs f in a temporary buffer that holds s, with point at its start.
func InWorkBuffer(m *vm.Machine, s *lisp.String, f func() (lisp.Value, error)) (lisp.Value, error) {
	name, err := m.CallPrimitive("generate-new-buffer-name", lisp.Str(" *code-conversion-work*"))
	if err != nil {
		return lisp.Nil, err
	}
	v, err := m.CallPrimitive("get-buffer-create", name, lisp.T)
	if err != nil {
		return lisp.Nil, err
	}
	b, _ := lisp.As[*text.Buffer](v)
	mark := m.Mark()
	m.Defer(func() error {
		_, err := m.CallPrimitive("kill-buffer", b.Value())
		return err
	})
	m.SaveCurrentBuffer()
	m.SetBuffer(b)
	if _, err = m.CallPrimitive("set-buffer-multibyte", lisp.Bool(s.Multibyte())); err == nil {
		b.Insert(m.Heap, s.Bytes(), s.Len(), false)
		b.SetPoint(m.Heap, 1)
		v, err = f()
	}
	return m.Unwind(mark, v, err)
}

// ForBuffer returns converted text as b is to hold it: a unibyte buffer gets the
// bytes of its multibyte form.
func ForBuffer(b *text.Buffer, s *lisp.String) *lisp.String {
	if b.Multibyte() {
		return s
	}
	return asBytes(s)
}

func asBytes(s *lisp.String) *lisp.String {
	if !s.Multibyte() {
		return s
	}
	return lisp.NewString(lisp.AppendEncoded(nil, s.Bytes()), false).WithSpans(s.Spans())
}

// A direction is decoding or encoding.
type direction struct {
	decodes bool
	lineEnd byte // the character that line-end conversion looks for
}

var decoding, encoding = direction{true, '\r'}, direction{false, '\n'}

func (d direction) convert(m *vm.Machine, source *lisp.String, name lisp.Value) (result *lisp.String, err error) {
	used := cmp.Or(name, symNoConversion)
	if d.decodes {
		result, used, err = Decode(m, source, name)
	} else {
		var data []byte
		data, err = Encode(m, source, name)
		result = lisp.NewString(data, false)
	}
	if err != nil {
		return nil, err
	}
	return result, NoteUsed(m, used)
}

// asString is convert for a result that goes into no buffer.
func (d direction) asString(m *vm.Machine, source *lisp.String, name lisp.Value) (lisp.Value, error) {
	result, err := d.convert(m, source, name)
	if err != nil {
		return lisp.Nil, err
	}
	if ForUnibyte(m, name) {
		result = asBytes(result)
	}
	return result.Value(), nil
}

// into converts source into a buffer after its point, and gives the length.
func (d direction) into(m *vm.Machine, source *lisp.String, name, buffer lisp.Value) (lisp.Value, error) {
	b, err := buffers.Check(buffer)
	if err != nil {
		return lisp.Nil, err
	}
	result, err := d.convert(m, source, name)
	if err != nil {
		return lisp.Nil, err
	}
	return lisp.Int(result.Len()), buffers.In(m, b, func() error {
		point := b.Point()
		err := buffers.Insert(m, ForBuffer(b, result))
		b.SetPoint(m.Heap, b.Clip(point))
		return err
	})
}

func (d direction) string(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	name, mayShare, buffer := a[1], a[2].IsTrue(), a[3]
	source, err := lisp.CheckString(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	s, err := find(m, name)
	switch {
	case err != nil:
		return lisp.Nil, err
	case buffer.IsTrue() && buffer != lisp.T:
		return d.into(m, source, name, buffer)
	case name.IsTrue() && !d.leavesAlone(m, source.Bytes(), s):
		return d.asString(m, source, name)
	}
	result := a[0]
	if name.IsNil() && !mayShare {
		result, err = m.CallPrimitive("copy-sequence", result)
	} else if !mayShare {
		result = lisp.NewString(bytes.Clone(source.Bytes()), d.decodes).Value()
	}
	return result, cmp.Or(err, NoteUsed(m, s.name))
}

// leavesAlone reports whether Emacs would take a string as it is, without a look at its line ends.
func (d direction) leavesAlone(m *vm.Machine, data []byte, s system) bool {
	return s.get(keyASCIICompatible).IsTrue() && lisp.IsASCII(data) &&
		(s.lineEnd() == eolUnix || m.Value(symInhibitEOL).IsTrue() || bytes.IndexByte(data, d.lineEnd) < 0)
}

func (d direction) region(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	b, name := m.Buffer(), a[2]
	from, to, err := buffers.Region(m, a[0], a[1])
	if err != nil {
		return lisp.Nil, err
	}
	source := b.Substring(from, to)
	if a[3] == lisp.T {
		return d.asString(m, source, name)
	} else if a[3].IsTrue() {
		return d.into(m, source, name, a[3])
	}
	result, err := d.convert(m, source, name)
	if err != nil {
		return lisp.Nil, err
	}
	return lisp.Int(result.Len()), ReplaceRegion(m, from, to, ForBuffer(b, result))
}

// ReplaceRegion puts converted text in place of its source. If point was inside,
// it goes to the start.
func ReplaceRegion(m *vm.Machine, from, to int, s *lisp.String) error {
	b := m.Buffer()
	inside := from <= b.Point() && b.Point() < to
	err := buffers.Replace(m, from, to, s)
	if inside {
		b.SetPoint(m.Heap, b.Clip(from))
	}
	return err
}

package processes

import (
	"cmp"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/coding"
)

var (
	symForRead       = lisp.Known("coding-system-for-read")
	symForWrite      = lisp.Known("coding-system-for-write")
	symDefaultCoding = lisp.Known("default-process-coding-system")
	symInheritCoding = lisp.Known("inherit-process-coding-system")
	symUTF8          = lisp.Known("utf-8-unix")
	keyCoding        = lisp.Known(":coding")
)

// codings returns the systems for reading and writing, by the variables that say so or
// else by the call, which is as find-operation-coding-system takes it, or nil.
func codings(m *vm.Machine, call []lisp.Value) (decoding, encoding lisp.Value, err error) {
	decoding, encoding = m.Value(symForRead), m.Value(symForWrite)
	var pair lisp.Value
	if call != nil && (decoding.IsNil() || encoding.IsNil()) {
		pair, err = coding.ForOperation(m, call)
	}
	if pair = or(pair, m.ValueIn(m.Symbol(symDefaultCoding), m.Buffer())); pair.IsMissing() {
		pair = lisp.Cons(symUTF8, symUTF8) // With no library it is void.
	}
	return or(decoding, pair.Car()), or(encoding, pair.Cdr()), err
}

// chooseCoding gives a new process the systems that its options ask for.
func (p *process) chooseCoding(m *vm.Machine, options lisp.Value, call []lisp.Value) (err error) {
	given := m.PlistGet(options, keyCoding)
	decoding, encoding := given, given
	switch {
	case given.IsCons():
		decoding, encoding = given.Car(), given.Cdr()
	case given.IsNil():
		decoding, encoding, err = codings(m, call)
		// A connection takes bytes as they are where the buffers hold nothing else.
		if b := p.liveBuffer(); p.kind != symReal && b != nil && !b.Multibyte() {
			decoding = m.Value(symForRead)
		}
		if p.kind != symReal && !m.Buffer().Multibyte() {
			encoding = m.Value(symForWrite)
		}
	}
	p.inherit = lisp.Bool(p.buffer.IsTrue() && m.Value(symInheritCoding).IsTrue())
	if p.decoding, p.encoding = decoding, encoding; err != nil {
		return err
	}
	_, badDecoding := m.CallPrimitive("check-coding-system", decoding)
	_, badEncoding := m.CallPrimitive("check-coding-system", encoding)
	return cmp.Or(badDecoding, badEncoding)
}

func (p *process) setCoding(m *vm.Machine, decoding, encoding lisp.Value) error {
	if _, err := m.CallPrimitive("check-coding-system", decoding); err != nil {
		return err
	}
	encoding, err := coding.WithUnixLines(m, encoding)
	if err == nil {
		m.Assign(&p.decoding, decoding)
		m.Assign(&p.encoding, encoding)
	}
	return err
}

// encode returns the bytes of text for a program. Unibyte text has only its line ends converted.
func encode(m *vm.Machine, text *lisp.String, system lisp.Value) (_ []byte, err error) {
	if !text.Multibyte() {
		if system, err = coding.Raw(m, system); err != nil {
			return nil, err
		}
	}
	return coding.Encode(m, text, system)
}

// decode returns the text of a program's bytes, and the system that they settled. With
// raw set, only line ends are converted.
func decode(m *vm.Machine, data []byte, system lisp.Value, raw bool) (text *lisp.String, used lisp.Value, err error) {
	if raw {
		if system, err = coding.Raw(m, system); err != nil {
			return nil, lisp.Nil, err
		}
	}
	if text, used, err = coding.Decode(m, lisp.NewString(data, false), system); err != nil {
		return nil, lisp.Nil, err
	}
	if coding.ForUnibyte(m, used) {
		text = lisp.NewString(lisp.AppendEncoded(nil, text.Bytes()), false)
	}
	return text, used, coding.NoteUsed(m, used)
}

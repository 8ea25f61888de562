package printing

import (
	"bytes"
	"errors"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/data/strings"
	"elcdbg/vm/text"
)

var (
	symStandardInput  = lisp.Known("standard-input")
	symReadChar       = lisp.Known("read-char")
	symReadMinibuffer = lisp.Known("read-minibuffer")
	symLoadFileName   = lisp.Known("load-file-name")
	symObarray        = lisp.Known("obarray")
	symReadCircle     = lisp.Known("read-circle")
	symShorthands     = lisp.Known("read-symbol-shorthands")
	symUnescaped      = lisp.Known("lread--unescaped-character-literals")
	symWithPositions  = lisp.Known("read-with-symbol-positions")
	symPositionsList  = lisp.Known("read-symbol-positions-list")
	symInvalidSyntax  = lisp.Known("invalid-read-syntax")
)

// An input is one call of read.
type input struct {
	m      *vm.Machine
	stream lisp.Value
	// positioned asks for symbols with position, counted from origin.
	positioned bool
	origin     int
}

func reading(positioned bool) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		in := input{m: m, stream: a[0], positioned: positioned}
		if in.stream.IsNil() {
			in.stream = m.Value(symStandardInput)
		}
		switch object := in.stream.Object().(type) {
		case *text.Buffer:
			return in.fromBuffer(object)
		case *text.Marker:
			return in.fromMarker(object)
		}
		if s := in.stream.Str(); s != nil {
			v, _, err := in.parse(s.Bytes(), sourceOf(s))
			return v, err
		}
		if in.stream == lisp.T || in.stream == symReadChar {
			return m.Call(symReadMinibuffer, lisp.Str("Lisp expression: "))
		}
		return in.fromFunction()
	}
}

func readFromString(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	s, err := lisp.CheckString(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	from, to, err := strings.Bounds(a[0], a[1], a[2], s.Len())
	if err != nil {
		return lisp.Nil, err
	}
	end, start := s.ByteIndex(to), s.ByteIndex(from)
	v, used, err := input{m: m, stream: a[0]}.parse(s.Bytes()[start:end], sourceOf(s))
	return lisp.Cons(v, lisp.Int(s.CharIndex(start+used))), err
}

func sourceOf(s *lisp.String) lisp.Source {
	if s.Multibyte() {
		return lisp.MultibyteSource
	}
	return lisp.UnibyteSource
}

// parse reads one object, and returns the bytes that were used, even on an error.
func (in input) parse(source []byte, kind lisp.Source) (v lisp.Value, used int, err error) {
	m, r := in.m, lisp.NewReader(in.m.Heap, source)
	if r.Source = kind; kind == lisp.UnibyteSource && m.Version >= since.ReaderSources {
		r.Source = lisp.RawSource
	}
	r.FileName, r.Shorthands = m.Value(symLoadFileName), m.Value(symShorthands)
	r.NoLabels = m.ValueIn(m.Symbol(symReadCircle), m.Buffer()).IsNil()
	if obarray := m.Value(symObarray); obarray.IsTrue() {
		if r.Obarray, err = m.CheckObarray(obarray); err != nil {
			return lisp.Nil, 0, err
		}
	}
	var noted lisp.ListBuilder
	wanted := m.Value(symWithPositions)
	noting := m.Version < since.NewReader && (wanted == lisp.T || wanted == in.stream)
	if noting || in.positioned {
		pos, counted := 0, 0
		r.OnSymbol = func(symbol lisp.Value, offset int) lisp.Value {
			pos += lisp.NewString(source[counted:offset], kind == lisp.MultibyteSource).Len()
			if counted = offset; in.positioned {
				return lisp.WithPosition(symbol, in.origin+pos)
			}
			noted.Add(lisp.Cons(symbol, lisp.Int(pos)))
			return symbol
		}
	}
	v, err = r.Read()
	if err == nil && noting {
		err = m.Set(symPositionsList, noted.List())
	}
	if err == nil {
		err = noteUnescaped(m, r.Unescaped)
	}
	return v, r.Offset(), err
}

// noteUnescaped tells the byte compiler of characters written without a backslash.
func noteUnescaped(m *vm.Machine, characters []rune) error {
	for _, c := range characters {
		if known := m.Value(symUnescaped); m.Memq(lisp.Int(c), known).IsNil() {
			if err := m.Set(symUnescaped, lisp.Cons(lisp.Int(c), known)); err != nil {
				return err
			}
		}
	}
	return nil
}

// fromText reads b from a position on, and returns the position reached.
func (in input) fromText(b *text.Buffer, from int) (lisp.Value, int, error) {
	start := min(b.Offset(from), b.MaxOffset())
	source := b.View(start, b.MaxOffset())[start:b.MaxOffset()]
	if !b.Multibyte() {
		v, used, err := in.parse(source, lisp.RawSource)
		return v, from + used, err
	}
	v, used, err := in.parse(source, lisp.MultibyteSource)
	return v, from + lisp.CountChars(source[:used]), err
}

func (in input) fromBuffer(b *text.Buffer) (lisp.Value, error) {
	if !b.Live() {
		return lisp.Nil, lisp.NewSignal(symEndOfFile)
	}
	in.origin = b.Point()
	v, end, err := in.fromText(b, b.Point())
	b.SetPoint(in.m.Heap, end)
	if signal, ok := errors.AsType[*lisp.Signal](err); ok && signal.Symbol == symInvalidSyntax {
		return lisp.Nil, in.syntaxErrorAt(b, signal.Data.Car())
	} else if ok && signal.Symbol == symEndOfFile && in.m.Version >= since.ReaderSources {
		return lisp.Nil, lisp.NewSignal(symEndOfFile, b.Value())
	}
	return v, err
}

// syntaxErrorAt returns the error with the line and column of b's point.
func (in input) syntaxErrorAt(b *text.Buffer, what lisp.Value) error {
	m := in.m
	line := 1 + b.CountByte(b.MinOffset(), b.PointOffset(), '\n')
	mark := m.Mark()
	m.SaveCurrentBuffer()
	m.SetBuffer(b)
	column, err := m.CallPrimitive("current-column")
	if _, err := m.Unwind(mark, lisp.Nil, err); err != nil {
		return err
	}
	return lisp.NewSignal(symInvalidSyntax, what, lisp.Int(line), column)
}

func (in input) fromMarker(marker *text.Marker) (lisp.Value, error) {
	b := marker.Buffer()
	if b == nil {
		return lisp.Nil, lisp.Errorf("Marker does not point anywhere")
	}
	v, end, err := in.fromText(b, marker.Position())
	marker.Set(in.m.Heap, b, end)
	return v, err
}

// fromFunction asks for characters until they make an object, and gives back one
// that only showed where it ends.
func (in input) fromFunction() (lisp.Value, error) {
	var source []byte
	for {
		c, err := in.m.Call(in.stream)
		if err != nil {
			return lisp.Nil, err
		}
		if !c.IsChar() {
			v, _, err := in.parse(source, lisp.MultibyteSource)
			return v, err
		}
		source = lisp.AppendChar(source, rune(c.Int()))
		last := source[len(source)-1]
		if last > ' ' && bytes.IndexByte([]byte("\"';()[]#`,"), last) < 0 {
			continue
		}
		if v, done, err := in.attempt(source, c); done || err != nil {
			return v, err
		}
	}
}

// attempt reads source, which ends in the delimiter c, unless it needs more.
func (in input) attempt(source []byte, c lisp.Value) (v lisp.Value, done bool, err error) {
	v, used, err := in.parse(source, lisp.MultibyteSource)
	if signal, ok := errors.AsType[*lisp.Signal](err); ok && signal.Symbol == symEndOfFile {
		return lisp.Nil, false, in.m.Spend(len(source))
	}
	if err == nil && used < len(source) {
		_, err = in.m.Call(in.stream, c)
		return v, true, err
	}
	// An atom that ends in an escaped delimiter may go on.
	return v, !in.m.Bare(v).IsSymbol() && !v.IsNumber(), err
}

// substitute makes each reference to a placeholder within an object point to that object.
func substitute(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	object, placeholder := a[0], a[1]
	seen := map[lisp.Value]bool{}
	pending := []lisp.Value{object}
	visit := func(part lisp.Value) (replace bool) {
		if part != placeholder && !seen[part] {
			seen[part] = true
			pending = append(pending, part)
		}
		return part == placeholder
	}
	for len(pending) > 0 {
		v := pending[0]
		pending = pending[1:]
		if v.IsCons() && visit(v.Car()) {
			m.SetCar(v, object)
		}
		if v.IsCons() && visit(v.Cdr()) {
			m.SetCdr(v, object)
		}
		for i, slot := range v.Slots() {
			if visit(slot) {
				m.SetSlot(v, i, object)
			}
		}
		if s := v.Str(); s != nil {
			for _, span := range s.Spans() {
				visit(span.Plist)
			}
		}
	}
	return lisp.Nil, nil
}

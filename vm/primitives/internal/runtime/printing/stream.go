package printing

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/text"
)

var symStandardOutput = lisp.Known("standard-output")

// state is what printing remembers between calls.
type state struct {
	lastLabel int
	// printed says that standard output was written since the last message, and
	// lineStart that it ended in a newline.
	printed, lineStart bool
	delayed            []*delayedMessage
}

var states = vm.NewState(func(*vm.Machine) *state { return &state{} })

// A producer returns multibyte text for a stream. It may give some text and an error.
type producer func(o lisp.PrintOptions) ([]byte, error)

func resolveStream(m *vm.Machine, stream lisp.Value) lisp.Value {
	if stream.IsNil() {
		stream = m.Value(symStandardOutput)
	}
	if stream.IsNil() {
		return lisp.T
	}
	return stream
}

// send writes to an output stream: t, a buffer, a marker or a function.
func send(m *vm.Machine, stream lisp.Value, escape bool, produce producer) error {
	stream = resolveStream(m, stream)
	if stream.Is(lisp.KindObject) {
		mark := m.Mark()
		m.SaveCurrentBuffer()
		sent, err := sendToText(m, stream, escape, produce)
		if _, err = m.Unwind(mark, lisp.Nil, err); sent || err != nil {
			return err
		}
	}
	data, err := produce(currentOptions(m, escape))
	if stream == lisp.T {
		writeStdout(m, data)
		return err
	}
	for c := range lisp.NewString(data, true).Chars {
		if !escape && lisp.IsRawByte(c) {
			c = rune(byte(c))
		}
		if _, err := m.Call(stream, lisp.Int(c)); err != nil {
			return err
		}
	}
	return err
}

func writeStdout(m *vm.Machine, data []byte) {
	if len(data) > 0 {
		s := states.Of(m)
		lisp.Store(m.Heap, s, state{s.lastLabel, true, data[len(data)-1] == '\n', s.delayed})
		write(m, vm.Stdout, data)
	}
}

func write(m *vm.Machine, stream vm.Stream, data []byte) {
	if !lisp.IsASCII(data) {
		data = lisp.AppendEncoded(nil, data)
	}
	m.Write(stream, data)
}

// sendToText serves a buffer or a marker, and leaves its buffer current.
func sendToText(m *vm.Machine, stream lisp.Value, escape bool, produce producer) (sent bool, err error) {
	if b, ok := lisp.As[*text.Buffer](stream); ok {
		if !b.Live() {
			return true, lisp.Errorf("Selecting deleted buffer")
		}
		return true, insert(m, b, escape, produce)
	}
	marker, ok := lisp.As[*text.Marker](stream)
	if !ok {
		return false, nil
	}
	b, start := marker.Buffer(), marker.Position()
	if b == nil {
		return true, lisp.Errorf("Marker does not point anywhere")
	}
	if start != b.Clip(start) {
		return true, lisp.ErrorWith("Marker is outside the accessible part of the buffer", stream)
	}
	point := b.Point()
	b.SetPoint(m.Heap, start)
	if err := insert(m, b, escape, produce); err != nil || !b.Live() {
		return true, err
	}
	marker.Set(m.Heap, b, b.Point())
	if point >= start {
		point += b.Point() - start
	}
	b.SetPoint(m.Heap, b.Clip(point))
	return true, nil
}

func insert(m *vm.Machine, b *text.Buffer, escape bool, produce producer) error {
	m.SetBuffer(b)
	// What the buffer could not hold is escaped.
	o := currentOptions(m, escape)
	o.EscapeNonASCII = o.EscapeNonASCII || b.Multibyte()
	o.EscapeMultibyte = o.EscapeMultibyte || !b.Multibyte()
	data, err := produce(o)
	if err == nil {
		err = buffers.InsertBytes(m, data, true)
	}
	return err
}

// atLineStart reports whether the last thing written to a stream was a newline.
func atLineStart(m *vm.Machine, stream lisp.Value) (bool, error) {
	var b *text.Buffer
	var pos int
	switch object := stream.Object().(type) {
	case *text.Buffer:
		b, pos = object, object.Point()
	case *text.Marker:
		b, pos = object.Buffer(), object.Position()
	}
	switch {
	case b != nil && b.Live() && pos == b.Clip(pos):
		return pos == b.Min() || b.CharAt(pos-1) == '\n', nil
	case m.IsFunction(stream):
		return false, lisp.ErrorWith("Unsupported function argument", stream)
	}
	return stream == lisp.T && states.Of(m).lineStart, nil
}

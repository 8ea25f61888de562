package printing

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

func sendObject(m *vm.Machine, v, stream lisp.Value, escape bool) (lisp.Value, error) {
	return v, send(m, stream, escape, func(o lisp.PrintOptions) ([]byte, error) { return render(m, nil, v, o) })
}

func sendChar(m *vm.Machine, c rune, stream lisp.Value) error {
	return send(m, stream, true, func(lisp.PrintOptions) ([]byte, error) { return lisp.AppendChar(nil, c), nil })
}

func withOverrides(m *vm.Machine, overrides lisp.Value, body func() (lisp.Value, error)) (lisp.Value, error) {
	if overrides.IsNil() {
		return body()
	}
	pairs, err := overriding(overrides)
	if err != nil {
		return lisp.Nil, err
	}
	return m.With(body, pairs...)
}

func prin1(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	return withOverrides(m, a[2], func() (lisp.Value, error) { return sendObject(m, a[0], a[1], true) })
}

func princ(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	return sendObject(m, a[0], a[1], false)
}

func printLine(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	return a[0], send(m, a[1], true, func(o lisp.PrintOptions) ([]byte, error) {
		text, err := render(m, []byte{'\n'}, a[0], o)
		if err == nil {
			text = append(text, '\n')
		}
		return text, err
	})
}

func terpri(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if a[1].IsTrue() {
		if done, err := atLineStart(m, resolveStream(m, a[0])); done || err != nil {
			return lisp.Nil, err
		}
	}
	return lisp.T, sendChar(m, '\n', a[0])
}

func writeChar(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if _, err := lisp.CheckFixnum(a[0]); err != nil {
		return lisp.Nil, err
	}
	if stream := resolveStream(m, a[1]); stream != lisp.T && !stream.Is(lisp.KindObject) {
		_, err := m.Call(stream, a[0])
		return a[0], err
	}
	c, err := lisp.CheckChar(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	return a[0], sendChar(m, c, a[1])
}

func debuggingOutput(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if _, err := lisp.CheckFixnum(a[0]); err != nil {
		return lisp.Nil, err
	}
	c, err := lisp.CheckChar(a[0])
	if err == nil {
		write(m, vm.Stderr, lisp.AppendChar(nil, c))
	}
	return a[0], err
}

// appendPrinted appends what prin1-to-string gives.
func appendPrinted(m *vm.Machine, text []byte, v lisp.Value, escape bool) ([]byte, error) {
	o := currentOptions(m, escape)
	o.EscapeNonASCII = true
	return render(m, text, v, o)
}

// ToString is prin1-to-string.
func ToString(m *vm.Machine, v lisp.Value, escape bool) (*lisp.String, error) {
	text, err := appendPrinted(m, nil, v, escape)
	return lisp.NewString(text, !lisp.IsASCII(text)), err
}

func prin1ToString(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	return withOverrides(m, a[2], func() (lisp.Value, error) {
		s, err := ToString(m, a[0], a[1].IsNil())
		return s.Value(), err
	})
}

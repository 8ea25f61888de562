package buffers

import (
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

var symSourceKinds = []lisp.Value{lisp.Known("or"), lisp.Known("string"), lisp.Known("buffer"), lisp.Known("vector")}

// replaceRegion is Emacs 31's replace-region-contents. As observed there, the new text
// inherits no properties, whatever the last argument.
func replaceRegion(m *vm.Machine, from, to int, a []lisp.Value) (lisp.Value, error) {
	b := m.Buffer()
	source, err := replacementFrom(m, a[0], from, to)
	if err != nil {
		return lisp.Nil, err
	}
	s, origin, err := replacementText(m, source)
	switch from, to = b.Clip(from), b.Clip(to); {
	case err != nil:
		return lisp.Nil, err
	case from == to && s.Len() == 0:
		return lisp.T, nil
	case origin == b:
		return lisp.Nil, lisp.Errorf("Cannot replace a buffer with itself")
	case from == to || s.Len() == 0 || a[1] == lisp.Int(0):
		return lisp.T, Replace(m, from, to, s)
	}
	return lisp.T, replaceDifferences(m, from, to, s)
}

// replacementFrom calls a source that is a function, with the buffer narrowed.
func replacementFrom(m *vm.Machine, source lisp.Value, from, to int) (lisp.Value, error) {
	if !m.IsFunction(source) {
		return source, nil
	}
	mark := m.Mark()
	m.SaveExcursion()
	m.SaveRestriction()
	v, err := m.CallPrimitive("narrow-to-region", lisp.Int(from), lisp.Int(to))
	if err == nil {
		v, err = m.Call(source)
	}
	return m.Unwind(mark, v, err)
}

// replacementText returns the text of a string, a buffer or a [BUFFER FROM TO], and that buffer.
func replacementText(m *vm.Machine, source lisp.Value) (s *lisp.String, origin *text.Buffer, err error) {
	parts := source.Slots()
	if source.Is(lisp.KindVector) && len(parts) >= 3 {
		source = parts[0]
	} else if parts = nil; source.IsString() {
		return source.Str(), nil, nil
	}
	origin, ok := lisp.As[*text.Buffer](source)
	if !ok {
		return nil, nil, lisp.WrongType(lisp.List(symSourceKinds...), source)
	} else if !origin.Live() {
		return nil, nil, lisp.Errorf("Selecting deleted buffer")
	}
	err = In(m, origin, func() (err error) {
		from, to := origin.Min(), origin.Max()
		if parts != nil {
			if from, to, err = Region(m, parts[1], parts[2]); err != nil {
				return err
			}
		}
		s = Substring(m, origin, from, to)
		return nil
	})
	return s, origin, err
}

// replaceDifferences edits the text between two positions to equal s, as one change.
func replaceDifferences(m *vm.Machine, from, to int, s *lisp.String) error {
	b, chars := m.Buffer(), make([]rune, s.Len())
	for i := range chars {
		if chars[i] = s.At(i); !s.Multibyte() {
			chars[i] = lisp.ByteToChar(byte(chars[i]))
		}
	}
	edits, err := compareTexts(m, runes(b, from, to), chars)
	if err == nil {
		_, err = undoBoundary(m, nil)
	}
	if err == nil {
		_, err = beforeChange(m, from, to)
	}
	if err != nil {
		return err
	}
	_, err = m.With(func() (part lisp.Value, err error) {
		for _, e := range slices.Backward(edits) {
			if part, err = m.CallPrimitive("substring", s.Value(), lisp.Int(e.ReplStart), lisp.Int(e.ReplEnd)); err == nil {
				err = Replace(m, b.Clip(from+e.Start), b.Clip(from+e.End), part.Str())
			}
			if err != nil {
				break
			}
		}
		return lisp.Nil, err
	}, symInhibitHooks, lisp.T)
	if err != nil {
		return err
	}
	return afterChange(m, from, to-from, len(chars))
}

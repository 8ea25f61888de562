package loading

import (
	"bytes"
	"regexp"
	"strings"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

var (
	symStandardInput   = lisp.Known("standard-input")
	symStandardOutput  = lisp.Known("standard-output")
	symCurrentLoadList = lisp.Known("current-load-list")
	symLoadHistory     = lisp.Known("load-history")
	symDynamicVars     = lisp.Known("macroexp--dynvars")
	symExpandForLoad   = lisp.Known("internal-macroexpand-for-load")
	symProgn           = lisp.Known("progn")
	symEvalBufferList  = lisp.Known("eval-buffer-list")
	symBufferFileName  = lisp.Known("buffer-file-name")
	symReadFunction    = lisp.Known("load-read-function")
	symValues          = lisp.Known("values")
	symSymbolp         = lisp.Known("symbolp")
)

// recording runs body, which evaluates forms from input, and notes in load-history
// what they define. If they are the whole of the file, its old entry goes.
func recording(m *vm.Machine, file, input lisp.Value, whole bool, body func() error) error {
	_, err := m.With(func() (lisp.Value, error) {
		env := lisp.Nil
		if m.Value(symLexicalBinding).IsTrue() {
			env = lisp.List(lisp.T)
		}
		m.SetEnv(env)
		if err := body(); err != nil {
			return lisp.Nil, err
		}
		return lisp.Nil, updateHistory(m, file, whole)
	}, symStandardInput, input, symCurrentLoadList, lisp.List(file), symDynamicVars, m.Value(symDynamicVars))
	return err
}

func updateHistory(m *vm.Machine, file lisp.Value, whole bool) error {
	var others lisp.ListBuilder
	for entry := range m.Value(symLoadHistory).Items {
		if !sameName(entry.Car(), file) {
			others.Add(entry)
		} else if !whole {
			return extendEntry(m, entry)
		}
	}
	entry, err := m.CallPrimitive("nreverse", m.Value(symCurrentLoadList))
	if err != nil {
		return err
	}
	return m.Set(symLoadHistory, lisp.Cons(entry, others.List()))
}

func sameName(a, b lisp.Value) bool {
	return a == b || a.IsString() && b.IsString() && bytes.Equal(a.Str().Bytes(), b.Str().Bytes())
}

func extendEntry(m *vm.Machine, entry lisp.Value) error {
	for definition := range m.Value(symCurrentLoadList).Items {
		known, err := isMember(m, definition, entry)
		if err != nil {
			return err
		}
		if !known {
			m.SetCdr(entry, lisp.Cons(definition, entry.Cdr()))
		}
	}
	return nil
}

// expandAndEval expands all macros in a top-level form before it runs. The parts
// of a progn take their turns, so that one may define a macro for the next.
func expandAndEval(m *vm.Machine, form lisp.Value, depth int) (v lisp.Value, err error) {
	if depth > lisp.MaxReadDepth {
		return lisp.Nil, lisp.Errorf("Lisp nesting exceeds `max-lisp-eval-depth'")
	}
	if m.Function(symExpandForLoad).IsNil() {
		return m.EvalHere(form)
	}
	if form, err = m.Call(symExpandForLoad, form, lisp.Nil); err != nil {
		return lisp.Nil, err
	}
	if form.Car() != symProgn {
		if form, err = m.Call(symExpandForLoad, form, lisp.T); err != nil {
			return lisp.Nil, err
		}
		return m.EvalHere(form)
	}
	for part := range form.Cdr().Items {
		if v, err = expandAndEval(m, part, depth+1); err != nil {
			break
		}
	}
	return v, err
}

// fileVariables matches what stands between -*- marks in the first line.
var fileVariables = regexp.MustCompile(`\A(?:#!.*\n)?;.*?-\*-(.*?)(?:-\*-|\n|\z)`)

var symDefaultDialect = lisp.Known("internal--get-default-lexical-binding-function")

// dialect returns the value of lexical-binding for source, which is from a file or buffer.
func dialect(m *vm.Machine, source []byte, from lisp.Value) (lisp.Value, error) {
	if match := fileVariables.FindSubmatch(source); match != nil {
		for setting := range strings.SplitSeq(string(match[1]), ";") {
			if name, value, ok := strings.Cut(setting, ":"); ok && strings.TrimSpace(name) == "lexical-binding" {
				return lisp.Bool(strings.TrimSpace(value) != "nil"), nil
			}
		}
	}
	if m.Version < since.DefaultDialect {
		return lisp.Nil, nil
	} else if choose := m.Value(symDefaultDialect); choose.IsTrue() {
		return m.Call(choose, from)
	}
	return m.CallPrimitive("default-toplevel-value", symLexicalBinding)
}

// A bufferSource is text in a buffer that is being evaluated.
type bufferSource struct {
	m      *vm.Machine
	buffer *text.Buffer
	read   lisp.Value // the function that reads a form
	print  bool
	expand bool
}

func newBufferSource(m *vm.Machine, buffer *text.Buffer, file, print lisp.Value) *bufferSource {
	compiled := file.IsString() && strings.HasSuffix(file.Str().String(), ".elc")
	return &bufferSource{m: m, buffer: buffer, print: print.IsTrue(), expand: !compiled}
}

// run evaluates the forms that next reads, with output going to print if that is set.
func (s *bufferSource) run(file, print lisp.Value, whole bool, next func() (form lisp.Value, ok bool, err error)) error {
	m := s.m
	if file.IsTrue() {
		if _, err := lisp.CheckString(file); err != nil {
			return err
		}
	}
	_, err := m.With(func() (lisp.Value, error) {
		return lisp.Nil, recording(m, file, s.buffer.Value(), whole, func() error {
			for {
				if !s.buffer.Live() {
					return lisp.Errorf("Reading from killed buffer")
				}
				form, ok, err := next()
				if err != nil || !ok {
					return err
				}
				if err := s.eval(form); err != nil {
					return err
				}
			}
		})
	}, symEvalBufferList, lisp.Cons(s.buffer.Value(), m.Value(symEvalBufferList)), symStandardOutput, print)
	return err
}

// next reads the form after the buffer's point, if there is one.
func (s *bufferSource) next() (form lisp.Value, ok bool, err error) {
	b, pos := s.buffer, s.buffer.Point()
	for inComment := false; pos < b.Max(); pos++ {
		c := b.CharAt(pos)
		if inComment = c == ';' || inComment && c != '\n'; !inComment && !strings.ContainsRune(" \t\n\f\r\u00a0", c) {
			break
		}
	}
	if b.SetPoint(s.m.Heap, pos); pos == b.Max() {
		return lisp.Nil, false, nil
	}
	read := s.read
	if read.IsNil() {
		read = s.m.Value(symReadFunction)
	}
	form, err = s.m.Call(read, b.Value())
	return form, true, err
}

func (s *bufferSource) eval(form lisp.Value) (err error) {
	m := s.m
	var v lisp.Value
	if s.expand {
		v, err = expandAndEval(m, form, 0)
	} else {
		v, err = m.EvalHere(form)
	}
	if err != nil || !s.print {
		return err
	}
	if err := m.Set(symValues, lisp.Cons(v, m.Value(symValues))); err != nil {
		return err
	}
	printer := "print"
	if m.Value(symStandardOutput) == lisp.T {
		printer = "prin1"
	}
	_, err = m.CallPrimitive(printer, v)
	return err
}

// outputFor returns standard-output for a print flag. A predicate drops the output.
func outputFor(print lisp.Value, allowed bool) lisp.Value {
	if print.IsNil() && !allowed {
		return symSymbolp
	}
	return print
}

func evalBuffer(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	buffer, print, file := m.Buffer(), a[1], a[2]
	if a[0].IsTrue() {
		found, err := m.CallPrimitive("get-buffer", a[0])
		if err != nil {
			return lisp.Nil, err
		}
		if buffer, _ = lisp.As[*text.Buffer](found); buffer == nil {
			return lisp.Nil, lisp.Errorf("No such buffer")
		}
	}
	if !buffer.Live() {
		return lisp.Nil, lisp.Errorf("Reading from killed buffer")
	}
	if file.IsNil() {
		file = m.ValueIn(m.Symbol(symBufferFileName), buffer)
	}
	const firstLines = 4096
	lexical, err := dialect(m, buffer.Bytes(buffer.Min(), min(buffer.Max(), buffer.Min()+firstLines)), buffer.Value())
	if err != nil {
		return lisp.Nil, err
	}
	return m.With(func() (lisp.Value, error) {
		m.SaveExcursion()
		buffer.SetPoint(m.Heap, buffer.Min())
		s := newBufferSource(m, buffer, file, print)
		return lisp.Nil, s.run(file, outputFor(print, a[4].IsTrue()), true, s.next)
	}, symLexicalBinding, lexical)
}

func evalRegion(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	buffer, start, end, print := m.Buffer(), a[0], a[1], a[2]
	file := m.Value(symBufferFileName)
	s := newBufferSource(m, buffer, file, print)
	s.read = a[3]
	// Each form is read under a narrowing that is gone when it is evaluated.
	next := func() (form lisp.Value, ok bool, err error) {
		form, err = scoped(m, func() (form lisp.Value, err error) {
			m.SaveExcursion()
			m.SetBuffer(buffer)
			m.SaveExcursion()
			m.SaveRestriction()
			if err := narrowForReading(m, start, end); err != nil {
				return lisp.Nil, err
			}
			end = buffer.MarkerAt(m.Heap, buffer.Max(), false).Value()
			form, ok, err = s.next()
			start = buffer.MarkerAt(m.Heap, buffer.Point(), false).Value()
			return form, err
		})
		return form, ok, err
	}
	whole := start == lisp.Int(1) && end == lisp.Int(buffer.End())
	return lisp.Nil, s.run(file, outputFor(print, false), whole, next)
}

func narrowForReading(m *vm.Machine, start, end lisp.Value) (err error) {
	if start.IsTrue() {
		_, err = m.CallPrimitive("goto-char", start)
	}
	if err == nil && end.IsTrue() {
		_, err = m.CallPrimitive("narrow-to-region", lisp.Int(m.Buffer().Min()), end)
	}
	return err
}

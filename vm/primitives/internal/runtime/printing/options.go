package printing

import (
	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/data/numbers"
)

var (
	symLength          = lisp.Known("print-length")
	symLevel           = lisp.Known("print-level")
	symQuoted          = lisp.Known("print-quoted")
	symCircle          = lisp.Known("print-circle")
	symGensym          = lisp.Known("print-gensym")
	symEscapeNewlines  = lisp.Known("print-escape-newlines")
	symEscapeControl   = lisp.Known("print-escape-control-characters")
	symEscapeNonASCII  = lisp.Known("print-escape-nonascii")
	symEscapeMultibyte = lisp.Known("print-escape-multibyte")
	symCharset         = lisp.Known("print-charset-text-property")
	symContinuous      = lisp.Known("print-continuous-numbering")
	symNumberTable     = lisp.Known("print-number-table")
	symUnreadable      = lisp.Known("print-unreadable-function")
	symIntegersAsChars = lisp.Known("print-integers-as-characters")
	symSymbolsBare     = lisp.Known("print-symbols-bare")

	symEq, symConsp, symSymbolp = lisp.Known("eq"), lisp.Known("consp"), lisp.Known("symbolp")
	symWrongType                = lisp.Known("wrong-type-argument")
)

// settings is what the OVERRIDES argument of prin1 can name, and reset.
var settings = []struct{ key, variable, standard lisp.Value }{
	{lisp.Known("length"), symLength, lisp.Nil},
	{lisp.Known("level"), symLevel, lisp.Nil},
	{lisp.Known("circle"), symCircle, lisp.Nil},
	{lisp.Known("quoted"), symQuoted, lisp.T},
	{lisp.Known("escape-newlines"), symEscapeNewlines, lisp.Nil},
	{lisp.Known("escape-control-characters"), symEscapeControl, lisp.Nil},
	{lisp.Known("escape-nonascii"), symEscapeNonASCII, lisp.Nil},
	{lisp.Known("escape-multibyte"), symEscapeMultibyte, lisp.Nil},
	{lisp.Known("charset-text-property"), symCharset, lisp.Nil},
	{lisp.Known("unreadable-function"), symUnreadable, lisp.Nil},
	{lisp.Known("gensym"), symGensym, lisp.Nil},
	{lisp.Known("continuous-numbering"), symContinuous, lisp.Nil},
	{lisp.Known("number-table"), symNumberTable, lisp.Nil},
	{lisp.Known("float-format"), lisp.Known("float-output-format"), lisp.Nil},
	{lisp.Known("integers-as-characters"), symIntegersAsChars, lisp.Nil},
}

// overriding returns the variables and values that an OVERRIDES argument stands for.
func overriding(overrides lisp.Value) (pairs []lisp.Value, err error) {
	malformed := &lisp.Signal{Symbol: symWrongType, Data: symConsp}
	if overrides == lisp.T {
		overrides = lisp.List(lisp.T)
	}
	if _, err := lisp.Length(overrides); err != nil {
		return nil, malformed
	}
	for override := range overrides.Items {
		if override != lisp.T && !override.IsCons() {
			return nil, malformed
		}
		before := len(pairs)
		for _, setting := range settings {
			if override == lisp.T {
				pairs = append(pairs, setting.variable, setting.standard)
			} else if override.Car() == setting.key {
				pairs = append(pairs, setting.variable, override.Cdr())
			}
		}
		if len(pairs) == before {
			return nil, lisp.WrongType(symSymbolp, lisp.Nil)
		}
	}
	return pairs, nil
}

// currentOptions reads the print-* variables.
func currentOptions(m *vm.Machine, escape bool) lisp.PrintOptions {
	set := func(variable lisp.Value) bool { return m.Value(variable).IsTrue() }
	o := lisp.PrintOptions{
		Escape: escape, Length: lisp.NoLimit, Level: lisp.NoLimit,
		Quoted: set(symQuoted), Circle: set(symCircle), Gensym: set(symGensym),
		EscapeNewlines: set(symEscapeNewlines), EscapeControl: set(symEscapeControl),
		EscapeNonASCII: set(symEscapeNonASCII), EscapeMultibyte: set(symEscapeMultibyte),
		SymbolsBare: set(symSymbolsBare), IntegersAsChars: set(symIntegersAsChars),
		FloatFormat: numbers.FloatFormat(m),
	}
	if length := m.Value(symLength); length.IsNatural() {
		o.Length = length.Int()
	}
	if level := m.Value(symLevel); level.IsFixnum() {
		o.Level = max(level.Int(), 0)
	}
	switch m.Value(symCharset) {
	case lisp.Nil:
		o.Charset = lisp.CharsetNever
	case lisp.T:
		o.Charset = lisp.CharsetAlways
	}
	return o
}

// render appends the printed form of v to multibyte text.
func render(m *vm.Machine, text []byte, v lisp.Value, o lisp.PrintOptions) ([]byte, error) {
	if o.Escape || !v.IsString() || m.Version < since.NewPrinter {
		restartLabels(m)
	}
	if v.IsFixnum() || v.IsFloat() || v.IsSymbol() && !o.Circle || v.IsString() && !o.Escape {
		return m.Print(text, v, &o)
	}
	o.Poll = func(size int) error {
		if err := m.Spend(1 << 8); err != nil || size < 1<<20 {
			return err
		}
		return m.Reserve(size * 2) // The text moves as it grows.
	}
	if function := m.Value(symUnreadable); function.IsTrue() && m.IsFunction(function) {
		escape := lisp.Bool(o.Escape)
		o.Unreadable = func(object lisp.Value) (lisp.Value, error) {
			return m.With(func() (lisp.Value, error) { return m.Call(function, object, escape) },
				symUnreadable, lisp.Nil)
		}
	}
	if o.Circle && m.Value(symContinuous).IsTrue() {
		return withNumbering(m, &o, false, func() ([]byte, error) { return m.Print(text, v, &o) })
	}
	if o.Circle {
		o.Labelled = func(count int) { setLastLabel(m, count) }
	}
	return m.Print(text, v, &o)
}

// restartLabels is what each print begins with. Emacs has one count for all of
// them, which shows in the labels of a compiled file.
func restartLabels(m *vm.Machine) {
	if states.Of(m).lastLabel != 0 && (m.Value(symContinuous).IsNil() || m.Value(symNumberTable).IsNil()) {
		setLastLabel(m, 0)
	}
}

func setLastLabel(m *vm.Machine, n int) { lisp.Store(m.Heap, &states.Of(m).lastLabel, n) }

// withNumbering runs print with labels that are kept in print-number-table.
func withNumbering(m *vm.Machine, o *lisp.PrintOptions, restart bool, print func() ([]byte, error)) ([]byte, error) {
	o.Numbering = &lisp.Numbering{Table: m.Value(symNumberTable).HashTable()}
	if o.Numbering.Table == nil {
		table, err := m.NewHashTable(symEq)
		if err == nil {
			err = m.Set(symNumberTable, table.Value())
		}
		if err != nil {
			return nil, err
		}
		o.Numbering.Table = table
	} else if !restart {
		o.Numbering.Last = states.Of(m).lastLabel
	}
	text, err := print()
	setLastLabel(m, o.Numbering.Last)
	return text, err
}

func preprocess(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	o := currentOptions(m, true)
	if !o.Circle {
		return lisp.Nil, nil
	}
	_, err := withNumbering(m, &o, true, func() ([]byte, error) { return nil, m.LabelShared(a[0], &o) })
	return lisp.Nil, err
}

// Package prelude stands in for Emacs's own library when there is no Emacs. It
// has the commonest functions and macros, so that self-contained files run.
package prelude

import (
	"embed"
	"fmt"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// Version is the major version of the Emacs that the prelude follows.
const Version = 30

//go:embed *.el
var sources embed.FS

// Load evaluates the prelude's files, in the order of their names.
func Load(m *vm.Machine) error {
	files, err := sources.ReadDir(".")
	if err != nil {
		return err
	}
	_, err = m.With(func() (lisp.Value, error) {
		m.SetEnv(lisp.List(lisp.T))
		for _, file := range files {
			if err := loadFile(m, file.Name()); err != nil {
				return lisp.Nil, err
			}
		}
		return lisp.Nil, nil
	}, m.Intern("current-load-list"), lisp.Nil)
	return err
}

func loadFile(m *vm.Machine, name string) error {
	source, err := sources.ReadFile(name)
	for r := lisp.NewReader(m.Heap, source); err == nil && r.More(); {
		var form lisp.Value
		if form, err = r.Read(); err == nil {
			_, err = m.EvalHere(form)
		}
	}
	return err
}

// DefineVariables defines the variables that Emacs defines in C and that
// primitives or common programs use.
func DefineVariables(m *vm.Machine) {
	for _, group := range variables {
		list, err := lisp.NewReader(m.Heap, []byte("("+group.definitions+")")).Read()
		if err != nil {
			panic(fmt.Sprintf("the prelude's variables cannot be read: %v", err))
		}
		for definition := range list.Items {
			if definition.IsCons() {
				define(m, definition.Car(), definition.Nth(1), group.flags)
			} else {
				define(m, definition, lisp.Nil, group.flags)
			}
		}
	}
	define(m, m.Intern("obarray"), m.Obarray().Value(), 0)
	define(m, m.Intern("emacs-major-version"), lisp.Int(m.Version), 0)
}

func define(m *vm.Machine, variable, v lisp.Value, flags lisp.Flags) {
	s := m.Symbol(variable)
	m.SetCell(s, lisp.ValueCell, v)
	m.SetFlags(s, lisp.Special|lisp.BuiltIn|flags, true)
}

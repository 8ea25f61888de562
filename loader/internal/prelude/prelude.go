// Package prelude stands in for Emacs's own library when there is no Emacs. It
// has the commonest functions and macros, so that self-contained files run.
package prelude

import (
	"embed"
	"fmt"
	"runtime"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// Version is the major version of the Emacs that the prelude follows.
const Version = 30

//go:embed *.el
var sources embed.FS

// Source returns the prelude's files, in the order of their names.
func Source() (text []byte) {
	files, _ := sources.ReadDir(".") // They are embedded.
	for _, file := range files {
		part, _ := sources.ReadFile(file.Name())
		text = append(text, part...)
	}
	return text
}

// Load evaluates the Source of this or an earlier release.
func Load(m *vm.Machine, source []byte) error {
	_, err := m.With(func() (form lisp.Value, err error) {
		m.SetEnv(lisp.List(lisp.T))
		for r := lisp.NewReader(m.Heap, source); err == nil && r.More(); {
			if form, err = r.Read(); err == nil {
				_, err = m.EvalHere(form)
			}
		}
		return lisp.Nil, err
	}, m.Intern("current-load-list"), lisp.Nil)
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
	if runtime.GOOS == "windows" {
		define(m, m.Intern("exec-suffixes"), lisp.List(lisp.Str(".exe"), lisp.Str(".com"), lisp.Str("")), 0)
	}
}

func define(m *vm.Machine, variable, v lisp.Value, flags lisp.Flags) {
	s := m.Symbol(variable)
	m.SetCell(s, lisp.ValueCell, v)
	m.SetFlags(s, lisp.Special|lisp.BuiltIn|flags, true)
}

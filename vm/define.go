package vm

import (
	"elcdbg/internal/base/since"
	"elcdbg/vm/lisp"
)

var (
	symDocumentation   = lisp.Known(":documentation")
	symInteractive     = lisp.Known("interactive")
	symMakeClosure     = lisp.Known("internal-make-interpreted-closure-function")
	symVariableDoc     = lisp.Known("variable-documentation")
	symRiskyVariable   = lisp.Known("risky-local-variable")
	symCurrentLoadList = lisp.Known("current-load-list")
)

// function returns the value of (function F), which closes over a lambda form.
func (m *Machine) function(f lisp.Value) (lisp.Value, error) {
	if !m.Eq(f.Car(), symLambda) || m.env.IsNil() && m.Version < since.FunctionObjects {
		return f, nil
	}
	parameters, forms, doc := f.Nth(1), f.Cdr().Cdr(), lisp.Nil
	if first := forms.Car(); m.Eq(first.Car(), symDocumentation) {
		var err error
		if doc, err = m.EvalHere(first.Nth(1)); err != nil {
			return doc, err
		}
		forms = forms.Cdr()
	} else if first.IsString() && forms.Cdr().IsTrue() && m.Version >= since.FunctionObjects {
		doc, forms = first, forms.Cdr()
	}
	// Lisp may trim the environment to what the function uses.
	maker := m.Value(symMakeClosure)
	if m.Version < since.FunctionObjects {
		definition := f.Cdr()
		if doc.IsTrue() {
			definition = lisp.ListOnto([]lisp.Value{parameters, doc}, forms)
		}
		if maker.IsTrue() {
			return m.trimClosure(maker, lisp.Cons(symLambda, definition), m.env)
		}
		return lisp.ListOnto([]lisp.Value{symClosure, m.env}, definition), nil
	}
	interactive := lisp.Nil
	if m.Eq(forms.Car().Car(), symInteractive) {
		interactive, forms = forms.Car(), forms.Cdr()
	}
	if forms.IsNil() {
		forms = lisp.List(lisp.Nil)
	}
	if maker.IsTrue() && m.env.IsTrue() {
		return m.trimClosure(maker, parameters, forms, m.env, doc, interactive)
	}
	return m.CallPrimitive("make-interpreted-closure", parameters, forms, m.env, doc, interactive)
}

// trimClosure calls the Lisp that makes an interpreted closure. Like an autoload,
// it is Emacs's business, which a step passes over.
func (m *Machine) trimClosure(maker lisp.Value, args ...lisp.Value) (lisp.Value, error) {
	m.preparing++
	v, err := m.Call(maker, args...)
	m.preparing--
	return v, err
}

func evalDefvar(m *Machine, forms lisp.Value) (lisp.Value, error) {
	name := forms.Car()
	s, err := m.CheckSymbol(name)
	switch {
	case err != nil:
	case forms.Cdr().IsNil():
		// With no value it only makes the variable dynamic in this scope.
		if m.env.IsTrue() && !s.Has(lisp.Special) {
			m.env = lisp.Cons(s.Value(), m.env)
		}
	case forms.Cdr().Cdr().Cdr().IsTrue():
		err = lisp.Errorf("Too many arguments")
	default:
		err = m.DefineVariable(name, forms.Nth(2), func() (lisp.Value, error) { return m.EvalHere(forms.Nth(1)) })
	}
	return name, err
}

func evalDefconst(m *Machine, forms lisp.Value) (lisp.Value, error) {
	if _, err := m.CheckSymbol(forms.Car()); err != nil {
		return lisp.Nil, err
	}
	if forms.Cdr().Cdr().Cdr().IsTrue() {
		return lisp.Nil, lisp.Errorf("Too many arguments")
	}
	v, err := m.EvalHere(forms.Nth(1))
	if err != nil {
		return v, err
	}
	return forms.Car(), m.DefineConstant(forms.Car(), v, forms.Nth(2))
}

// DeclareVariable makes a variable special and notes its doc string and its file.
func (m *Machine) DeclareVariable(name, doc lisp.Value) error {
	s, err := m.CheckSymbol(name)
	if err != nil {
		return err
	}
	if !s.Has(lisp.Special) && m.isLexicallyBound(name) {
		const message = "Defining as dynamic an already lexical var"
		if m.Version < since.LexicalDefvarNamed {
			return lisp.ErrorWith(message)
		}
		return lisp.ErrorWith(message, name)
	}
	m.SetFlags(s, lisp.Special, true)
	if doc.IsTrue() {
		if err := m.Put(name, symVariableDoc, doc); err != nil {
			return err
		}
	}
	return m.NoteDefinition(s.Value())
}

func (m *Machine) isLexicallyBound(name lisp.Value) bool {
	for i := range m.bindings {
		if b := &m.bindings[i]; b.kind == EnvBinding && m.Assq(name, b.value).IsTrue() {
			return true
		}
	}
	return false
}

// NoteDefinition adds an entry to what load-history will say of the file being loaded.
func (m *Machine) NoteDefinition(entry lisp.Value) error {
	return m.Set(symCurrentLoadList, lisp.Cons(entry, m.Value(symCurrentLoadList)))
}

// DefineVariable is defvar. It asks for the value only if the variable has none.
func (m *Machine) DefineVariable(name, doc lisp.Value, value func() (lisp.Value, error)) error {
	if err := m.DeclareVariable(name, doc); err != nil {
		return err
	}
	s := m.AsSymbol(name)
	void := m.ValueIn(s, nil).IsMissing()
	if !void && !m.ToplevelValue(s).IsMissing() {
		return nil
	}
	v, err := value()
	switch {
	case err != nil:
		return err
	case void:
		return m.SetDefault(name, v)
	}
	return m.SetToplevelValue(s, v)
}

// DefineConstant is defconst.
func (m *Machine) DefineConstant(name, v, doc lisp.Value) error {
	if err := m.DeclareVariable(name, doc); err != nil {
		return err
	}
	if err := m.SetDefault(name, v); err != nil {
		return err
	}
	return m.Put(name, symRiskyVariable, lisp.T)
}

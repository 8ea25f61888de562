package vm

import "elcdbg/vm/lisp"

var (
	symOptional       = lisp.Known("&optional")
	symRest           = lisp.Known("&rest")
	symLexicalBinding = lisp.Known("lexical-binding")
	symDynamicVars    = lisp.Known("macroexp--dynvars")
)

// Eval is eval: lexical is nil, t, or an alist of lexical variables that ends in t.
func (m *Machine) Eval(form, lexical lisp.Value) (lisp.Value, error) {
	if !lexical.IsList() {
		lexical = lisp.List(lisp.T)
	}
	mark, l := m.Mark(), unlinked
	if len(m.frames) == 0 && len(m.handlers) == 1 {
		l = toRun
	}
	m.SetEnv(lexical)
	v, err := m.evalFor(form, l)
	return m.Unwind(mark, v, err)
}

// EvalHere evaluates a form in the environment that SetEnv set.
func (m *Machine) EvalHere(form lisp.Value) (lisp.Value, error) { return m.evalFor(form, unlinked) }

func (m *Machine) evalFor(form lisp.Value, l link) (lisp.Value, error) {
	if !form.IsCons() {
		if m.AsSymbol(form) == nil {
			return form, nil
		}
		if binding := m.Assq(form, m.env); binding.IsTrue() {
			return binding.Cdr(), nil
		}
		if m.probing() && m.probe.Read != nil {
			m.probe.Read(form)
		}
		v, err := m.SymbolValue(form)
		return v, m.raise(err)
	}
	if err := m.Poll(); err != nil {
		return lisp.Nil, err
	} else if m.quitIsAsked() {
		if err := m.maybeQuit(); err != nil {
			return lisp.Nil, m.raise(err)
		}
	}
	if m.tooDeep() {
		if err := m.nestingError(false); err != nil {
			return lisp.Nil, m.raise(err)
		}
	}
	base := m.top
	m.push(form, []lisp.Value{form.Car()})
	m.pushFrame(FormFrame, l, m.top, 0)
	v, inCode, err := m.evalForm(form.Car(), form.Cdr())
	if inCode {
		v, err = m.run()
	} else {
		v, err = m.leave(v, err)
	}
	m.top = base
	return v, err
}

// evalForm is enter for a form.
func (m *Machine) evalForm(head, forms lisp.Value) (v lisp.Value, inCode bool, err error) {
	count, err := lisp.Length(forms)
	if err != nil {
		return v, false, err
	}
	def, err := m.definitionOf(head)
	if err != nil {
		return v, false, err
	}
	subr := def.Subr()
	switch {
	case subr != nil && (count < subr.Min || count > subr.Max && subr.Max >= 0):
		return v, false, wrongArgCount(head, count)
	case subr != nil && subr.Max == lisp.Unevalled:
		m.push(forms, nil)
		v, err = subr.Body.(*body).run(m, m.stack[m.top-1:m.top])
		return v, false, err
	case def.Car() == symMacro:
		if v, err = m.expand(def.Cdr(), forms); err == nil {
			v, err = m.evalFor(v, toTail)
		}
		return v, false, err
	case !m.IsFunction(def):
		return v, false, invalidFunction(head)
	}
	for i := 0; i < count; i, forms = i+1, forms.Cdr() {
		if v, err = m.EvalHere(forms.Car()); err != nil {
			return v, false, err
		}
		m.push(v, nil)
	}
	f := m.topFrame()
	f.kind, f.count, f.entered = CallFrame, int32(count), m.clock
	return m.enterDefinition(def, head)
}

// definitionOf returns what the head of a form stands for, loading it if need be.
func (m *Machine) definitionOf(head lisp.Value) (lisp.Value, error) {
	if m.AsSymbol(head) == nil {
		return m.function(head)
	}
	for {
		def, err := m.Indirect(head)
		switch {
		case err != nil:
			return def, err
		case def.IsNil():
			return def, m.voidFunction(head)
		case def.Car() != symAutoload:
			return def, nil
		}
		if err := m.Autoload(def, head, lisp.Nil); err != nil {
			return def, err
		}
	}
}

// expand calls a macro, which learns from two variables how its result will be evaluated.
func (m *Machine) expand(macro, forms lisp.Value) (lisp.Value, error) {
	dynamic := m.Value(symDynamicVars)
	for entry := range m.env.Items {
		if entry.IsSymbol() {
			dynamic = lisp.Cons(entry, dynamic)
		}
	}
	return m.With(func() (lisp.Value, error) { return m.Apply(macro, nil, forms) },
		symLexicalBinding, lisp.Bool(m.env.IsTrue()), symDynamicVars, dynamic)
}

// progn evaluates a list of forms in the environment that SetEnv set.
func (m *Machine) progn(forms lisp.Value) (lisp.Value, error) { return m.evalBody(forms, unlinked) }

// finishWith is progn as the last thing that the top frame does.
func (m *Machine) finishWith(forms lisp.Value) (lisp.Value, error) { return m.evalBody(forms, toBody) }

func (m *Machine) evalBody(forms lisp.Value, l link) (v lisp.Value, err error) {
	slot := m.top
	for m.push(forms, nil); forms.IsCons() && err == nil; forms = forms.Cdr() {
		m.stack[slot] = forms
		if err = m.Poll(); err == nil {
			v, err = m.evalFor(forms.Car(), l)
		}
	}
	m.top = slot
	return v, err
}

// callInterpreted runs a lambda list, a closure list or an interpreted function
// object in the top frame, whose leaving undoes the bindings.
func (m *Machine) callInterpreted(f lisp.Value) (lisp.Value, error) {
	var parameters, forms, env lisp.Value
	if slots := f.Slots(); slots != nil {
		parameters, forms, env = slots[lisp.FuncArgs], slots[lisp.FuncCode], slots[lisp.FuncConstants]
	} else {
		if m.Eq(f.Car(), symClosure) && f.Cdr().IsCons() {
			f = f.Cdr()
			env = f.Car()
		}
		if !f.Cdr().IsCons() {
			return lisp.Nil, invalidFunction(f)
		}
		parameters, forms = f.Nth(1), f.Cdr().Cdr()
	}
	top := m.topFrame()
	top.kind = InterpretedFrame
	env, err := m.bindParameters(f, parameters, m.stack[top.args:top.args+top.count], env)
	if err != nil {
		return lisp.Nil, err
	}
	if err := m.bindEnv(env); err != nil {
		return lisp.Nil, err
	}
	reported := m.count(Interpreted)
	if m.noteCall(nil); reported {
		if err := m.counted(Event{Kind: Interpreted}); err != nil {
			return lisp.Nil, err
		}
	}
	return m.finishWith(forms)
}

func (m *Machine) bindEnv(env lisp.Value) error {
	if env == m.env {
		return nil
	}
	m.SetEnv(env)
	return m.checkBindingDepth()
}

// bindParameters binds lexically, onto env, or dynamically if env is nil.
func (m *Machine) bindParameters(f, parameters lisp.Value, args []lisp.Value, env lisp.Value) (lisp.Value, error) {
	var optional, rest, restNamed bool
	var cycle lisp.Cycle
	given := len(args)
	for ; parameters.IsCons(); parameters = parameters.Cdr() {
		name, v := m.Bare(parameters.Car()), lisp.Nil
		switch {
		case !name.IsSymbol() || cycle.Meets(parameters):
			return env, invalidFunction(f)
		case name == symRest && rest, name == symOptional && (optional || rest):
			return env, invalidFunction(f)
		case name == symRest:
			rest = true
			continue
		case name == symOptional:
			optional = true
			continue
		case rest:
			v, args, restNamed = lisp.List(args...), nil, true
		case len(args) > 0:
			v, args = args[0], args[1:]
		case !optional:
			return env, wrongArgCount(f, given)
		}
		if env.IsTrue() {
			env = lisp.Cons(lisp.Cons(name, v), env)
		} else if err := m.Bind(name, v); err != nil {
			return env, err
		}
	}
	if parameters.IsTrue() || rest && !restNamed {
		return env, invalidFunction(f)
	}
	if len(args) > 0 {
		return env, wrongArgCount(f, given)
	}
	return env, nil
}

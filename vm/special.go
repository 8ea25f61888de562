package vm

import "elcdbg/vm/lisp"

// specialForms run in a frame of their own, whose leaving undoes what they bind.
var specialForms = Family{Name: "special forms"}

// The forms refer to the table that holds them, so it is filled here.
func init() {
	form := func(name string, least int, run func(m *Machine, forms lisp.Value) (lisp.Value, error)) Primitive {
		return Def(name, least, lisp.Unevalled, func(m *Machine, a []lisp.Value) (lisp.Value, error) { return run(m, a[0]) })
	}
	saving := func(name string, save func(*Machine)) Primitive {
		return form(name, 0, func(m *Machine, forms lisp.Value) (lisp.Value, error) {
			save(m)
			return m.finishWith(forms)
		})
	}
	specialForms.Primitives = []Primitive{
		form("quote", 1, evalQuote),
		form("function", 1, evalFunction),
		form("interactive", 0, func(*Machine, lisp.Value) (lisp.Value, error) { return lisp.Nil, nil }),
		form("progn", 0, (*Machine).finishWith),
		form("prog1", 1, evalProg1),
		form("if", 2, evalIf),
		form("cond", 0, evalCond),
		form("and", 0, evalAnd),
		form("or", 0, evalOr),
		form("while", 1, evalWhile),
		form("setq", 0, evalSetq),
		form("let", 1, evalLet),
		form("let*", 1, evalLetStar),
		form("defvar", 1, evalDefvar),
		form("defconst", 2, evalDefconst),
		form("catch", 1, evalCatch),
		form("unwind-protect", 1, evalUnwindProtect),
		form("condition-case", 2, evalConditionCase),
		saving("save-current-buffer", (*Machine).SaveCurrentBuffer),
		saving("save-excursion", (*Machine).SaveExcursion),
		saving("save-restriction", (*Machine).SaveRestriction),
	}
}

var (
	symQuote    = lisp.Known("quote")
	symFunction = lisp.Known("function")
	symSetq     = lisp.Known("setq")
	symSuccess  = lisp.Known(":success")
)

func onlyForm(name, forms lisp.Value) (lisp.Value, error) {
	if forms.Cdr().IsTrue() {
		count, _ := lisp.Length(forms)
		return lisp.Nil, wrongArgCount(name, count)
	}
	return forms.Car(), nil
}

func evalQuote(_ *Machine, forms lisp.Value) (lisp.Value, error) { return onlyForm(symQuote, forms) }

func evalFunction(m *Machine, forms lisp.Value) (lisp.Value, error) {
	f, err := onlyForm(symFunction, forms)
	if err != nil {
		return f, err
	}
	return m.function(f)
}

func evalProg1(m *Machine, forms lisp.Value) (lisp.Value, error) {
	v, err := m.EvalHere(forms.Car())
	if err == nil {
		_, err = m.progn(forms.Cdr())
	}
	return v, err
}

func evalIf(m *Machine, forms lisp.Value) (lisp.Value, error) {
	test, err := m.EvalHere(forms.Car())
	switch {
	case err != nil:
		return test, err
	case test.IsTrue():
		return m.evalFor(forms.Nth(1), toTail)
	}
	return m.finishWith(forms.Cdr().Cdr())
}

func evalCond(m *Machine, clauses lisp.Value) (lisp.Value, error) {
	for clause := range clauses.Items {
		if !clause.IsList() {
			return lisp.Nil, lisp.NotList(clause)
		}
		test, err := m.EvalHere(clause.Car())
		if err != nil || test.IsTrue() && clause.Cdr().IsNil() {
			return test, err
		}
		if test.IsTrue() {
			return m.finishWith(clause.Cdr())
		}
	}
	return lisp.Nil, nil
}

func evalAnd(m *Machine, forms lisp.Value) (v lisp.Value, err error) {
	for v = lisp.T; forms.IsCons() && v.IsTrue() && err == nil; forms = forms.Cdr() {
		v, err = m.EvalHere(forms.Car())
	}
	return v, err
}

func evalOr(m *Machine, forms lisp.Value) (v lisp.Value, err error) {
	for ; forms.IsCons() && v.IsNil() && err == nil; forms = forms.Cdr() {
		v, err = m.EvalHere(forms.Car())
	}
	return v, err
}

func evalWhile(m *Machine, forms lisp.Value) (lisp.Value, error) {
	test, err := m.evalFor(forms.Car(), toTest)
	if err != nil {
		return lisp.Nil, err
	}
	return m.loop(forms, test, toTest)
}

// loop goes on with a while whose test or body, as done says, has given v.
func (m *Machine) loop(forms, v lisp.Value, done link) (_ lisp.Value, err error) {
	for err == nil && (done == toLoop || v.IsTrue()) {
		if done == toTest {
			done = toLoop
			_, err = m.evalBody(forms.Cdr(), toLoop)
		} else if done, err = toTest, m.Poll(); err == nil {
			v, err = m.evalFor(forms.Car(), toTest)
		}
	}
	return lisp.Nil, err
}

func evalSetq(m *Machine, forms lisp.Value) (v lisp.Value, err error) {
	for count := 1; forms.IsCons() && err == nil; count, forms = count+2, forms.Cdr().Cdr() {
		if !forms.Cdr().IsCons() {
			return lisp.Nil, wrongArgCount(symSetq, count)
		}
		if v, err = m.EvalHere(forms.Nth(1)); err != nil {
			break
		}
		if binding := m.Assq(forms.Car(), m.env); binding.IsTrue() {
			m.SetCdr(binding, v)
		} else {
			err = m.Set(forms.Car(), v)
		}
	}
	return v, err
}

// letValue evaluates one entry of a let's list.
func (m *Machine) letValue(entry lisp.Value) (name, v lisp.Value, err error) {
	switch {
	case m.AsSymbol(entry) != nil:
		return entry, lisp.Nil, nil
	case !entry.IsCons():
		return name, v, lisp.NotList(entry)
	case !entry.Cdr().IsList():
		return name, v, lisp.NotList(entry.Cdr())
	case entry.Cdr().Cdr().IsTrue():
		return name, v, errorAbout("`let' bindings can have only one value-form", entry)
	}
	v, err = m.EvalHere(entry.Nth(1))
	return entry.Car(), v, err
}

// errorAbout makes an error whose data is the message and the elements of culprit.
func errorAbout(message string, culprit lisp.Value) error {
	if _, err := lisp.Length(culprit); err != nil {
		culprit = lisp.List(culprit)
	}
	return &lisp.Signal{Symbol: symError, Data: lisp.Cons(lisp.Str(message), culprit)}
}

// letBind binds one variable, and returns the environment, extended if it is lexical.
func (m *Machine) letBind(name, v, env lisp.Value) (lisp.Value, error) {
	if s := m.AsSymbol(name); env.IsTrue() && s != nil && !s.Has(lisp.Special) && m.Memq(name, m.env).IsNil() {
		return lisp.Cons(lisp.Cons(s.Value(), v), env), nil
	}
	return env, m.Bind(name, v)
}

func evalLet(m *Machine, forms lisp.Value) (lisp.Value, error) {
	if _, err := lisp.Length(forms.Car()); err != nil {
		return lisp.Nil, err
	}
	first := m.top
	for entry := range forms.Car().Items {
		name, v, err := m.letValue(entry)
		if err != nil {
			return v, err
		}
		m.push(name, []lisp.Value{v})
	}
	env := m.env
	for i, end := first, m.top; i < end; i += 2 {
		var err error
		if env, err = m.letBind(m.stack[i], m.stack[i+1], env); err != nil {
			return lisp.Nil, err
		}
	}
	if err := m.bindEnv(env); err != nil {
		return lisp.Nil, err
	}
	return m.finishWith(forms.Cdr())
}

func evalLetStar(m *Machine, forms lisp.Value) (lisp.Value, error) {
	if _, err := lisp.Length(forms.Car()); err != nil {
		return lisp.Nil, err
	}
	outer := m.env
	for entry := range forms.Car().Items {
		name, v, err := m.letValue(entry)
		if err != nil {
			return v, err
		}
		env, err := m.letBind(name, v, m.env)
		if m.env != outer {
			m.env = env
		} else if err == nil {
			err = m.bindEnv(env)
		}
		if err != nil {
			return lisp.Nil, err
		}
	}
	return m.finishWith(forms.Cdr())
}

func evalCatch(m *Machine, forms lisp.Value) (lisp.Value, error) {
	tag, err := m.EvalHere(forms.Car())
	if err != nil {
		return tag, err
	}
	return m.Catch(tag, func() (lisp.Value, error) { return m.progn(forms.Cdr()) })
}

func evalUnwindProtect(m *Machine, forms lisp.Value) (lisp.Value, error) {
	m.bindings = append(m.bindings, binding{kind: FormsBinding, value: forms.Cdr()})
	return m.evalFor(forms.Car(), toTail)
}

func evalConditionCase(m *Machine, forms lisp.Value) (lisp.Value, error) {
	return m.conditionCase(forms.Car(), forms.Nth(1), forms.Cdr().Cdr())
}

func (m *Machine) conditionCase(variable, form, clauses lisp.Value) (lisp.Value, error) {
	if _, err := m.CheckSymbol(variable); err != nil {
		return lisp.Nil, err
	}
	var handlers []lisp.Value
	var success lisp.Value
	for clause := range clauses.Items {
		switch names := clause.Car(); {
		case !clause.IsList() || !names.IsCons() && m.AsSymbol(names) == nil:
			text, err := m.CallPrimitive("prin1-to-string", clause, lisp.T)
			if err != nil {
				return text, err
			}
			return lisp.Nil, lisp.Errorf("Invalid condition handler: %s", text.Str())
		case m.Eq(names, symSuccess):
			success = clause
		default:
			handlers = append(handlers, clause)
		}
	}
	v, taken, err := m.evalUnder(handlers, form)
	if taken.IsNil() {
		taken = success
	}
	if err != nil || taken.IsNil() {
		return v, err
	}
	mark := m.Mark()
	switch {
	case variable.IsNil():
	case m.env.IsTrue():
		m.SetEnv(lisp.Cons(lisp.Cons(m.Bare(variable), v), m.env))
	default:
		err = m.Bind(variable, v)
	}
	if err == nil {
		v, err = m.progn(taken.Cdr())
	}
	return m.Unwind(mark, v, err)
}

// evalUnder evaluates form with a handler for each clause, the first innermost, and
// returns the clause that was taken, if any.
func (m *Machine) evalUnder(clauses []lisp.Value, form lisp.Value) (v, taken lisp.Value, err error) {
	first, top := len(m.handlers), m.top
	for i := len(clauses) - 1; i >= 0; i-- {
		conditions := clauses[i].Car()
		if !conditions.IsCons() {
			conditions = lisp.List(conditions)
		}
		m.pushHandler(ConditionHandler, conditions, -1)
	}
	v, err = m.EvalHere(form)
	err = m.raise(err)
	m.dropHandlers(first)
	m.top = top
	if e, ok := err.(*exit); ok && e.handler >= first { //nolint:errorlint // exits are never wrapped
		return e.value, clauses[len(clauses)-1-(e.handler-first)], nil
	}
	return v, lisp.Nil, err
}

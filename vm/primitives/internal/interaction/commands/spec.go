package commands

import (
	"elcdbg/internal/base/since"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/interaction/script"
)

// declared returns the first value of a property along a chain of function symbols.
// The chain must have an end.
func declared(r *script.Run, f, property lisp.Value) lisp.Value {
	for ; f.IsTrue() && r.AsSymbol(f) != nil; f = r.Function(r.Bare(f)) {
		if v := r.Get(f, property); v.IsTrue() {
			return v
		}
	}
	return lisp.Nil
}

// ownSpec returns the interactive spec that a function object holds, and its
// modes. A bare (interactive) has the spec Unbound.
func ownSpec(r *script.Run, def lisp.Value) (spec, modes lisp.Value, found bool) {
	if subr := def.Subr(); subr != nil {
		return subr.Interactive, lisp.Nil, subr.Interactive.IsTrue()
	}
	if def.Func() != nil {
		if len(def.Slots()) <= lisp.FuncInteractive {
			return lisp.Nil, lisp.Nil, false
		}
		spec = def.Slots()[lisp.FuncInteractive]
		if parts := spec.Slots(); spec.Is(lisp.KindVector) && len(parts) > 1 {
			return parts[0], parts[1], true
		}
		return spec, lisp.Nil, true
	}
	if def.Car() == symClosure {
		def = def.Cdr()
	} else if !r.Eq(def.Car(), symLambda) {
		return lisp.Nil, lisp.Nil, false
	}
	form := r.Assq(symInteractive, def.Cdr().Cdr())
	if form.Cdr().IsNil() {
		return lisp.Unbound, lisp.Nil, form.IsTrue()
	}
	return form.Nth(1), form.Cdr().Cdr(), true
}

// openSpec asks an OClosure, whose type stands in place of a doc string, for its
// interactive form.
func openSpec(r *script.Run, def lisp.Value) lisp.Value {
	if def.Func() == nil || len(def.Slots()) <= lisp.FuncDoc || !r.Defined("oclosure-interactive-form") {
		return lisp.Nil
	}
	if doc := def.Slots()[lisp.FuncDoc]; doc.IsNil() || !doc.IsSymbol() {
		return lisp.Nil
	}
	return r.Lisp("oclosure-interactive-form", def)
}

func commandp(r *script.Run, a []lisp.Value) lisp.Value {
	def := r.Take(r.Indirect(a[0]))
	_, _, found := ownSpec(r, def)
	switch {
	case def.IsNil():
		return lisp.Nil
	case def.IsString() || def.Is(lisp.KindVector):
		return lisp.Bool(a[1].IsNil())
	case found, def.Car() == symAutoload && def.Nth(3).IsTrue():
		return lisp.T
	case declared(r, a[0], symInteractiveForm).IsNil():
		return lisp.Bool(openSpec(r, def).IsTrue())
	case r.Version >= since.InteractiveFormRefused:
		return r.Errorf("Found an 'interactive-form' property!")
	}
	return lisp.T
}

func interactiveForm(r *script.Run, a []lisp.Value) lisp.Value {
	def := r.Take(r.Indirect(a[0]))
	if def.IsNil() {
		return lisp.Nil
	}
	if form := declared(r, a[0], symInteractiveForm); form.IsTrue() {
		return form
	}
	if def.Car() == symAutoload {
		def = r.Prim("autoload-do-load", def, a[0])
	}
	switch spec, _, found := ownSpec(r, def); {
	case !found:
		return openSpec(r, def)
	case spec == lisp.Unbound:
		return lisp.List(symInteractive)
	default:
		return lisp.List(symInteractive, spec)
	}
}

func commandModes(r *script.Run, a []lisp.Value) lisp.Value {
	def := r.Take(r.Indirect(a[0]))
	if def.IsNil() {
		return lisp.Nil
	}
	if modes := declared(r, a[0], r.Intern("command-modes")); modes.IsTrue() {
		return modes
	}
	if def.Car() == symAutoload && def.Nth(3).IsCons() {
		return def.Nth(3)
	}
	_, modes, _ := ownSpec(r, def)
	return modes
}

func numericPrefix(raw lisp.Value) lisp.Value {
	switch {
	case raw.Name() == "-":
		return lisp.Int(-1)
	case raw.IsFixnum():
		return raw
	case raw.Car().IsFixnum():
		return raw.Car()
	}
	return lisp.Int(1)
}

func prefixNumericValue(_ *script.Run, a []lisp.Value) lisp.Value { return numericPrefix(a[0]) }

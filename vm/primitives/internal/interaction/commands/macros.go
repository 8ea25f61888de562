package commands

import (
	"elcdbg/internal/base/since"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/interaction/keymaps"
	"elcdbg/vm/primitives/internal/interaction/script"
)

func executeKbdMacro(r *script.Run, a []lisp.Value) lisp.Value {
	macro, count, goOn := r.Take(r.Indirect(a[0])), numericPrefix(a[1]).Int(), a[2]
	if !macro.IsString() && !macro.Is(lisp.KindVector) {
		return r.Errorf("Keyboard macros must be strings or vectors")
	}
	if a[1].Name() == typedCount {
		return typeKeys(r, macro)
	}
	for _, name := range []string{"executing-kbd-macro", "executing-kbd-macro-index", "real-this-command"} {
		outer := r.Var(name)
		r.Finally(func(r *script.Run) {
			if r.SetVar(name, outer); name == "executing-kbd-macro" {
				r.Hook("kbd-macro-termination-hook")
			}
		})
	}
	// A count of zero repeats until something fails.
	for done := 0; (done < count || count <= 0) && r.Going(); done++ {
		r.SetVar("executing-kbd-macro", macro)
		r.SetVar("executing-kbd-macro-index", lisp.Int(0))
		r.SetVar("prefix-arg", lisp.Nil)
		if goOn.IsTrue() && r.Funcall(goOn).IsNil() {
			break
		}
		commandLoop(r, lisp.List(r.Intern("minibuffer-quit")))
		if r.Var("executing-kbd-macro").IsSymbol() {
			break
		}
	}
	return lisp.Nil
}

func callLastKbdMacro(r *script.Run, a []lisp.Value) lisp.Value {
	r.SetVar("this-command", r.Var("last-command"))
	r.SetVar("real-this-command", r.Var("last-kbd-macro"))
	switch {
	case r.Var("defining-kbd-macro").IsTrue():
		return r.Errorf("Can't execute anonymous macro while defining one")
	case r.Var("last-kbd-macro").IsNil():
		return r.Errorf("No kbd macro has been defined")
	}
	r.Prim("execute-kbd-macro", r.Var("last-kbd-macro"), a[0], a[1])
	r.SetVar("this-command", r.Var("last-command"))
	return lisp.Nil
}

func startKbdMacro(r *script.Run, a []lisp.Value) lisp.Value {
	if r.Var("defining-kbd-macro").IsTrue() {
		return r.Errorf("Already defining kbd macro")
	}
	var events []lisp.Value
	note := "Defining kbd macro..."
	if a[0].IsTrue() {
		events, note = keymaps.Events(r, r.Var("last-kbd-macro")), "Appending to kbd macro..."
		if a[1].IsNil() {
			r.Prim("execute-kbd-macro", r.Var("last-kbd-macro"))
		}
	}
	lisp.Store(r.Heap, &keyboardOf(r).recorded, events)
	lisp.Store(r.Heap, &keyboardOf(r).complete, len(events))
	r.Prim("message", lisp.Str(note))
	r.SetVar("defining-kbd-macro", lisp.T)
	return lisp.Nil
}

func endKbdMacro(r *script.Run, a []lisp.Value) lisp.Value {
	if r.Var("defining-kbd-macro").IsNil() {
		return r.Errorf("Not defining kbd macro")
	}
	repeat, k, pack := r.Fixnum(script.Or(a[0], lisp.Int(1))), keyboardOf(r), keyVector
	if r.Version < since.MacrosAreVectors {
		pack = keyString
	}
	macro := pack(k.recorded[:k.complete])
	r.SetVar("defining-kbd-macro", lisp.Nil)
	r.SetVar("last-kbd-macro", macro)
	r.Prim("message", lisp.Str("Keyboard macro defined"))
	if repeat == 0 || repeat > 1 {
		r.Prim("execute-kbd-macro", macro, lisp.Int(max(repeat-1, 0)), a[1])
	}
	return lisp.Nil
}

func storeKbdMacroEvent(r *script.Run, a []lisp.Value) lisp.Value {
	if r.Var("defining-kbd-macro").IsTrue() {
		push(r, &keyboardOf(r).recorded, a[0])
	}
	return lisp.Nil
}

func cancelKbdMacroEvents(r *script.Run, _ []lisp.Value) lisp.Value {
	k := keyboardOf(r)
	lisp.Store(r.Heap, &k.recorded, k.recorded[:k.complete])
	return lisp.Nil
}

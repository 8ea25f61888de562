package commands

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/interaction/keymaps"
	"elcdbg/vm/primitives/internal/interaction/script"
)

// commandLoop runs commands until the keyboard macro ends. The errors that it
// handles are reported, and it goes on.
func commandLoop(r *script.Run, handled lisp.Value) {
	for r.OK() {
		failure := r.Try(handled, func() {
			r.SetVar("prefix-arg", lisp.Nil)
			r.SetVar("last-prefix-arg", lisp.Nil)
			for endCommand(r); runCommand(r); {
				endCommand(r)
				settleMark(r)
			}
		})
		if failure.IsNil() {
			return
		}
		if !isMinibufferQuit(r, failure) {
			r.SetVar("executing-kbd-macro", lisp.Nil)
		}
		r.Funcall(r.Var("command-error-function"), failure, lisp.Str(""), lisp.Nil)
	}
}

// runCommand reads one key sequence and runs its command, if there is more input.
func runCommand(r *script.Run) bool {
	for _, name := range []string{
		"deactivate-mark", "this-command", "real-this-command", "this-original-command", "this-command-keys-shift-translated",
	} {
		r.SetVar(name, lisp.Nil)
	}
	r.Prim("set-buffer", r.Prim("window-buffer"))
	if outOfKeys(r) {
		return false
	}
	keys, command := readSequence(r, lisp.Nil, false)
	if len(keys) == 0 {
		return false
	}
	r.SetVar("last-command-event", keys[len(keys)-1])
	r.SetVar("disable-point-adjustment", lisp.Nil)
	r.SetVar("this-original-command", command)
	command = keymaps.Remapped(r, command, keymaps.Active(r, true, lisp.Nil))
	r.SetVar("this-command", command)
	r.SetVar("real-this-command", command)
	runSafely(r, "pre-command-hook")
	if command = r.Var("this-command"); command.IsNil() {
		r.Lisp("undefined")
	} else {
		r.Lisp("undo-auto--add-boundary")
		buffers.BeginCommand(r.Machine)
		r.Lisp("command-execute", command)
	}
	r.SetVar("last-prefix-arg", r.Var("current-prefix-arg"))
	return r.OK()
}

func endCommand(r *script.Run) {
	runSafely(r, "post-command-hook")
	r.SetVar("last-command", r.Var("this-command"))
	r.SetVar("real-last-command", r.Var("real-this-command"))
	if !r.Var("last-command-event").IsCons() {
		r.SetVar("last-repeatable-command", r.Var("real-this-command"))
	}
	setKeys(r, nil)
	if k := keyboardOf(r); r.Var("prefix-arg").IsNil() {
		lisp.Store(r.Heap, &k.complete, len(k.recorded))
	}
}

func settleMark(r *script.Run) {
	if r.Var("mark-active").IsNil() {
		return
	}
	switch r.Var("transient-mark-mode").Name() {
	case "identity":
		r.SetVar("transient-mark-mode", lisp.Nil)
	case "only":
		r.SetVar("transient-mark-mode", r.Intern("identity"))
	}
	if r.Var("deactivate-mark").IsTrue() {
		r.Lisp("deactivate-mark")
	}
}

// runSafely runs a hook, and takes off it any function that fails.
func runSafely(r *script.Run, name string) {
	hook := r.Intern(name)
	r.Scope(func() {
		r.Let("inhibit-quit", lisp.T)
		r.Fail(r.EachOnHook(hook, func(f lisp.Value) (bool, error) {
			if failure := r.Try(lisp.T, func() { r.Funcall(f) }); failure.IsTrue() {
				r.Prim("message", lisp.Str("Error in %s (%S): %S"), hook, f, failure)
				if local := r.Value(hook); r.Memq(f, local).IsTrue() {
					r.Prim("set", hook, r.Prim("delq", f, local))
				} else {
					r.Prim("set-default", hook, r.Prim("delq", f, r.Prim("default-value", hook)))
				}
			}
			return !r.OK(), nil
		}))
	})
}

func isMinibufferQuit(r *script.Run, failure lisp.Value) bool {
	return r.Memq(r.Intern("minibuffer-quit"), r.Get(failure.Car(), r.Intern("error-conditions"))).IsTrue()
}

// reportCommandError ends a batch session, as any error that reaches the loop does.
func reportCommandError(r *script.Run, a []lisp.Value) lisp.Value {
	r.Prim("message", lisp.Str("%s%s"), a[1], r.Prim("error-message-string", a[0]))
	if isMinibufferQuit(r, a[0]) || keyboardOf(r).typing {
		return lisp.Nil
	}
	return r.Prim("kill-emacs", lisp.Int(-1))
}

// editUntilExit runs the command loop until something is thrown to exit.
func editUntilExit(r *script.Run) {
	r.Let("standard-output", lisp.T)
	r.Let("standard-input", lisp.T)
	r.Let("undo-auto--undoably-changed-buffers", lisp.Nil)
	loop := func() { commandLoop(r, lisp.List(symError)) }
	if isTyping(r) {
		loop = func() { typedEdit(r) }
	}
	switch thrown := r.Catching(symExit, loop); {
	case thrown == lisp.T:
		r.Raise("quit")
	case thrown.IsString():
		r.Raise("error", thrown)
	case r.IsFunction(thrown):
		r.Funcall(thrown)
	}
}

func recursiveEdit(r *script.Run, _ []lisp.Value) lisp.Value {
	k := keyboardOf(r)
	outer := k.edits
	lisp.Store(r.Heap, &k.edits, outer+1)
	r.Finally(func(r *script.Run) { lisp.Store(r.Heap, &k.edits, outer) })
	r.SaveCurrentBuffer()
	editUntilExit(r)
	return lisp.Nil
}

func recursionDepth(r *script.Run, _ []lisp.Value) lisp.Value {
	return lisp.Int(keyboardOf(r).edits + len(keyboardOf(r).minibuffers))
}

func editEnder(aborted lisp.Value) script.Body {
	return func(r *script.Run, _ []lisp.Value) lisp.Value {
		if recursionDepth(r, nil).Int() == 0 {
			return r.Raise("user-error", lisp.Str("No recursive edit is in progress"))
		}
		return r.Fail(r.Throw(symExit, aborted))
	}
}

func topLevel(r *script.Run, _ []lisp.Value) lisp.Value {
	tag := r.Intern("top-level")
	for i := range r.HandlerCount() {
		if h := r.Handler(i); h.Kind == vm.CatchHandler && h.Tag == tag {
			return r.Fail(r.Throw(tag, lisp.Nil))
		}
	}
	// Batch Emacs ends when it gets back to its top level.
	return r.Prim("kill-emacs", lisp.T)
}

package commands

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/interaction/keymaps"
	"elcdbg/vm/primitives/internal/interaction/script"
)

// Many commands act otherwise under a keyboard macro, so the keys that the user wants
// debugged come as if from the keyboard. An error that would reach the command loop
// ends the run, as that is what the user is looking for; a quit does not.

// typedCount, as the count of execute-kbd-macro, asks for that.
const typedCount = ":typed"

// keyPause is the seconds between two keys. A shorter wait for input ends without any.
const keyPause = 0.1

func typeKeys(r *script.Run, keys lisp.Value) lisp.Value {
	k := keyboardOf(r)
	typing, rest := k.typing, k.script
	r.Finally(func(r *script.Run) {
		lisp.Store(r.Heap, &k.typing, typing)
		lisp.Store(r.Heap, &k.script, rest)
	})
	lisp.Store(r.Heap, &k.typing, true)
	lisp.Store(r.Heap, &k.script, keymaps.Events(r, keys))
	for r.Going() && !outOfKeys(r) {
		r.Catching(r.Intern("top-level"), func() { typedCommands(r) })
	}
	r.Prim("set-buffer", r.Prim("window-buffer"))
	return lisp.Nil
}

func typedCommands(r *script.Run) {
	for r.Going() && !outOfKeys(r) {
		quit := r.Try(lisp.List(r.Intern("quit")), func() {
			for runCommand(r) {
				endCommand(r)
				settleMark(r)
			}
		})
		if quit.IsTrue() {
			r.SetVar("prefix-arg", lisp.Nil)
			r.Funcall(r.Var("command-error-function"), quit, lisp.Str(""), lisp.Nil)
			endCommand(r)
		}
	}
}

// typedEdit is a recursive edit or a minibuffer, which only a throw should end.
func typedEdit(r *script.Run) {
	r.SetVar("prefix-arg", lisp.Nil)
	endCommand(r)
	typedCommands(r)
	r.Fail(vm.Unsupported("recursive-edit", "the keys end while a minibuffer or recursive edit waits; add RET or C-g"))
}

func isTyping(r *script.Run) bool {
	return keyboardOf(r).typing && r.Var("executing-kbd-macro").IsNil()
}

func hasKeys(r *script.Run) bool {
	return isTyping(r) && (len(keyboardOf(r).script) > 0 || hasPutBack(r))
}

func outOfKeys(r *script.Run) bool { return isTyping(r) && !hasKeys(r) }

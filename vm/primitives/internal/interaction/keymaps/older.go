package keymaps

import (
	"regexp"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/interaction/script"
)

// olderPrimitives are written in Lisp from Emacs 28 on.
var olderPrimitives = []vm.Primitive{
	script.Def("substitute-command-keys", 1, 1, substituteCommandKeys),
	script.Def("define-prefix-command", 1, 3, definePrefixCommand),
	script.Def("global-key-binding", 1, 2, func(r *script.Run, a []lisp.Value) lisp.Value {
		return r.Prim("lookup-key", currentGlobalMap(r, nil), a[0], a[1])
	}),
	script.Def("local-key-binding", 1, 2, func(r *script.Run, a []lisp.Value) lisp.Value {
		if local := currentLocalMap(r, nil); local.IsTrue() {
			return r.Prim("lookup-key", local, a[0], a[1])
		}
		return lisp.Nil
	}),
	script.Def("apropos-internal", 1, 2, aproposInternal),
}

func definePrefixCommand(r *script.Run, a []lisp.Value) lisp.Value {
	keymap := r.Prim("make-sparse-keymap", a[2])
	r.Prim("fset", a[0], keymap)
	r.Prim("set", script.Or(a[1], a[0]), keymap)
	return a[0]
}

func aproposInternal(r *script.Run, a []lisp.Value) lisp.Value {
	r.IsString(a[0])
	r.Let("completion-regexp-list", lisp.Nil)
	var found []lisp.Value
	for name := range r.Prim("sort", r.Prim("all-completions", lisp.Str(""), r.Var("obarray")), r.Intern("string-lessp")).Items {
		symbol := r.Prim("intern", name)
		if r.Prim("string-match", a[0], name).IsTrue() && (a[1].IsNil() || r.Funcall(a[1], symbol).IsTrue()) {
			found = append(found, symbol)
		}
	}
	return lisp.List(found...)
}

// docMarkup matches what stands for something else in a doc string.
var docMarkup = regexp.MustCompile("(?s)\\\\=.|\\\\\\[[^]]*]|\\\\<[^>]*>|\\\\\\{[^}]*}|[`']")

func substituteCommandKeys(r *script.Run, a []lisp.Value) lisp.Value {
	if a[0].IsNil() || !r.IsString(a[0]) {
		return lisp.Nil
	}
	text := a[0].Str().String()
	keymap := script.Or(r.Var("overriding-terminal-local-map"), r.Var("overriding-local-map"))
	onlyQuotes := true
	result := docMarkup.ReplaceAllStringFunc(text, func(markup string) string {
		if len(markup) == 1 {
			return textOf(r.Prim("format-message", lisp.Str(markup)))
		}
		if onlyQuotes = false; markup[1] == '=' {
			return markup[2:]
		}
		name := markup[2 : len(markup)-1]
		if markup[1] == '[' {
			return howToRun(r, name, keymap)
		}
		if keymap = asKeymap(r, r.Var(name)); keymap.IsNil() {
			return textOf(r.Prim("format-message", lisp.Str("\nUses keymap `%s', which is not currently defined.\n"), lisp.Str(name)))
		} else if markup[1] == '{' {
			r.Fail(vm.Unsupported("substitute-command-keys", "listing a keymap, under Emacs 27"))
		}
		return ""
	})
	if result == text {
		return a[0]
	}
	changed := lisp.Str(result)
	// Properties survive only where each character keeps its place.
	for from, end := lisp.Int(0), r.Prim("length", a[0]); onlyQuotes && r.OK() && from != end; {
		to := r.Prim("next-property-change", from, a[0], end)
		r.Prim("set-text-properties", from, to, r.Prim("text-properties-at", from, a[0]), changed)
		from = to
	}
	return changed
}

func asKeymap(r *script.Run, v lisp.Value) lisp.Value {
	if r.Prim("keymapp", v).IsNil() {
		return lisp.Nil
	}
	return v
}

// howToRun describes the keys of a command, or else its M-x.
func howToRun(r *script.Run, command string, keymap lisp.Value) string {
	keys := r.Prim("where-is-internal", r.Intern(command), keymap, lisp.T)
	if keys.IsNil() {
		return "M-x " + command
	}
	return textOf(r.Prim("key-description", keys))
}

func textOf(v lisp.Value) string {
	if !v.IsString() {
		return ""
	}
	return v.Str().String()
}

package outline

import (
	"bytes"
	"slices"

	"elcdbg/vm/lisp"
)

// plainHeads start the forms that only give other code its shape.
var plainHeads = setOf("progn", "prog1", "if", "when", "unless", "cond", "and", "or", "not", "while", "let", "let*", "setq", "quote",
	"function", "lambda", "save-excursion", "save-restriction", "unwind-protect", "condition-case", "catch", "dolist", "dotimes")

// byName are the functions that take their first argument for a dynamic variable.
var byName = setOf("symbol-value", "set", "boundp", "makunbound", "add-to-list", "add-to-ordered-list", "add-to-history",
	"add-hook", "remove-hook", "run-hooks", "run-hook-with-args", "run-hook-with-args-until-success", "run-hook-with-args-until-failure")

func setOf(names ...string) map[string]bool {
	set := map[string]bool{}
	for _, name := range names {
		set[name] = true
	}
	return set
}

func (w *walker) mention(name, by string) Mention {
	return Mention{Name: name, By: by, Owner: w.owner, Form: len(w.forms)}
}

// noteHead notes what a form is a call of, and the names that it is given.
func (w *walker) noteHead(head string, form lisp.Value, c context) {
	if forms := w.Heads[head]; !plainHeads[head] && (forms == nil || int(forms[len(forms)-1]) != len(w.forms)) {
		w.Heads[head] = append(forms, int32(len(w.forms))) //nolint:gosec // a file has far fewer forms
	}
	first := form.Nth(1)
	if c.folded && !plainHeads[head] {
		subject := ""
		if first.IsString() || isQuotedName(first) {
			subject = subjectOf(first)
		}
		w.Folded = append(w.Folded, w.mention(subject, head))
	}
	if !c.deferred && !c.compiler {
		w.noteSettings(head, form)
	}
	switch {
	case first.Car().Name() != "quote" || c.compileTime:
	case byName[head]:
		w.noteQuoted(first.Nth(1).Name(), head)
	case head == "eval" && (form.Nth(2).IsNil() || form.Nth(2) == lisp.T):
		for _, name := range freeNames(first.Nth(1)) {
			w.noteQuoted(name, head)
		}
	}
}

func (w *walker) noteQuoted(name, by string) {
	local := slices.Contains(w.args, name) || slices.ContainsFunc(w.open, func(i int) bool { return w.Bindings[i].Name == name })
	if m := w.mention(name, by); local && name != "" && name != "nil" && !w.covers(name) && !slices.Contains(w.Quoted, m) {
		w.Quoted = append(w.Quoted, m)
	}
}

func (w *walker) noteSettings(head string, form lisp.Value) {
	switch head {
	case "setq", "setq-default", "setopt", "setf":
		for i, name := range itemNames(form.Cdr()) {
			if i%2 == 0 && name != "" {
				w.Settings = append(w.Settings, w.mention(name, head))
			}
		}
	case "set", "set-default", "customize-set-variable", "add-to-list":
		w.Settings = append(w.Settings, w.mention(subjectOf(form.Nth(1)), head))
	case "custom-set-variables":
		for setting := range form.Cdr().Items {
			w.Settings = append(w.Settings, w.mention(setting.Nth(1).Car().Name(), head))
		}
	}
}

// freeNames returns the variables that a form reads, and does not bind itself.
func freeNames(form lisp.Value) (names []string) {
	if !form.IsCons() {
		return []string{form.Name()}
	}
	bound := map[string]bool{}
	for part := range Parts(form) {
		specs, _ := Binds(part)
		args, _ := argumentsOf(part.Car().Name(), part)
		for _, spec := range slices.AppendSeq(specs, args.Items) {
			bound[Bound(spec)] = true
		}
		if head := part.Car().Name(); head != "quote" && head != "function" && head != "" {
			names = append(names, itemNames(part.Cdr())...)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return bound[name] })
}

// argumentsOf returns the argument list of a form that makes a function.
func argumentsOf(head string, form lisp.Value) (args lisp.Value, isFunction bool) {
	if head == "lambda" {
		return form.Nth(1), true
	}
	if kind, known := kinds[head]; known && (kind == Function || kind == Macro) || !known && Defines(head) {
		if known && form.Nth(2).IsList() {
			args = form.Nth(2)
		}
		return args, true
	}
	return lisp.Nil, false
}

// firstCallee returns the head of the first call that a body starts with, or "".
func firstCallee(body lisp.Value) string {
	form := body.Car()
	for range 4 {
		switch head := form.Car().Name(); head {
		case "progn", "prog1", "if", "when", "unless", "and", "or", "not", "while", "save-excursion", "save-restriction", "unwind-protect":
			form = form.Nth(1)
		case "setq":
			form = form.Nth(2)
		default:
			return head
		}
	}
	return ""
}

func (w *walker) findOwnName(form lisp.Value, text []byte) {
	if !bytes.Contains(text, []byte(ownName)) {
		return
	}
	for part := range Parts(form) {
		for i, arg := range itemNames(part.Cdr()) {
			// In (or load-file-name #$) it is only a last resort.
			if by := part.Car().Name(); arg == ownName && (by != "or" || i == 0) {
				w.OwnNames = append(w.OwnNames, w.mention(ownName, by))
				return
			}
		}
	}
}

func (w *walker) noteLeading(form lisp.Value) {
	switch head, alone := form.Car().Name(), form.Cdr().Cdr().IsNil(); {
	case w.begun, head == "declare-function", head == "defvar" && alone:
	case head == "require" && alone && form.Nth(1).Car().Name() == "quote":
		w.Leading = append(w.Leading, subjectOf(form.Nth(1)))
	default:
		w.begun = head != "eval-when-compile" || slices.ContainsFunc(slices.Collect(form.Cdr().Items), func(part lisp.Value) bool { return part.Car().Name() != "require" })
	}
}

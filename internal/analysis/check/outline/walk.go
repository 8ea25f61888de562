package outline

import (
	"slices"
	"strings"

	"elcdbg/vm/lisp"
)

// walker goes through the code in source forms, and leaves out their data.
type walker struct {
	*Outline
	owner    string
	cookie   bool
	begun    bool           // a form has done more than to require and to declare
	open     []int          // the Bindings in scope
	args     []string       // the arguments in scope
	declared map[string]int // the number of the form to which each defvar is local
	patience int            // labels can make a form circular
}

type context struct {
	plain       bool // at top level, under no condition
	compileTime bool // only the compiler runs it
	compiler    bool // the compiler runs it too
	folded      bool // the compiler puts its value in the code
	deferred    bool // in a function
	holdsValue  bool // in a function, or in the value of a variable
	depth       int
}

// deepest is the nesting past which forms are passed over.
const deepest = 400

func (w *walker) all(forms lisp.Value, c context) {
	for form := range forms.Items {
		w.code(form, c)
	}
}

func (w *walker) code(form lisp.Value, c context) {
	if w.patience--; w.patience < 0 || c.depth > deepest {
		return
	}
	if !form.IsCons() {
		w.use(form.Name())
		return
	}
	head := form.Car().Name()
	inner := c
	inner.plain, inner.depth = false, c.depth+1
	w.noteHead(head, form, c)
	switch head {
	case "quote", "declare":
	case "`":
		w.template(form.Nth(1), inner)
	case "progn", "eval-and-compile":
		inner.plain, inner.compiler = c.plain, c.compiler || head != "progn"
		w.all(form.Cdr(), inner)
	case "with-no-warnings", "with-suppressed-warnings":
		w.excuse(form)
		inner.plain = c.plain
		w.all(form.Cdr(), inner)
	case "eval-when-compile", "cl-eval-when":
		inner.compileTime = head == "eval-when-compile" || !slices.ContainsFunc(itemNames(form.Nth(1)), isLoadTime)
		inner.compiler, inner.folded = true, inner.compileTime && c.holdsValue
		w.all(form.Cdr(), inner)
	default:
		w.declaration(head, form, c)
		outside := len(w.args)
		defer func() { w.args = w.args[:outside] }()
		if args, isFunction := argumentsOf(head, form); isFunction {
			inner.deferred, w.args = true, append(w.args, itemNames(args)...)
		}
		inner.deferred = inner.deferred || head == "with-eval-after-load"
		inner.holdsValue = c.holdsValue || inner.deferred || kinds[head] == Variable
		if specs, binds := Binds(form); binds {
			w.scope(specs, form.Cdr().Cdr(), inner, testing[head])
		} else if head == "" {
			w.all(form, inner)
		} else {
			w.use(head) // it may be the test of a cond clause
			w.all(form.Cdr(), inner)
		}
	}
}

// excuse takes the names in a form as declared: its author knows that the compiler
// does not know them.
func (w *walker) excuse(form lisp.Value) {
	for part := range Parts(form) {
		if w.patience--; w.patience < 0 {
			return
		}
		if _, declared := w.Functions[part.Name()]; part.IsSymbol() && !declared {
			w.Functions[part.Name()], w.Variables[part.Name()] = "", true
		}
	}
}

func isLoadTime(situation string) bool { return situation == "load" || situation == ":load-toplevel" }

func itemNames(list lisp.Value) (names []string) {
	for item := range list.Items {
		names = append(names, item.Name())
	}
	return names
}

// template finds the code under the commas of a backquote.
func (w *walker) template(v lisp.Value, c context) {
	if c.depth++; c.depth > deepest {
		return
	}
	for tail := range v.Tails {
		if name := tail.Car().Name(); name == "," || name == ",@" {
			w.code(tail.Nth(1), c)
			return
		}
		if w.patience--; w.patience < 0 {
			return
		}
		w.template(tail.Car(), c)
	}
}

func (w *walker) use(name string) {
	for _, i := range w.open {
		if w.Bindings[i].Name == name {
			w.Bindings[i].Used = true
		}
	}
}

// Binds returns the (VARIABLE VALUE) or VARIABLE of each binding that form makes,
// and whether it is a binding form at all.
func Binds(form lisp.Value) (specs []lisp.Value, binds bool) {
	list := form.Nth(1)
	switch form.Car().Name() {
	case "dolist", "dotimes", "cl-dolist", "cl-dotimes", "seq-doseq", "-when-let", "-if-let":
		return []lisp.Value{list}, true
	case "when-let", "if-let", "when-let*", "if-let*", "and-let*", "while-let":
		if list.Car().IsSymbol() && list.Cdr().Cdr().IsNil() {
			list = lisp.List(list)
		}
		for spec := range list.Items {
			if !spec.Cdr().IsCons() { // a test that binds nothing
				spec = lisp.List(lisp.Nil, spec)
			}
			specs = append(specs, spec)
		}
		return specs, true
	case "let", "let*", "letrec", "pcase-let", "pcase-let*", "cl-letf", "cl-letf*", "-let", "-let*", "cl-do", "cl-do*":
		return slices.Collect(list.Items), true
	}
	return nil, false
}

// Bound returns the variable of one of the specs of Binds, or "" for a pattern.
func Bound(spec lisp.Value) string {
	if spec.IsCons() {
		spec = spec.Car()
	}
	if spec.IsNil() {
		return ""
	}
	return spec.Name()
}

const everywhere = -1

func (w *walker) covers(name string) bool {
	return w.declared[name] == everywhere || w.declared[name] == len(w.forms)
}

// testing are the forms that test each variable that they bind.
var testing = setOf("when-let", "if-let", "when-let*", "if-let*", "and-let*", "while-let", "-when-let", "-if-let")

func (w *walker) scope(specs []lisp.Value, body lisp.Value, c context, used bool) {
	outside := len(w.open)
	for _, spec := range specs {
		w.all(spec.Cdr(), c)
		if name := Bound(spec); name != "" && !c.compileTime && len(w.open) < deepest {
			w.open = append(w.open, len(w.Bindings))
			w.Bindings = append(w.Bindings, Binding{Name: name, Owner: w.owner, Used: used, Declared: w.covers(name), Callee: firstCallee(body)})
		}
	}
	w.all(body, c)
	w.open = w.open[:outside]
}

var kinds = map[string]Kind{
	"defun": Function, "defsubst": Function, "cl-defun": Function, "cl-defsubst": Function, "define-inline": Function,
	"cl-defgeneric": Function, "cl-defmethod": Function, "defmacro": Macro, "cl-defmacro": Macro,
	"defvar": Variable, "defconst": Variable, "defcustom": Variable, "defvar-local": Variable, "defvar-keymap": Variable,
	"defvaralias": Variable, "define-obsolete-variable-alias": Variable,
	"defalias": Alias, "fset": Alias, "define-obsolete-function-alias": Alias, "autoload": Autoload,
}

// namesNoCode are named as if they defined their subject, but that is no function or variable.
var namesNoCode = setOf("register-definition-prefixes", "defgroup", "deftheme", "defadvice", "define-advice", "ert-deftest",
	"def-edebug-spec", "define-error", "define-widget", "define-package", "define-symbol-prop")

func isQuotedName(v lisp.Value) bool {
	return (v.Car().Name() == "quote" || v.Car().Name() == "function") && v.Nth(1).IsSymbol()
}

// declaration notes what a form defines, declares, requires or provides.
func (w *walker) declaration(head string, form lisp.Value, c context) {
	kind, known := kinds[head]
	switch {
	case head == "declare-function":
		w.Functions[subjectOf(form.Nth(1))] = subjectOf(form.Nth(2))
	case head == "require" && c.compileTime:
		w.CompileRequires = append(w.CompileRequires, subjectOf(form.Nth(1)))
	case head == "require" && c.deferred:
		w.LaterRequires = append(w.LaterRequires, subjectOf(form.Nth(1)))
	case head == "require":
		if w.Requires = append(w.Requires, subjectOf(form.Nth(1))); !c.plain {
			w.Conditional = append(w.Conditional, subjectOf(form.Nth(1)))
		}
	case head == "provide":
		w.Provides = append(w.Provides, subjectOf(form.Nth(1)))
	case head == "defvar" && form.Cdr().Cdr().IsNil():
		name := subjectOf(form.Nth(1))
		if w.Variables[name] = true; c.plain {
			w.declared[name] = everywhere
		} else if !w.covers(name) {
			w.declared[name] = len(w.forms)
		}
	case known:
		w.define(head, kind, form, c)
	case (c.depth <= 2 || c.compileTime && !c.deferred) && Defines(head) && !namesNoCode[head]:
		w.define(head, Other, form, c)
	}
}

func (w *walker) define(head string, kind Kind, form lisp.Value, c context) {
	d := Definition{Name: subjectOf(form.Nth(1)), Kind: kind, CompileTime: c.compileTime, Cookie: w.cookie}
	d.Nested, d.Form = !c.plain && !c.compiler, len(w.forms)
	switch {
	case kind == Alias && form.Nth(1).IsSymbol(): // the name is computed
		return
	case d.Name == "setf":
		d.Name = "(setf " + form.Nth(1).Nth(1).Name() + ")"
	case kind == Alias && !isQuotedName(form.Nth(2)): // the function is computed
		d.Kind = Function
	case kind == Alias || kind == Autoload:
		d.Target = subjectOf(form.Nth(2))
		if typ := subjectOf(form.Nth(5)); typ == "macro" || typ == "t" {
			d.Kind = MacroAutoload
		}
	case (kind == Function || kind == Macro) && !strings.Contains(head, "-"):
		d.Plain, d.Arity = c.plain, ArityOf(form.Nth(2))
		if doc := form.Nth(3); doc.IsString() && form.Nth(4).IsTrue() && (form.Nth(4).Car().Name() != "declare" || form.Nth(5).IsTrue()) {
			d.Doc = doc.Str().String()
		}
	}
	if d.Name != "" {
		w.Definitions = append(w.Definitions, d)
	}
}

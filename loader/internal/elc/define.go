package elc

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"elcdbg/disasm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

var (
	symByteCode     = lisp.Known("byte-code")
	symQuote        = lisp.Known("quote")
	symFunction     = lisp.Known("function")
	symMacro        = lisp.Known("macro")
	symCons         = lisp.Known("cons")
	symMakeClosure  = lisp.Known("make-closure")
	symDefvar       = lisp.Known("defvar")
	symDefconst     = lisp.Known("defconst")
	symDefalias     = lisp.Known("defalias")
	symFset         = lisp.Known("fset")
	symRequire      = lisp.Known("require")
	symProvide      = lisp.Known("provide")
	symPut          = lisp.Known("put")
	symFunctionPut  = lisp.Known("function-put")
	symDefineMethod = lisp.Known("cl-generic-define-method")
	symInlineExpand = lisp.Known("byte-compile-inline-expand")
)

// claim is what a form says of an object that the walk has yet to reach: either
// its name, or an owner for the anonymous code in it.
type claim struct {
	name   string
	kind   Kind
	symbol lisp.Value
	owner  string
}

func (w *walker) claim(v lisp.Value, c claim) {
	if w.claims == nil {
		w.claims = map[lisp.Value]claim{}
	}
	if old := w.claims[v]; old == (claim{}) || old.name == "" && c.name != "" {
		w.claims[v] = c
	}
}

// quoted returns the value of a constant form, and nil for any other.
func quoted(form lisp.Value) lisp.Value {
	switch {
	case form.Car() == symQuote || form.Car() == symFunction:
		return form.Nth(1)
	case form.IsCons() || form.IsSymbol():
		return lisp.Nil
	}
	return form
}

// nameOf returns the name of a symbol other than nil as Go text, else "".
func nameOf(v lisp.Value) string {
	if v.IsNil() {
		return ""
	}
	if name := v.Name(); utf8.ValidString(name) {
		return name
	}
	return string(lisp.AppendEncoded(nil, []byte(v.Name())))
}

func appendName(names []string, symbol lisp.Value) []string {
	if name := nameOf(symbol); name != "" {
		return append(names, name)
	}
	return names
}

// subjectOf names the symbol that a call is about: its first argument.
func subjectOf(call lisp.Value) string {
	if call.Car() == symDefvar || call.Car() == symDefconst {
		return nameOf(call.Nth(1))
	}
	return nameOf(quoted(call.Nth(1)))
}

// functionIn returns the function object that form yields or makes a closure of.
func functionIn(form lisp.Value) (function lisp.Value, kind Kind) {
	kind = Defun
	if form.Car() == symCons && quoted(form.Nth(1)) == symMacro {
		form, kind = form.Nth(2), Macro
	}
	if form.Car() == symMakeClosure {
		form = form.Nth(1)
	}
	if function = quoted(form); function.Car() == symMacro {
		return function.Cdr(), Macro
	}
	return function, kind
}

// noteDefinition notes the function or feature that a call defines or requires.
func (w *walker) noteDefinition(call lisp.Value) {
	if !call.Car().IsSymbol() {
		return
	}
	var function lisp.Value
	c := claim{symbol: quoted(call.Nth(1))}
	switch call.Car() {
	case symDefalias, symFset:
		function, c.kind = functionIn(call.Nth(2))
		c.name = nameOf(c.symbol)
	case symDefineMethod:
		function, _ = functionIn(call.Nth(5))
		c.name, c.kind = methodName(c.symbol, quoted(call.Nth(2)), quoted(call.Nth(3))), Method
	case symRequire:
		w.Requires = appendName(w.Requires, c.symbol)
	case symProvide:
		w.Provides = appendName(w.Provides, c.symbol)
	case symPut, symFunctionPut:
		if f := w.byName[nameOf(c.symbol)]; f != nil && quoted(call.Nth(3)) == symInlineExpand {
			f.Inline = true
		}
		if property := nameOf(quoted(call.Nth(2))); property != "" {
			function, _ = functionIn(call.Nth(3))
			c.name, c.kind = nameOf(c.symbol)+"/"+property, Lambda
		}
	}
	if function.Is(lisp.KindFunc) && nameOf(c.symbol) != "" {
		if c.kind == Lambda {
			c.symbol = lisp.Nil
		}
		w.claim(function, c)
	}
}

// methodName tells a method from the others of its generic function by its
// qualifiers and specializers: area/around/circle,eql-top.
func methodName(generic, qualifiers, args lisp.Value) string {
	parts := []string{nameOf(generic)}
	for qualifier := range qualifiers.Items {
		parts = append(parts, word(qualifier))
	}
	var specializers []string
	for arg := range args.Items {
		switch {
		case strings.HasPrefix(arg.Name(), "&"):
		case arg.IsCons():
			specializers = append(specializers, specializerName(arg.Nth(1)))
		default:
			specializers = append(specializers, "t")
		}
	}
	for len(specializers) > 0 && specializers[len(specializers)-1] == "t" {
		specializers = specializers[:len(specializers)-1]
	}
	if len(specializers) == 0 {
		specializers = []string{"t"}
	}
	return strings.Join(append(parts, strings.Join(specializers, ",")), "/")
}

func specializerName(specializer lisp.Value) string {
	if !specializer.IsCons() {
		return word(specializer)
	}
	argument := specializer.Nth(1)
	if argument.IsCons() {
		argument = quoted(argument)
	}
	return word(specializer.Car()) + "-" + word(argument)
}

// word spells an atom without the blanks and colons that breakpoints split at.
func word(v lisp.Value) string {
	text := nameOf(v)
	switch {
	case v.IsNil():
		return "nil"
	case v.IsFixnum():
		return strconv.Itoa(v.Int())
	case v.IsString():
		text = v.Str().String()
	}
	return strings.Join(strings.Fields(strings.TrimPrefix(text, ":")), "-")
}

// noteCalls notes what the calls of a top-level byte-code form define.
func (w *walker) noteCalls(code disasm.Code) {
	eachCall(code, func(call lisp.Value, args []lisp.Value) {
		w.noteDefinition(call)
		w.noteOwner(call, args)
	})
}

// eachCall rebuilds the calls of some code as source, with nil for what it cannot tell.
// It ignores branches: a definition computes its arguments in a straight line.
func eachCall(code disasm.Code, visit func(call lisp.Value, args []lisp.Value)) {
	instructions, layout, fault := code.Verify(0)
	if fault != nil {
		return
	}
	stack := make([]lisp.Value, layout.Peak+1)
	for i, in := range instructions {
		depth := int(layout.Depths[i])
		if depth == bytecode.Unreachable {
			continue
		}
		base, result := depth-in.Pops(), lisp.Nil
		switch in.Op {
		case bytecode.Constant:
			result = lisp.List(symQuote, code.Constants[in.Operand])
		case bytecode.Dup, bytecode.StackRef:
			result = stack[depth-1-int(in.Operand)]
		case bytecode.StackSet:
			stack[depth-1-int(in.Operand)] = stack[depth-1]
		case bytecode.DiscardNPreserveTOS:
			result = stack[depth-1]
		case bytecode.Cons:
			result = lisp.Cons(symCons, lisp.List(stack[base:depth]...))
		case bytecode.Fset:
			visit(lisp.Cons(symFset, lisp.List(stack[base:depth]...)), nil)
		case bytecode.Call:
			result = lisp.Cons(quoted(stack[base]), lisp.List(stack[base+1:depth]...))
			visit(result, stack[base+1:depth])
		}
		if in.Pushes() > 0 {
			stack[base] = result
		}
	}
}

// noteOwner gives the code among the arguments of a call to the call's subject.
func (w *walker) noteOwner(call lisp.Value, args []lisp.Value) {
	owner := subjectOf(call)
	for _, arg := range args {
		if v, _ := functionIn(arg); owner != "" && (v.IsCons() || v.Is(lisp.KindFunc)) {
			w.claim(v, claim{owner: owner})
		}
	}
}

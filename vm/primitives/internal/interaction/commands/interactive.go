package commands

import (
	"slices"
	"strings"
	"unicode/utf8"

	"elcdbg/internal/base/since"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/interaction/script"
)

// call gathers the arguments of an interactive call.
type call struct {
	*script.Run
	command lisp.Value
	prefix  lisp.Value
	events  []lisp.Value // of the keys that invoked it, not yet used
	args    []lisp.Value
	forms   []lisp.Value // what command-history shows for each argument
	shown   []lisp.Value // what later prompts show for each argument
	record  bool
}

func funcallInteractively(r *script.Run, a []lisp.Value) lisp.Value { return r.Funcall(a[0], a[1:]...) }

// commandVariables keep their values while arguments are read, although reading
// runs other commands.
var commandVariables = []string{"this-command", "this-original-command", "real-this-command", "last-command"}

func callInteractively(r *script.Run, a []lisp.Value) lisp.Value {
	c := call{Run: r, command: a[0], prefix: r.Var("current-prefix-arg"), record: a[1].IsTrue()}
	if c.events = keyboardOf(r).keys; a[2].IsTrue() && r.Require(a[2].Is(lisp.KindVector), "vectorp", a[2]) {
		c.events = a[2].Slots()
	}
	var saved []lisp.Value
	for _, name := range commandVariables {
		saved = append(saved, r.Var(name))
	}
	r.Let("current-minibuffer-command", r.Var("this-command"))
	form := interactiveForm(r, a)
	if !r.Require(form.IsCons(), "commandp", c.command) {
		return lisp.Nil
	}
	if spec := form.Nth(1); spec.IsString() {
		c.readCodes(spec.Str().String())
	} else {
		c.evaluate(spec)
	}
	if c.record {
		// A command may declare what its history is to show for some arguments.
		for shown := range r.Get(c.command, r.Intern("interactive-args")).Items {
			if at := shown.Car(); at.IsNatural() && at.Int() < len(c.forms) && !form.Nth(1).IsString() && r.Version >= since.InteractiveArgs {
				c.forms[at.Int()] = shown.Cdr()
			}
		}
		entry := lisp.Cons(c.command, lisp.List(c.forms...))
		r.Lisp("add-to-history", r.Intern("command-history"), entry, lisp.Nil, lisp.T)
	}
	for i, name := range commandVariables {
		r.SetVar(name, saved[i])
	}
	// called-interactively-p looks for this very frame.
	return r.Lisp("funcall-interactively", slices.Insert(c.args, 0, c.command)...)
}

// evaluate gets the arguments from a form, in the command's lexical environment.
func (c *call) evaluate(spec lisp.Value) {
	env, before := lisp.Nil, keyboardOf(c.Run).eventsRead
	if def := c.Take(c.Indirect(c.command)); def.Car() == symClosure {
		env = def.Nth(1)
	} else if f := def.Func(); f != nil && f.Interpreted() {
		env = f.Slots()[lisp.FuncConstants]
	}
	args, err := lisp.AppendItems(nil, c.Take(c.Eval(spec, env)))
	c.Fail(err)
	for _, arg := range args {
		c.add(arg)
	}
	c.record = c.record || keyboardOf(c.Run).eventsRead != before
}

func (c *call) add(arg lisp.Value) {
	form := arg
	if arg.IsCons() || arg.IsSymbol() && arg.IsTrue() && arg != lisp.T {
		form = lisp.List(symQuote, arg)
	}
	c.args, c.forms, c.shown = append(c.args, arg), append(c.forms, form), append(c.shown, arg)
}

// addPosition adds a position, which the history shows as a call of source.
func (c *call) addPosition(pos int, source string) {
	c.add(lisp.Int(pos))
	c.forms[len(c.forms)-1] = lisp.List(c.Intern(source))
}

func (c *call) readCodes(spec string) {
	codes := strings.TrimLeft(spec, "+*-@^")
	for _, flag := range spec[:len(spec)-len(codes)] {
		c.obey(flag)
	}
	for line := range strings.Lines(codes) {
		if !c.OK() {
			return
		}
		code, size := utf8.DecodeRuneInString(line)
		if code == utf8.RuneError {
			code = rune(line[0])
		}
		if !c.compute(code) {
			prompt := lisp.Str(strings.TrimSuffix(line[size:], "\n"))
			c.ask(code, c.Prim("format-message", append([]lisp.Value{prompt}, c.shown...)...))
			c.record = true
		}
	}
}

// obey acts on one of the flags that may open a spec.
func (c *call) obey(flag rune) {
	switch flag {
	case '+':
		c.Errorf("`+' is not used in `interactive' for ordinary commands")
	case '*':
		c.Prim("barf-if-buffer-read-only")
	case '^':
		c.Lisp("handle-shift-selection")
	case '@':
		if i := slices.IndexFunc(c.events, lisp.Value.IsCons); i >= 0 {
			if window := c.events[i].Nth(1).Car(); c.Prim("windowp", window).IsTrue() {
				c.Hook("mouse-leave-buffer-hook")
				c.Prim("select-window", window)
			}
		}
	}
}

// compute adds the arguments of a code that needs no prompt, if this is one.
func (c *call) compute(code rune) bool {
	point := c.Buffer().Point()
	switch code {
	case 'p':
		c.add(numericPrefix(c.prefix))
	case 'P':
		c.add(c.prefix)
	case 'N':
		if c.prefix.IsNil() {
			return false
		}
		c.add(numericPrefix(c.prefix))
	case 'Z':
		if c.prefix.IsTrue() {
			return false
		}
		c.add(lisp.Nil)
	case 'i', 'U':
		c.add(lisp.Nil)
	case 'd':
		c.addPosition(point, "point")
	case 'm':
		c.addPosition(c.mark("The mark is not set now"), "mark")
	case 'r':
		mark := c.mark("The mark is not set now, so there is no region")
		c.addPosition(min(point, mark), "region-beginning")
		c.addPosition(max(point, mark), "region-end")
	case 'R':
		if c.Version < since.ActiveRegionCode {
			return false
		}
		c.addActiveRegion()
	case 'e':
		c.addEvent()
	default:
		return false
	}
	return true
}

func (c *call) addActiveRegion() {
	active := c.Lisp("use-region-p").IsTrue()
	for _, edge := range []string{"region-beginning", "region-end"} {
		if c.add(lisp.Nil); active {
			c.args[len(c.args)-1] = c.Prim("copy-marker", c.Prim(edge))
		}
		c.forms[len(c.forms)-1] = lisp.List(c.Intern("use-" + edge))
	}
}

func (c *call) mark(complaint string) int {
	mark := c.Buffer().Mark()
	if mark.Buffer() != c.Buffer() {
		c.Errorf("%s", complaint)
	}
	if c.Var("transient-mark-mode").IsTrue() && c.Var("mark-even-if-inactive").IsNil() && c.Var("mark-active").IsNil() {
		c.Raise("mark-inactive")
	}
	return mark.Position()
}

func (c *call) addEvent() {
	i := slices.IndexFunc(c.events, lisp.Value.IsCons)
	if i < 0 {
		name := "command"
		if c.command.IsSymbol() {
			name = c.command.Name()
		}
		c.Errorf("%s must be bound to an event with parameters", name)
		return
	}
	c.add(c.events[i])
	c.events = c.events[i+1:]
}

// ask adds an argument that the user is prompted for.
func (c *call) ask(code rune, prompt lisp.Value) {
	c.add(c.answer(code, prompt))
	switch last := &c.shown[len(c.shown)-1]; code {
	case 'c':
		*last = c.Prim("char-to-string", *last)
	case 'k', 'K':
		*last = c.Prim("key-description", *last)
	}
}

func (c *call) answer(code rune, prompt lisp.Value) lisp.Value {
	none, current := lisp.Nil, c.Buffer().Value()
	symbol := func(predicate string) lisp.Value {
		return c.Prim("intern", c.Prim("completing-read", prompt, c.Var("obarray"), c.Intern(predicate), lisp.T))
	}
	switch code {
	case 'a':
		return symbol("fboundp")
	case 'C':
		return symbol("commandp")
	case 'b':
		return c.Prim("read-buffer", prompt, current, lisp.T)
	case 'B':
		return c.Prim("read-buffer", prompt, c.Prim("other-buffer", current))
	case 'c':
		return c.Prim("read-char", prompt)
	case 'D':
		return c.Lisp("read-file-name", prompt, none, c.Var("default-directory"), symLambda, none, c.Intern("file-directory-p"))
	case 'f':
		return c.Lisp("read-file-name", prompt, none, none, symLambda)
	case 'F':
		return c.Lisp("read-file-name", prompt)
	case 'G':
		return c.Lisp("read-file-name", prompt, none, lisp.Str(""), none, lisp.Str(""))
	case 'k':
		return c.Prim("read-key-sequence", prompt)
	case 'K':
		return c.Prim("read-key-sequence-vector", prompt, none, lisp.T)
	case 'M', 's':
		return c.Prim("read-string", prompt)
	case 'n', 'N':
		return c.Lisp("read-number", prompt)
	case 'S':
		return c.Prim("intern", c.Prim("read-string", prompt))
	case 'v':
		return c.Prim("read-variable", prompt)
	case 'x':
		return c.Lisp("read-minibuffer", prompt)
	case 'X':
		return c.Lisp("eval-minibuffer", prompt)
	case 'z', 'Z':
		return c.Prim("read-coding-system", prompt)
	}
	return c.Errorf("Invalid control letter `%c' (#o%03o, #x%04x) in interactive calling string", code, code, code)
}

package display

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

const terminalName = "initial_terminal"

type terminal struct {
	lisp.Handle
	parameters lisp.Value
}

var symTerminal = lisp.Known("terminal")

func newTerminal() *terminal {
	t := &terminal{}
	t.Init(t)
	return t
}

func (*terminal) TypeOf() lisp.Value { return symTerminal }
func (*terminal) String() string     { return "#<terminal 0 on " + terminalName + ">" }

func (s screen) isTerminal(v lisp.Value) bool {
	return v.IsNil() || v == s.terminal.Value() || v == s.frame.Value()
}

// onTerminal defines a primitive whose first argument stands for the terminal.
func onTerminal(name string, least, most int, body func(s screen, a []lisp.Value) lisp.Value) primitive {
	return def(name, least, most, func(s screen, a []lisp.Value) lisp.Value {
		if !s.Require(s.isTerminal(a[0]), "terminal-live-p", a[0]) {
			return lisp.Nil
		}
		return body(s, a)
	})
}

var terminalPrimitives = []primitive{
	onFrame("frame-terminal", 0, 1, liveFrame, func(s screen, _ []lisp.Value) lisp.Value { return s.terminal.Value() }),
	def("terminal-list", 0, 0, func(s screen, _ []lisp.Value) lisp.Value { return lisp.List(s.terminal.Value()) }),
	def("terminal-live-p", 1, 1, func(s screen, a []lisp.Value) lisp.Value { return lisp.Bool(s.isTerminal(a[0])) }),
	onTerminal("terminal-name", 0, 1, func(screen, []lisp.Value) lisp.Value { return lisp.Str(terminalName) }),
	onTerminal("terminal-parameters", 0, 1, func(s screen, _ []lisp.Value) lisp.Value {
		return s.Prim("copy-alist", s.terminal.parameters)
	}),
	onTerminal("terminal-parameter", 2, 2, func(s screen, a []lisp.Value) lisp.Value {
		s.IsSymbol(a[1])
		return s.Assq(a[1], s.terminal.parameters).Cdr()
	}),
	onTerminal("set-terminal-parameter", 3, 3, func(s screen, a []lisp.Value) lisp.Value {
		return s.put(&s.terminal.parameters, a[1], a[2])
	}),
	def("delete-terminal", 0, 2, func(s screen, a []lisp.Value) lisp.Value {
		if s.isTerminal(a[0]) {
			s.Errorf("Attempt to delete the sole active display terminal")
		}
		return lisp.Nil
	}),
	onTerminal("tty-type", 0, 1, nothing),
	onTerminal("tty-display-color-p", 0, 1, nothing),
	onTerminal("tty-top-frame", 0, 1, nothing),
	onTerminal("tty-no-underline", 0, 1, nothing),
	onTerminal("controlling-tty-p", 0, 1, nothing),
	onTerminal("tty-display-color-cells", 0, 1, func(screen, []lisp.Value) lisp.Value { return lisp.Int(0) }),
	def("send-string-to-terminal", 1, 2, func(s screen, a []lisp.Value) lisp.Value {
		if s.IsString(a[0]) {
			s.Write(vm.Stdout, []byte(a[0].Str().String()))
		}
		return lisp.Nil
	}),
	def("ding", 0, 1, func(s screen, _ []lisp.Value) lisp.Value {
		s.Write(vm.Stdout, []byte("\a"))
		return lisp.Nil
	}),
}

package breakpoints

import (
	"path"
	"slices"
	"strings"

	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

var symMacro = lisp.Known("macro")

// code says which code the names in a Spec mean.
type code struct {
	m       *vm.Machine
	program Program
	// opcodes remembers what each glob matches, as all code is held against it.
	opcodes map[string]*[256]bool
}

// coverage returns the test for the instructions of f that spec covers, or nil for none.
func (c code) coverage(spec Spec, f *lisp.Func) func(bytecode.Instruction) bool {
	switch spec.Kind {
	case Entry, Address:
		if subr := c.definition(spec.Name).Subr(); subr != nil && spec.Kind == Entry && c.isWithin(f, spec.In) {
			return func(in bytecode.Instruction) bool { return in.Op.Function() == subr.Name }
		} else if c.sharesCode(f, spec.Name) {
			return func(in bytecode.Instruction) bool { return int(in.PC) == spec.PC }
		}
	case Line:
		if pcs := c.program.LinePCs(spec, f); pcs != nil && c.isWithin(f, spec.In) {
			return func(in bytecode.Instruction) bool { return slices.Contains(pcs, int(in.PC)) }
		}
	case Opcode:
		if c.isWithin(f, spec.In) && (spec.In != "" || c.program.Own() == nil || c.isOwn(f)) {
			matched := c.opcodesOf(spec)
			return func(in bytecode.Instruction) bool { return matched[in.Op] }
		}
	}
	return nil
}

func (c code) opcodesOf(spec Spec) *[256]bool {
	matched := c.opcodes[spec.Name]
	if matched == nil {
		matched = new([256]bool)
		for op := range matched {
			matched[op] = spec.MatchesOpcode(bytecode.Op(op).String())
		}
		c.opcodes[spec.Name] = matched
	}
	return matched
}

// symbol finds a symbol without interning it, which would change the run.
func (c code) symbol(name string) *lisp.Symbol { return c.m.Obarray().Find([]byte(name)) }

// definition returns what calling a name would run, or nil. Of a macro, that is its expander.
func (c code) definition(name string) (def lisp.Value) {
	if s := c.symbol(name); s != nil {
		def, _ = c.m.Indirect(s.Value())
	}
	if def.Car() == symMacro {
		return def.Cdr()
	}
	return def
}

func textOf(f *lisp.Func) *lisp.String { return f.Slots()[lisp.FuncCode].Str() }

func (c code) isOwn(f *lisp.Func) bool {
	own := c.program.Own()
	return own != nil && own.WithCode(textOf(f)) != nil
}

func (c code) sharesCode(f *lisp.Func, name string) bool {
	if entry := c.program.Function(f); entry != nil && entry.Name == name {
		return entry.Kind != loader.Expression || c.isOwn(f)
	}
	if entry := c.program.Function(f); entry != nil && c.isGlob(name) {
		matched, _ := path.Match(name, entry.Name)
		return matched && entry.Parent == nil && entry.Kind != loader.Expression
	}
	def := c.definitionFor(name)
	return def != nil && textOf(def) == textOf(f)
}

// isGlob reports whether a name stands for many functions. One such as let* stands for itself.
func (c code) isGlob(name string) bool {
	return strings.ContainsAny(name, "*?") && c.definition(name).IsNil()
}

// definitionFor returns the function object that a breakpoint on name means if
// that is not found by its code. Advice on one of the file's own is passed over.
func (c code) definitionFor(name string) *lisp.Func {
	def := c.definition(name).Func()
	if own := c.program.Own(); def != nil && own != nil && own.Named(name) != nil && !c.isOwn(def) {
		return nil
	}
	return def
}

// isWithin reports whether f is the function of that name or nested in it.
func (c code) isWithin(f *lisp.Func, name string) bool {
	if name == "" || name == Everywhere || c.sharesCode(f, name) {
		return true
	}
	def := c.definition(name).Func()
	for entry := c.program.Function(f); entry != nil; entry = entry.Parent {
		if entry.Name == name || entry.Kind == loader.Method && entry.Symbol.Name() == name || def != nil && textOf(def) == entry.Text {
			return true
		}
	}
	return false
}

package inspect

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"elcdbg/breakpoints"
	"elcdbg/internal/base/phrase"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

var (
	symAutoload        = lisp.Known("autoload")
	symByteOptimizer   = lisp.Known("byte-optimizer")
	symInlineExpand    = lisp.Known("byte-compile-inline-expand")
	symInliner         = lisp.Known("compiler-macro")
	symErrorConditions = lisp.Known("error-conditions")
)

// CheckSpec refuses a breakpoint that nothing could ever make fire.
func (p *Program) CheckSpec(spec breakpoints.Spec) error {
	if spec.If != "" {
		if err := CheckSyntax(spec.If); err != nil {
			return err
		}
	}
	switch spec.Kind {
	case breakpoints.Opcode:
		_, err := breakpoints.Opcodes(spec.Name)
		return err
	case breakpoints.Change:
		return CheckSyntax(spec.Name)
	case breakpoints.Address:
		if problem := p.badAddress(spec); problem != "" {
			return errors.New(problem)
		}
	}
	return nil
}

func (p *Program) badAddress(spec breakpoints.Spec) string {
	code, ok := p.AnyCodeNamed(spec.Name)
	if !ok {
		if p.Definition(spec.Name).Subr() != nil {
			return spec.Name + " is a primitive, which has no instructions"
		}
		return ""
	}
	instructions := Decoded(code)
	i, found := bytecode.IndexOf(instructions, spec.PC)
	if found || i == 0 {
		return ""
	}
	return fmt.Sprintf("no instruction of %s starts at pc %d; the one before it is at %d", spec.Name, spec.PC, instructions[i-1].PC)
}

// WhyNot says why a breakpoint may not fire as things stand, or is "".
func (p *Program) WhyNot(spec breakpoints.Spec) string {
	if spec.In != "" && spec.In != breakpoints.Everywhere {
		if problem := p.whyNotCalled(spec.In); problem != "" {
			return problem
		}
	}
	switch spec.Kind {
	case breakpoints.Entry:
		return p.whyNotCalled(spec.Name)
	case breakpoints.Address:
		return cmp.Or(p.badAddress(spec), p.whyNotCalled(spec.Name))
	case breakpoints.Opcode:
		if spec.In == "" && p.Contents() != nil && !p.fileUses(spec) {
			return `the file has no such instruction; add "in *" to cover all code`
		}
	case breakpoints.Signal:
		if symbol := p.Symbol(spec.Name); spec.Name != "" && (symbol == nil || p.M.Get(symbol.Value(), symErrorConditions).IsNil()) {
			return "no error called " + spec.Name + " is defined yet"
		}
	case breakpoints.Watch:
		return p.whyNotChanged(spec.Name)
	}
	return ""
}

func (p *Program) whyNotCalled(name string) string {
	own, symbol := p.FileFunction(name), p.Symbol(name)
	var def lisp.Value
	if symbol != nil {
		def, _ = p.M.Indirect(symbol.Value())
	}
	switch {
	case def.Car() == symMacro || own != nil && own.Kind == loader.Macro:
		return name + " is a macro: it ran when its callers were compiled, so compiled code never calls it"
	case own != nil && own.Inline, def.IsTrue() && p.M.Get(symbol.Value(), symByteOptimizer) == symInlineExpand:
		return name + " is a defsubst: it was inlined into its compiled callers, which never call it"
	case def.Is(lisp.KindFunc) && p.M.Get(symbol.Value(), symInliner).IsTrue():
		return name + " has a compiler macro, which may have inlined it into its compiled callers"
	case def.Subr() != nil && def.Subr().Max == lisp.Unevalled:
		return name + " is a special form, which is never called"
	case def.Car() == symAutoload:
		return fmt.Sprintf("%s is not loaded yet; it will fire once %s is autoloaded", name, p.Preview(def.Nth(1)))
	case !p.Defined(name) && strings.ContainsAny(name, "*?"):
		matches := func(other string) bool { matched, _ := path.Match(name, other); return matched }
		return phrase.Unless(slices.ContainsFunc(p.FunctionNames(), matches), "no function that is loaded yet matches "+name)
	case !p.Defined(name):
		return "no function called " + name + " is loaded yet" + p.Suggest(name, p.FunctionNames)
	}
	return ""
}

func (p *Program) whyNotChanged(name string) string {
	symbol := p.Symbol(name)
	switch {
	case symbol != nil && symbol.Has(lisp.Constant):
		return name + " is a constant"
	case symbol != nil && (symbol.Has(lisp.Special) || p.M.ValueIn(symbol, p.M.Buffer()) != lisp.Unbound):
		return ""
	}
	return "no dynamic variable called " + name + " is defined yet (a lexical one is only a stack slot)" + p.Suggest("variable "+name, func() []string { return p.VariableNames(vm.Frame{}) })
}

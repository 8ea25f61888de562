package session

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"elcdbg/breakpoints"
	"elcdbg/disasm"
	"elcdbg/internal/base/near"
	"elcdbg/loader"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

var (
	symAutoload      = lisp.Known("autoload")
	symByteOptimizer = lisp.Known("byte-optimizer")
	symInlineExpand  = lisp.Known("byte-compile-inline-expand")
	symInliner       = lisp.Known("compiler-macro")
)

// checkSpec refuses a breakpoint that nothing could ever make fire.
func (s *Session) checkSpec(spec breakpoints.Spec) error {
	if spec.If != "" {
		if err := checkSyntax(spec.If); err != nil {
			return err
		}
	}
	switch spec.Kind {
	case breakpoints.Opcode:
		_, err := breakpoints.Opcodes(spec.Name)
		return err
	case breakpoints.Address:
		if problem := s.badAddress(spec); problem != "" {
			return errors.New(problem)
		}
	}
	return nil
}

func (s *Session) codeNamed(name string) (disasm.Code, bool) {
	code, ok := s.run.codeNamed(name)
	if f := s.fileFunction(name); !ok && f != nil {
		return f.Code, true
	}
	return code, ok
}

func (s *Session) badAddress(spec breakpoints.Spec) string {
	code, ok := s.codeNamed(spec.Name)
	if !ok {
		if s.run.definition(spec.Name).Subr() != nil {
			return spec.Name + " is a primitive, which has no instructions"
		}
		return ""
	}
	instructions := decoded(code)
	i, found := bytecode.IndexOf(instructions, spec.PC)
	if found || i == 0 {
		return ""
	}
	return fmt.Sprintf("no instruction of %s starts at pc %d; the one before it is at %d", spec.Name, spec.PC, instructions[i-1].PC)
}

// whyNot says why a breakpoint may not fire as things stand, or is "".
func (s *Session) whyNot(spec breakpoints.Spec) string {
	if spec.In != "" && spec.In != breakpoints.Everywhere {
		if problem := s.whyNotCalled(spec.In); problem != "" {
			return problem
		}
	}
	switch spec.Kind {
	case breakpoints.Entry:
		return s.whyNotCalled(spec.Name)
	case breakpoints.Address:
		return cmp.Or(s.badAddress(spec), s.whyNotCalled(spec.Name))
	case breakpoints.Opcode:
		if spec.In == "" && s.contents() != nil && !s.fileUses(spec) {
			return `the file has no such instruction; add "in *" to cover all code`
		}
	case breakpoints.Signal:
		if symbol := s.run.symbol(spec.Name); spec.Name != "" && (symbol == nil || s.run.m.Get(symbol.Value(), symErrorConditions).IsNil()) {
			return "no error called " + spec.Name + " is defined yet"
		}
	case breakpoints.Watch:
		return s.whyNotChanged(spec.Name)
	}
	return ""
}

func (s *Session) whyNotCalled(name string) string {
	r := s.run
	own, symbol := s.fileFunction(name), r.symbol(name)
	var def lisp.Value
	if symbol != nil {
		def, _ = r.m.Indirect(symbol.Value())
	}
	switch {
	case def.Car() == symMacro || own != nil && own.Kind == loader.Macro:
		return name + " is a macro: it ran when its callers were compiled, so compiled code never calls it"
	case own != nil && own.Inline, def.IsTrue() && r.m.Get(symbol.Value(), symByteOptimizer) == symInlineExpand:
		return name + " is a defsubst: it was inlined into its compiled callers, which never call it"
	case def.Is(lisp.KindFunc) && r.m.Get(symbol.Value(), symInliner).IsTrue():
		return name + " has a compiler macro, which may have inlined it into its compiled callers"
	case def.Subr() != nil && def.Subr().Max == lisp.Unevalled:
		return name + " is a special form, which is never called"
	case def.Car() == symAutoload:
		return fmt.Sprintf("%s is not loaded yet; it will fire once %s is autoloaded", name, r.preview(def.Nth(1)))
	case !s.Defined(name):
		return "no function called " + name + " is loaded yet" + s.suggest(name, s.FunctionNames)
	}
	return ""
}

func (s *Session) whyNotChanged(name string) string {
	symbol := s.run.symbol(name)
	switch {
	case symbol != nil && symbol.Has(lisp.Constant):
		return name + " is a constant"
	case symbol != nil && (symbol.Has(lisp.Special) || s.run.m.ValueIn(symbol, s.run.m.Buffer()) != lisp.Unbound):
		return ""
	}
	return "no dynamic variable called " + name + " is defined yet (a lexical one is only a stack slot)" + s.suggest("variable "+name, s.VariableNames)
}

// suggest remembers its answers, as each Snapshot asks again.
func (s *Session) suggest(key string, candidates func() []string) string {
	text, known := s.suggestions[key]
	if !known {
		text = near.Suggestion(strings.TrimPrefix(key, "variable "), candidates())
		s.suggestions[key] = text
	}
	return text
}

func (s *Session) fileUses(spec breakpoints.Spec) bool {
	if s.opcodes == nil {
		s.opcodes = map[bytecode.Op]bool{}
		for _, f := range s.fileFunctions() {
			for _, in := range decoded(f.Code) {
				s.opcodes[in.Op] = true
			}
		}
	}
	ops, _ := breakpoints.Opcodes(spec.Name)
	return slices.ContainsFunc(ops, func(op bytecode.Op) bool { return s.opcodes[op] })
}

// fileFacts is what has been worked out about the file since it was read.
type fileFacts struct {
	omissions
	scanned     *loader.Contents
	sources     map[string]*sourceFile // by compiled file
	opcodes     map[bytecode.Op]bool
	suggestions map[string]string
}

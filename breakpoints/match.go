package breakpoints

import (
	"slices"

	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// Program is what a Matcher must know of the code in its machine.
type Program interface {
	// Function returns the index's entry for f's code, or nil.
	Function(f *lisp.Func) *loader.Function
	// Own returns the index of the file being debugged, or nil if there is none.
	Own() *loader.Index
	// LinePCs returns the pcs of f at which the line of a Spec is entered.
	LinePCs(spec Spec, f *lisp.Func) []int
	// Sighted is told of each code before it first runs.
	Sighted(f *lisp.Func)
}

// A Matcher makes a machine report what some Specs wait for, and tells which of them
// an event meets. The machine does the waiting, so one that is not met costs nothing.
// Conditions and counts are for the caller, and so is watching objects.
type Matcher struct {
	code
	armed    []Spec
	observed vm.EventKind

	sites      map[*vm.Code]map[int][]int // by pc; there is an entry for all code seen
	primitives []string
	variables  []*lisp.Symbol
}

// NewMatcher returns a Matcher that waits for nothing. It takes over m's traps.
func NewMatcher(m *vm.Machine, program Program) *Matcher {
	mt := &Matcher{code: code{m, program, map[string]*[256]bool{}}, sites: map[*vm.Code]map[int][]int{}}
	m.SetTraps(mt.traps)
	return mt
}

// Arm sets the machine's traps for specs, in place of those before. It returns the
// events that the machine must Observe, all of which must come to Match.
func (mt *Matcher) Arm(specs []Spec) vm.EventKind {
	for _, name := range mt.primitives {
		mt.m.TrapPrimitive(name, false)
	}
	mt.armed, mt.primitives, mt.observed = specs, nil, 0
	for _, spec := range specs {
		switch spec.Kind {
		case Entry:
			mt.observed |= vm.Defined | vm.Interpreted
			if subr := mt.definition(spec.Name).Subr(); subr != nil {
				mt.primitives = append(mt.primitives, subr.Name)
				mt.m.TrapPrimitive(subr.Name, true)
			}
		case Address, Watch:
			mt.observed |= vm.Defined
		case Signal:
			mt.observed |= vm.Signalled
		case Throw:
			mt.observed |= vm.Thrown
		}
	}
	mt.trapVariables()
	mt.m.SetTraps(mt.traps)
	return mt.observed
}

// trapVariables is repeated as code appears, as a variable may not exist before.
func (mt *Matcher) trapVariables() {
	for _, symbol := range mt.variables {
		mt.m.TrapVariable(symbol, false)
	}
	mt.variables = mt.variables[:0]
	for _, spec := range mt.armed {
		if symbol := mt.symbol(spec.Name); spec.Kind == Watch && symbol != nil {
			mt.variables = append(mt.variables, symbol.Base())
			mt.m.TrapVariable(symbol, true)
		}
	}
}

// traps is asked by the machine before some code first runs, and after each change.
func (mt *Matcher) traps(f *lisp.Func, c *vm.Code) (pcs []int) {
	if _, seen := mt.sites[c]; !seen {
		if mt.program.Sighted(f); !mt.m.Looking() {
			mt.trapVariables()
		}
	}
	var sites map[int][]int
	for i, spec := range mt.armed {
		for _, pc := range mt.Covers(spec, f, c.Instructions()) {
			if sites == nil {
				sites = map[int][]int{}
			}
			sites[pc], pcs = append(sites[pc], i), append(pcs, pc)
		}
	}
	mt.sites[c] = sites
	return pcs
}

// Covers returns the pcs, among the instructions of f, at which spec may be met.
func (mt *Matcher) Covers(spec Spec, f *lisp.Func, instructions []bytecode.Instruction) (pcs []int) {
	if covers := mt.coverage(spec, f); covers != nil {
		for _, in := range instructions {
			if covers(in) {
				pcs = append(pcs, int(in.PC))
			}
		}
	}
	return pcs
}

// Match returns the indices of the armed Specs that an event meets.
func (mt *Matcher) Match(e *vm.Event) (met []int) {
	switch e.Kind {
	case vm.Defined:
		// A function that is named is followed to its new definition.
		if name := e.Symbol.Name(); slices.ContainsFunc(mt.armed, func(s Spec) bool { return s.Name == name || s.In == name }) {
			mt.Arm(mt.armed)
		}
		mt.trapVariables()
	case vm.Instruction:
		if !e.Trapped {
			return nil
		}
		f := mt.m.Frame(mt.m.Depth() - 1)
		for _, i := range mt.sites[f.Code][int(f.Code.Instructions()[f.Index].PC)] {
			if mt.meetsInstruction(mt.armed[i], f) {
				met = append(met, i)
			}
		}
	default:
		for i, spec := range mt.armed {
			if mt.meets(spec, e) {
				met = append(met, i)
			}
		}
	}
	return met
}

func (mt *Matcher) meets(spec Spec, e *vm.Event) bool {
	switch top := mt.m.Depth() - 1; {
	case spec.Kind == Entry && (e.Kind == vm.Entered || e.Kind == vm.Interpreted):
		def, _ := mt.m.Indirect(mt.m.Frame(top).Callee)
		return def == mt.definition(spec.Name) && mt.calledIn(spec.In, top)
	case spec.Kind == Signal && e.Kind == vm.Signalled:
		return mt.hasCondition(e.Value.Car(), spec.Name) && mt.Inside(spec.In)
	case spec.Kind == Throw && e.Kind == vm.Thrown:
		return (spec.Name == "" || e.Symbol.Name() == spec.Name) && mt.Inside(spec.In)
	case spec.Kind == Watch && e.Kind == vm.Changed:
		symbol := mt.symbol(spec.Name)
		return symbol != nil && symbol.Base().Value() == e.Symbol && mt.Inside(spec.In)
	}
	return false
}

// meetsInstruction settles what a trap cannot: which closure this is, and how it got here.
func (mt *Matcher) meetsInstruction(spec Spec, f vm.Frame) bool {
	if spec.Kind == Opcode || !mt.sharesCode(f.Func, spec.Name) {
		return true
	}
	if entry := mt.program.Function(f.Func); (entry == nil || entry.Name != spec.Name) &&
		mt.definitionFor(spec.Name) != f.Func && !mt.isGlob(spec.Name) {
		return false
	}
	loopsBack := spec.Kind == Entry && f.Entered != mt.m.Clock()
	return !loopsBack && (mt.isWithin(f.Func, spec.In) || mt.calledIn(spec.In, mt.m.Depth()-1))
}

// Inside reports whether the machine now stands in the function that a Spec.In names.
// Library code, such as error, counts as part of the code that called it.
func (mt *Matcher) Inside(name string) bool {
	if name == "" || name == Everywhere {
		return true
	}
	for i := mt.m.Depth() - 1; i >= 0; i-- {
		switch f := mt.m.Frame(i); {
		case f.Kind == vm.InterpretedFrame && f.Callee.Name() == name, f.Kind == vm.CodeFrame && mt.isWithin(f.Func, name):
			return true
		case f.Kind == vm.CodeFrame && mt.isOwn(f.Func):
			return false
		}
	}
	return false
}

// calledIn reports whether the frame at an index has the named function as its
// nearest caller that is no primitive.
func (mt *Matcher) calledIn(name string, frame int) bool {
	for frame > 0 && (mt.m.Frame(frame-1).Kind == vm.PrimitiveFrame || mt.m.Frame(frame-1).Kind == vm.FormFrame) {
		frame--
	}
	if name == "" || name == Everywhere || frame == 0 {
		return name == "" || name == Everywhere
	}
	caller := mt.m.Frame(frame - 1)
	return caller.Callee.Name() == name || caller.Kind == vm.CodeFrame && mt.isWithin(caller.Func, name)
}

var symErrorConditions = lisp.Known("error-conditions")

func (mt *Matcher) hasCondition(errorSymbol lisp.Value, condition string) bool {
	for c := range mt.m.Get(errorSymbol, symErrorConditions).Items {
		if c.Name() == condition {
			return true
		}
	}
	return condition == "" || errorSymbol.Name() == condition
}

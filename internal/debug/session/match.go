package session

import (
	"fmt"
	"slices"

	"elcdbg/breakpoints"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

var symErrorConditions = lisp.Known("error-conditions")

// A hit is a breakpoint whose place was reached and whose condition held.
type hit struct {
	*breakpoint
	detail string // what happened, if the place does not say
	err    error  // of the condition; it stops the run whatever the count
}

// A matcher makes one machine report what the breakpoints wait for, and finds
// their hits. The machine does the waiting, so one that is not hit costs nothing.
type matcher struct {
	r        *run
	armed    []*breakpoint
	epoch    int // of armed; -1 if nothing is
	observed vm.EventKind

	sites      map[*vm.Code]map[int][]*breakpoint // by pc; there is an entry for all code seen
	primitives []string
	variables  []*lisp.Symbol
	constants  constants
	onMutate   func(lisp.Value)
}

func (mt *matcher) start(r *run) {
	*mt = matcher{r: r, epoch: -1, sites: map[*vm.Code]map[int][]*breakpoint{}, onMutate: r.noteMutation}
	r.m.SetTraps(mt.traps)
}

// arm brings the machine's traps up to date, or removes them.
func (mt *matcher) arm(on, mutations bool) {
	s, m := mt.r.s, mt.r.m
	switch {
	case on && mt.epoch != s.epoch:
		mt.epoch, mt.armed = s.epoch, slices.DeleteFunc(slices.Clone(s.breaks), func(b *breakpoint) bool { return b.Disabled })
		mt.place()
	case !on && mt.epoch >= 0:
		mt.epoch, mt.armed = -1, nil
		mt.place()
	}
	if mutations || slices.ContainsFunc(mt.armed, func(b *breakpoint) bool { return b.Kind == breakpoints.Mutation }) {
		m.OnMutate(mt.onMutate)
	} else {
		m.OnMutate(nil)
	}
}

func (mt *matcher) place() {
	m := mt.r.m
	for _, name := range mt.primitives {
		m.TrapPrimitive(name, false)
	}
	mt.primitives, mt.observed = nil, 0
	for _, b := range mt.armed {
		switch b.Kind {
		case breakpoints.Entry:
			mt.observed |= vm.Defined | vm.Interpreted
			if subr := mt.r.definition(b.Name).Subr(); subr != nil {
				mt.primitives = append(mt.primitives, subr.Name)
				m.TrapPrimitive(subr.Name, true)
			}
		case breakpoints.Address, breakpoints.Watch:
			mt.observed |= vm.Defined
		case breakpoints.Signal:
			mt.observed |= vm.Signalled
		case breakpoints.Throw:
			mt.observed |= vm.Thrown
		}
	}
	mt.trapVariables()
	m.SetTraps(mt.traps)
}

// trapVariables is repeated as code appears, as a variable may not exist before.
func (mt *matcher) trapVariables() {
	m := mt.r.m
	for _, symbol := range mt.variables {
		m.TrapVariable(symbol, false)
	}
	mt.variables = mt.variables[:0]
	trap := func(name string) {
		if symbol := mt.r.symbol(name); symbol != nil && name != "" {
			mt.variables = append(mt.variables, symbol.Base())
			m.TrapVariable(symbol, true)
		}
	}
	trap(mt.r.goal.variable)
	for _, b := range mt.armed {
		if b.Kind == breakpoints.Watch {
			trap(b.Name)
		}
	}
}

// defined follows a function that a breakpoint names to its new definition.
func (mt *matcher) defined(symbol lisp.Value) {
	if slices.ContainsFunc(mt.armed, func(b *breakpoint) bool { return b.Name == symbol.Name() || b.In == symbol.Name() }) {
		mt.place()
	}
	mt.trapVariables()
}

// traps is asked by the machine before some code first runs, and after each change.
func (mt *matcher) traps(f *lisp.Func, code *vm.Code) (pcs []int) {
	r := mt.r
	if _, seen := mt.sites[code]; !seen {
		r.sighted = append(r.sighted, sighting{f, r.nameCalled(f)})
		if !r.m.Looking() {
			mt.trapVariables()
		}
	}
	mt.sites[code] = r.sitesIn(f, code.Instructions(), mt.armed)
	for pc := range mt.sites[code] {
		pcs = append(pcs, pc)
	}
	return pcs
}

// nameCalled returns the symbol that the top frame calls, if f is its definition.
func (r *run) nameCalled(f *lisp.Func) lisp.Value {
	name := r.m.Frame(r.m.Depth() - 1).Callee
	if def, _ := r.m.Indirect(name); !name.IsSymbol() || def != f.Value() {
		return lisp.Nil
	}
	for r.m.Function(name).IsSymbol() {
		name = r.m.Function(name)
	}
	return name
}

// sitesIn finds the instructions of f that breakpoints cover, by pc.
func (r *run) sitesIn(f *lisp.Func, instructions []bytecode.Instruction, list []*breakpoint) (sites map[int][]*breakpoint) {
	for _, b := range list {
		covers := r.coverage(b, f)
		if covers == nil {
			continue
		}
		for _, in := range instructions {
			if covers(in) {
				if sites == nil {
					sites = map[int][]*breakpoint{}
				}
				sites[int(in.PC)] = append(sites[int(in.PC)], b)
			}
		}
	}
	return sites
}

// coverage returns the test for the instructions of f that b covers, or nil for none.
func (r *run) coverage(b *breakpoint, f *lisp.Func) func(bytecode.Instruction) bool {
	switch spec := b.Spec; spec.Kind {
	case breakpoints.Entry, breakpoints.Address:
		if subr := r.definition(spec.Name).Subr(); subr != nil && spec.Kind == breakpoints.Entry && r.isWithin(f, spec.In) {
			return func(in bytecode.Instruction) bool { return in.Op.Function() == subr.Name }
		} else if r.sharesCode(f, spec.Name) {
			return func(in bytecode.Instruction) bool { return int(in.PC) == spec.PC }
		}
	case breakpoints.Line:
		return r.lineCoverage(spec, f)
	case breakpoints.Opcode:
		if r.isWithin(f, spec.In) && (spec.In != "" || r.s.setup.File() == nil || r.isOwn(f)) {
			return b.coversOpcode
		}
	}
	return nil
}

func (r *run) sharesCode(f *lisp.Func, name string) bool {
	if entry := r.function(f); entry != nil && entry.Name == name {
		return entry.Kind != loader.Expression || r.isOwn(f)
	}
	def := r.definitionFor(name)
	return def != nil && codeText(def) == codeText(f)
}

// definitionFor returns the function object that a breakpoint on name means if
// that is not found by its code. Advice on one of the file's own is passed over.
func (r *run) definitionFor(name string) *lisp.Func {
	if r.catchUp(); r.own != nil && r.own.Named(name) != nil {
		if def := r.definition(name).Func(); def == nil || !r.isOwn(def) {
			return nil
		}
	}
	return r.definition(name).Func()
}

// isWithin reports whether f is the function of that name or nested in it.
func (r *run) isWithin(f *lisp.Func, name string) bool {
	if name == "" || name == breakpoints.Everywhere || r.sharesCode(f, name) {
		return true
	}
	def := r.definition(name).Func()
	for entry := r.function(f); entry != nil; entry = entry.Parent {
		if entry.Name == name || entry.Kind == loader.Method && entry.Symbol.Name() == name || def != nil && codeText(def) == entry.Text {
			return true
		}
	}
	return false
}

// happensIn reports whether the frames below an index stand in the named function.
// Library code, such as error, counts as part of the code that called it.
func (r *run) happensIn(name string, below int) bool {
	if name == "" || name == breakpoints.Everywhere {
		return true
	}
	for i := below - 1; i >= 0; i-- {
		switch f := r.m.Frame(i); {
		case f.Kind == vm.InterpretedFrame && f.Callee.Name() == name, f.Kind == vm.CodeFrame && r.isWithin(f.Func, name):
			return true
		case f.Kind == vm.CodeFrame && r.isOwn(f.Func):
			return false
		}
	}
	return false
}

// event returns the hits of an instruction or a counted event.
func (mt *matcher) event(e *vm.Event) (hits []hit) {
	r, top := mt.r, mt.r.m.Depth()-1
	if e.Kind == vm.Instruction {
		if !e.Trapped {
			return nil
		}
		f := r.m.Frame(top)
		for _, b := range mt.sites[f.Code][int(f.Code.Instructions()[f.Index].PC)] {
			if r.hitsInstruction(b.Spec, f) {
				hits = mt.add(hits, b, top, "")
			}
		}
		return hits
	}
	for _, b := range mt.armed {
		switch {
		case b.Kind == breakpoints.Entry && (e.Kind == vm.Entered || e.Kind == vm.Interpreted):
			if def, _ := r.m.Indirect(r.m.Frame(top).Callee); def == r.definition(b.Name) && r.calledIn(b.In, top) {
				hits = mt.add(hits, b, top, "")
			}
		case b.Kind == breakpoints.Signal && e.Kind == vm.Signalled:
			if r.hasCondition(e.Value.Car(), b.Name) && r.happensIn(b.In, top+1) {
				hits = mt.add(hits, b, r.faultingFrame(), "signals "+r.preview(e.Value)+unless(e.Handled, ", which nothing handles"))
			}
		case b.Kind == breakpoints.Throw && e.Kind == vm.Thrown:
			if (b.Name == "" || e.Symbol.Name() == b.Name) && r.happensIn(b.In, top+1) {
				detail := fmt.Sprintf("throws %s to %s", r.preview(e.Value), r.preview(e.Symbol))
				hits = mt.add(hits, b, r.faultingFrame(), detail+unless(e.Handled, ", which nothing catches"))
			}
		}
	}
	return hits
}

func unless(condition bool, text string) string {
	if condition {
		return ""
	}
	return text
}

// hitsInstruction settles what a trap cannot: which closure this is, and how it got here.
func (r *run) hitsInstruction(spec breakpoints.Spec, f vm.Frame) bool {
	if spec.Kind == breakpoints.Opcode || !r.sharesCode(f.Func, spec.Name) {
		return true
	}
	if entry := r.function(f.Func); (entry == nil || entry.Name != spec.Name) && r.definitionFor(spec.Name) != f.Func {
		return false
	}
	loopsBack := spec.Kind == breakpoints.Entry && f.Entered != r.m.Clock()
	return !loopsBack && (r.isWithin(f.Func, spec.In) || r.calledIn(spec.In, r.m.Depth()-1))
}

// calledIn reports whether the frame at an index has the named function as its
// nearest caller that is no primitive.
func (r *run) calledIn(name string, frame int) bool {
	for frame > 0 && (r.m.Frame(frame-1).Kind == vm.PrimitiveFrame || r.m.Frame(frame-1).Kind == vm.FormFrame) {
		frame--
	}
	if name == "" || name == breakpoints.Everywhere || frame == 0 {
		return name == "" || name == breakpoints.Everywhere
	}
	caller := r.m.Frame(frame - 1)
	return caller.Callee.Name() == name || caller.Kind == vm.CodeFrame && r.isWithin(caller.Func, name)
}

func (r *run) hasCondition(errorSymbol lisp.Value, condition string) bool {
	for c := range r.m.Get(errorSymbol, symErrorConditions).Items {
		if c.Name() == condition {
			return true
		}
	}
	return condition == "" || errorSymbol.Name() == condition
}

// change returns the hits of a change to a variable.
func (mt *matcher) change(e *vm.Event) (hits []hit) {
	r := mt.r
	for _, b := range mt.armed {
		if b.Kind != breakpoints.Watch {
			continue
		}
		if symbol := r.symbol(b.Name); symbol != nil && symbol.Base().Value() == e.Symbol && r.happensIn(b.In, r.m.Depth()) {
			hits = mt.add(hits, b, r.faultingFrame(), r.describeChange(e))
		}
	}
	return hits
}

func (r *run) describeChange(e *vm.Event) string {
	verb := map[string]string{"set": "set to", "let": "bound to", "unlet": "restored to", "makunbound": "made"}[e.Operation.Name()]
	text := fmt.Sprintf("%s %s %s (was %s)", e.Symbol.Name(), verb, r.preview(e.Value), r.preview(e.Old))
	if e.Buffer != nil {
		text += " in buffer " + bufferName(e.Buffer)
	}
	if frame := r.faultingFrame(); frame >= 0 {
		text += " by " + r.place(r.m.Frame(frame))
	}
	return text
}

// mutation returns the hits of a change to an object that belongs to a constant.
func (mt *matcher) mutation(owner owner) (hits []hit) {
	r := mt.r
	for _, b := range mt.armed {
		if b.Kind == breakpoints.Mutation && r.happensIn(b.In, r.m.Depth()) {
			detail := fmt.Sprintf("changes constant %d of %s, %s", owner.index, owner.function.Name, r.preview(owner.constant()))
			hits = mt.add(hits, b, r.faultingFrame(), detail)
		}
	}
	return hits
}

// add appends b's hit if its condition holds in the frame at an index, or fails.
func (mt *matcher) add(hits []hit, b *breakpoint, frame int, detail string) []hit {
	h, holds := hit{breakpoint: b, detail: detail}, true
	if b.If != "" {
		h.err = mt.r.evalIn(frame, b.If, func(v lisp.Value) error {
			holds = v.IsTrue()
			return nil
		})
	}
	if !holds {
		return hits
	}
	if b.Log && detail == "" {
		h.detail = mt.r.describeFrame(mt.r.m.Frame(frame))
	}
	return append(hits, h)
}

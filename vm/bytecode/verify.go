package bytecode

// Unreachable is the depth of an instruction that no path leads to.
const Unreachable = -1

// Function is what Verify needs to know of a code object.
type Function struct {
	Instructions []Instruction
	Version      int // major version of the Emacs that is to run it
	EntryDepth   int // stack slots that the arguments fill
	MaxDepth     int // as the object declares it
	Constants    int // length of the constants vector

	// IsSymbol reports whether the constant at an index is a symbol.
	IsSymbol func(index int) bool
	// SwitchTargets returns the values of the hash table at an index, and
	// false if that constant is not a hash table whose values are integers.
	SwitchTargets func(index int) ([]int, bool)
}

// Layout is the use that a function makes of the stack.
type Layout struct {
	Depths []int32 // before each instruction, or Unreachable
	Peak   int     // the most slots ever in use
}

// Verify follows every path through f. It proves that operands exist, that
// jumps land on instructions, that the stack has one depth at each instruction
// and stays within its bounds, and that every return leaves no binding or
// handler behind.
//
// The layout is complete if the fault is nil or an InvalidOpcode, which only
// ends its own path. After any other fault it covers the paths seen so far.
func Verify(f *Function) (Layout, *Fault) {
	v := verifier{
		Function: f,
		Layout:   Layout{Depths: make([]int32, len(f.Instructions)), Peak: f.EntryDepth},
		scopes:   make([]scope, len(f.Instructions)),
	}
	for i := range v.Depths {
		v.Depths[i] = Unreachable
	}
	fault := v.run()
	if fault == nil {
		fault = v.invalid
	}
	return v.Layout, fault
}

// scope is what a function has open at an instruction.
type scope struct {
	bindings int32
	handler  int32 // 0 for none, else 1 + an index into verifier.handlers
}

type verifier struct {
	*Function
	Layout
	scopes  []scope
	pending []int // instructions reached but not yet checked
	invalid *Fault

	// handlers holds the scope in which each handler was pushed. Equal scopes
	// get one number, so whole chains of handlers compare with ==.
	handlers []scope
	numbers  map[scope]int32
}

func (v *verifier) run() *Fault {
	switch {
	case len(v.Instructions) == 0:
		return faultf(NoReturn, 0, "there is no code")
	case v.EntryDepth > v.MaxDepth:
		return faultf(BadDepth, 0, "the arguments take %d stack slots, but %d are declared", v.EntryDepth, v.MaxDepth)
	}
	v.Depths[0] = int32(v.EntryDepth)
	v.pending = append(make([]int, 0, 16), 0)
	for len(v.pending) > 0 {
		last := len(v.pending) - 1
		i := v.pending[last]
		v.pending = v.pending[:last]
		if fault := v.check(i); fault != nil {
			return fault
		}
	}
	return nil
}

// check verifies instruction i and passes its outcome to its successors.
func (v *verifier) check(i int) *Fault {
	in, depth := v.Instructions[i], int(v.Depths[i])
	if !in.ValidIn(v.Version) {
		if v.invalid == nil || int(in.PC) < v.invalid.PC {
			v.invalid = faultf(InvalidOpcode, int(in.PC), "byte %d is not an opcode", in.Raw)
		}
		return nil
	}
	if need := in.reach(); need > depth {
		return in.faultf(BadDepth, "needs a stack of %d, but it holds %d", need, depth)
	}
	if fault := v.checkConstant(in); fault != nil {
		return fault
	}
	open, fault := v.scopeAfter(in, v.scopes[i])
	if fault != nil {
		return fault
	}
	after := depth - in.Pops() + in.Pushes()
	if after > v.MaxDepth {
		return in.faultf(BadDepth, "grows the stack to %d, but %d is declared", after, v.MaxDepth)
	}
	v.Peak = max(v.Peak, after)
	if fault := v.branch(i, after); fault != nil || !in.Op.FallsThrough() {
		return fault
	}
	if i+1 == len(v.Instructions) {
		return in.faultf(NoReturn, "runs off the end of the code")
	}
	return v.arrive(in, i+1, after, open)
}

func (v *verifier) checkConstant(in Instruction) *Fault {
	kind := in.Op.Operand()
	switch {
	case kind != IndexOperand && kind != VariableOperand:
	case int(in.Operand) >= v.Constants:
		return in.faultf(BadOperand, "uses constant %d, but the vector holds %d", in.Operand, v.Constants)
	case kind == VariableOperand && !v.IsSymbol(int(in.Operand)):
		return in.faultf(BadOperand, "uses constant %d, which is not a symbol", in.Operand)
	}
	return nil
}

func (v *verifier) scopeAfter(in Instruction, s scope) (scope, *Fault) {
	switch in.Op {
	case Unbind:
		return v.unbind(in, s, in.Operand)
	case UnbindAll:
		return v.unbind(in, s, s.bindings)
	case TempOutputBufferShow:
		return v.unbind(in, s, 1)
	case PushCatch, PushConditionCase:
		s.handler = v.number(s)
	case PopHandler:
		if s.handler == 0 {
			return s, in.faultf(Unbalanced, "has no handler to remove")
		}
		s.handler = v.handlers[s.handler-1].handler
	case Return:
		if s.bindings > 0 {
			return s, in.faultf(Unbalanced, "leaves bindings open (%d)", s.bindings)
		}
		if s.handler != 0 {
			return s, in.faultf(Unbalanced, "leaves a handler active")
		}
	default:
		if in.Op.Binds() {
			s.bindings++
		}
	}
	return s, nil
}

func (v *verifier) unbind(in Instruction, s scope, n int32) (scope, *Fault) {
	if n > s.bindings {
		return s, in.faultf(Unbalanced, "undoes more bindings (%d) than are open (%d)", n, s.bindings)
	}
	s.bindings -= n
	if s.handler != 0 && s.bindings < v.handlers[s.handler-1].bindings {
		return s, in.faultf(Unbalanced, "undoes a binding that is older than an active handler")
	}
	return s, nil
}

func (v *verifier) number(s scope) int32 {
	if v.numbers == nil {
		v.numbers = map[scope]int32{}
	}
	if v.numbers[s] == 0 {
		v.handlers = append(v.handlers, s)
		v.numbers[s] = int32(len(v.handlers))
	}
	return v.numbers[s]
}

// branch follows the jumps of instruction i, which leaves depth items if it
// does not jump.
func (v *verifier) branch(i, depth int) *Fault {
	in := v.Instructions[i]
	switch in.Op {
	case Goto, GotoIfNil, GotoIfNotNil:
		return v.jump(i, int(in.Operand), depth)
	case GotoIfNilElsePop, GotoIfNotNilElsePop, PushCatch, PushConditionCase:
		return v.jump(i, int(in.Operand), depth+1)
	case Switch:
		// The constant before was checked first, as no jump may land here.
		if i == 0 || v.Instructions[i-1].Op != Constant {
			return in.faultf(BadOperand, "does not follow the constant that is its table")
		}
		targets, ok := v.SwitchTargets(int(v.Instructions[i-1].Operand))
		if !ok {
			return in.faultf(BadOperand, "has a table that is not a hash table of pcs")
		}
		for _, pc := range targets {
			if fault := v.jump(i, pc, depth); fault != nil {
				return fault
			}
		}
	}
	return nil
}

func (v *verifier) jump(from, pc, depth int) *Fault {
	in := v.Instructions[from]
	to, found := IndexOf(v.Instructions, pc)
	switch {
	case !found:
		return in.faultf(BadTarget, "leads to pc %d, where no instruction starts", pc)
	case v.Instructions[to].Op == Switch:
		return in.faultf(BadTarget, "leads to pc %d, between a switch and its table", pc)
	}
	return v.arrive(in, to, depth, v.scopes[from])
}

func (v *verifier) arrive(from Instruction, to, depth int, s scope) *Fault {
	pc := v.Instructions[to].PC
	switch known := int(v.Depths[to]); {
	case known == Unreachable:
		v.Depths[to], v.scopes[to] = int32(depth), s
		v.pending = append(v.pending, to)
	case known != depth:
		return from.faultf(BadDepth, "reaches pc %d with a stack of %d, but another path has %d", pc, depth, known)
	case v.scopes[to] != s:
		return from.faultf(Unbalanced, "reaches pc %d with other bindings or handlers than another path", pc)
	}
	return nil
}

// faultf makes a fault whose message has the instruction as its subject.
func (in Instruction) faultf(kind FaultKind, format string, args ...any) *Fault {
	return faultf(kind, int(in.PC), in.Op.String()+" "+format, args...)
}

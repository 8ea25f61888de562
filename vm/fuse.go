package vm

import (
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// fused is a short run of instructions that sprint does at once, on fixed slots:
// pushes, the operation that takes them, and the store or branch that takes its result.
//
// Each goes from one true state of the stack to another. So sprint can leave any run
// to step, and take over again where the next one starts.
//
// A stretch is the runs up to the next branch, call or return. The clock is charged for
// all of one as it is entered.
type fused struct {
	op bytecode.Op
	// primitive is the operation of an opOther.
	primitive bytecode.Op
	// moves is the number of a, b and c that a call pushes first, from dst on.
	moves  uint8
	length uint8 // instructions in the run
	// sense is the outcome of a test on which it branches.
	sense bool
	// keeps says that the outcome of a test goes to dst, whether or not it branches.
	keeps bool
	// loops is 1 more than the index of a goto that the run takes first, or 0.
	loops uint16
	// cost is the instructions from here to the end of the stretch.
	cost int32

	first, last int32  // the indices of the first instruction and of the operation
	n           uint16 // the operand of the operation, the number of its arguments, or its kind of handler
	args        uint16 // the slot of the first of those arguments
	dst         lisp.Offset
	a, b, c     operand

	next, target *fused
	taken        *int64 // counts the branch
}

// Operations that only fused runs have. They fill gaps among the opcodes, which
// keeps sprint's switch dense.
const (
	opStep   bytecode.Op = 1 + iota // leave it to step
	opMove                          // dst = a
	opMove2                         // dst = a, dst+1 = b
	opSkip                          // only discards
	opTest                          // branch on a
	opOther                         // an opcode that stands for a primitive
	opJumped                        // tell the probe of a jump to first
)

// More of them, in the next gap.
const (
	opMade   = bytecode.VarRef + 1 + iota // tell the probe of dst
	opSwitch                              // a switch of which it is told
)

// operand is a stack slot or a constant. It is small so that a run fits a cache line.
type operand struct {
	offset uint16
	source uint8
}

// mostOperands is the slots or constants that an operand can reach.
const mostOperands = (1 << 16) / int(lisp.Slot)

// The sources of an operand.
const (
	onStack = iota
	inConstants
)

func (o operand) place() lisp.Offset { return lisp.Offset(o.offset) }

func offset(index int32) lisp.Offset { return lisp.Offset(index) * lisp.Slot }

func slotOperand(index int32) operand { return operand{uint16(offset(index)), onStack} }

func constantOperand(index int32) operand { return operand{uint16(offset(index)), inConstants} }

// fuser makes the runs of one Code.
type fuser struct{ *Code }

const longestRun = 16

// warm counts a step, and fuses the code once that is likely to pay. Most top-level
// forms run only once.
func (c *Code) warm() {
	if c.heat++; c.heat > 2*len(c.instructions) && max(c.size, c.constants) <= mostOperands {
		c.fuse()
	}
}

// fuse makes the runs that control can come to, and lays them out in order.
func (c *Code) fuse() {
	f := fuser{c}
	starts := f.landings()
	made := make([]fused, 0, len(starts)*2/3+1)
	for i, isStart := range starts[:len(c.instructions)] {
		if isStart {
			run := f.runAt(int32(i))
			made, starts[run.end()] = append(made, run), true
		}
	}
	c.runs = make([]*fused, len(starts))
	for i := range made {
		c.runs[made[i].first] = &made[i]
	}
	for i := range made {
		run := &made[i]
		if run.next, run.cost = c.runs[run.end()], int32(run.length); run.taken != nil {
			run.target = c.runs[c.targets[run.end()-1]]
		}
	}
	c.join(made)
	c.addNotes(made)
	if !c.dynamic {
		c.entry = c.runs[0]
	}
}

// landings marks where jumps and handlers go. A switch may go elsewhere, but its
// cases nearly always follow a jump or return, and so start a run too.
func (f *fuser) landings() []bool {
	marks := make([]bool, len(f.instructions)+1)
	marks[0] = true
	for i, in := range f.instructions {
		if in.Op.Operand() == bytecode.TargetOperand {
			marks[f.targets[i]] = true
		}
	}
	return marks
}

// end returns the index of the instruction after a run.
func (run *fused) end() int32 { return run.first + max(1, int32(run.length)) }

// opAt returns the operation at an index, or opStep if it must not be fused.
func (f *fuser) opAt(i int32) bytecode.Op {
	if int(i) >= len(f.instructions) || f.trapped(i) || f.depths[i] == bytecode.Unreachable {
		return opStep
	}
	return f.instructions[i].Op
}

// pushes returns what the run of plain pushes from an index puts on the stack.
func (f *fuser) pushes(start int32, pushed []operand) []operand {
	for i := start; len(pushed) < cap(pushed); i++ {
		switch f.opAt(i) {
		case bytecode.Constant:
			pushed = append(pushed, constantOperand(f.instructions[i].Operand))
		case bytecode.StackRef, bytecode.Dup:
			slot := f.depths[i] - 1 - f.instructions[i].Operand
			if own := slot - f.depths[start]; own >= 0 {
				pushed = append(pushed, pushed[own])
			} else {
				pushed = append(pushed, slotOperand(slot))
			}
		default:
			return pushed
		}
	}
	return pushed
}

// takes returns how many of its operands an operation can read from anywhere.
func takes(op bytecode.Op) int {
	switch op {
	case bytecode.Aset:
		return 3
	case bytecode.Plus, bytecode.Diff, bytecode.Mult, bytecode.Quo, bytecode.Rem, bytecode.Max, bytecode.Min,
		bytecode.Eqlsign, bytecode.Lss, bytecode.Gtr, bytecode.Leq, bytecode.Geq, bytecode.Eq,
		bytecode.Cons, bytecode.Memq, bytecode.Assq, bytecode.Nth, bytecode.Aref, bytecode.Setcar, bytecode.Setcdr, bytecode.Switch:
		return 2
	case bytecode.Add1, bytecode.Sub1, bytecode.Negate, bytecode.Car, bytecode.Cdr, bytecode.CarSafe, bytecode.CdrSafe,
		bytecode.Not, bytecode.Consp, bytecode.Listp, bytecode.Symbolp, bytecode.Stringp, bytecode.Integerp,
		bytecode.Numberp, bytecode.List1, bytecode.VarSet, bytecode.VarBind, bytecode.StackSet,
		bytecode.GotoIfNil, bytecode.GotoIfNotNil, bytecode.Return,
		bytecode.PushCatch, bytecode.PushConditionCase, bytecode.UnwindProtect:
		return 1
	}
	return 0
}

// takesConstantFirst reports whether the first operand of an operation need not be a slot.
func takesConstantFirst(op bytecode.Op) bool {
	switch op {
	case bytecode.Nth, bytecode.Memq, bytecode.Assq, bytecode.Eq, bytecode.Cons, bytecode.List1, bytecode.Mult,
		bytecode.VarSet, bytecode.VarBind, bytecode.StackSet, bytecode.Return,
		bytecode.PushCatch, bytecode.PushConditionCase, bytecode.UnwindProtect:
		return true
	}
	return false
}

func (f *fuser) runAt(start int32) fused {
	run := fused{op: opStep, first: start}
	if f.opAt(start) == opStep {
		return run
	}
	pushed := f.pushes(start, make([]operand, 0, 4))
	run.last = start + int32(len(pushed))
	run.op, run.dst = f.opAt(run.last), offset(f.depths[start])
	var operands [3]operand
	wanted := takes(run.op)
	if wanted == 0 && callsOut(run.op) && len(pushed) <= len(operands) {
		copy(operands[:], pushed)
		run.a, run.b, run.c, run.moves = operands[0], operands[1], operands[2], uint8(len(pushed))
		return f.calling(run)
	}
	spare := min(len(pushed)-wanted, 2)
	if spare == 0 && wanted > 0 && pushed[0].source != onStack && !takesConstantFirst(run.op) {
		spare = 1
	}
	if spare > 0 {
		run.op, run.a, run.b = opMove+bytecode.Op(spare-1), pushed[0], pushed[spare-1]
		return f.ended(run, start+int32(spare))
	}
	bottom := f.depths[run.last] - int32(wanted)
	for i := range wanted - len(pushed) {
		operands[i] = slotOperand(bottom + int32(i))
	}
	copy(operands[wanted-len(pushed):], pushed)
	run.dst, run.a, run.b, run.c = offset(bottom), operands[0], operands[1], operands[2]
	return f.completed(run)
}

// callsOut reports whether an operation only passes its operands to a function.
func callsOut(op bytecode.Op) bool {
	return op == bytecode.Call || op.Function() != "" && op != bytecode.Elt && op != bytecode.InteractiveP
}

// calling completes a run that ends in a call, or in an opcode that stands for one.
func (f *fuser) calling(run fused) fused {
	in := f.instructions[run.last]
	if run.n = uint16(in.Operand); run.op != bytecode.Call {
		run.op, run.primitive, run.n = opOther, in.Op, uint16(in.Pops())
	}
	run.args, run.length = uint16(f.depths[run.last])-run.n, 1+run.moves
	return run
}

// completed adds to a run what is particular to its operation.
func (f *fuser) completed(run fused) fused {
	top, end, n := f.depths[run.last]-1, run.last+1, f.instructions[run.last].Operand
	run.n = uint16(n)
	switch run.op {
	case bytecode.StackSet:
		run.op, run.dst = opMove, offset(top-n)
	case bytecode.DiscardNPreserveTOS:
		run.op, run.dst, run.a = opMove, offset(top-n), slotOperand(top)
	case bytecode.Discard, bytecode.DiscardN:
		run.op = opSkip
	case bytecode.Goto:
		return f.branching(run, run.last)
	case bytecode.GotoIfNil, bytecode.GotoIfNotNil:
		run.op = opTest
		return f.branching(run, run.last)
	case bytecode.GotoIfNilElsePop, bytecode.GotoIfNotNilElsePop:
		run.op, run.a = opTest, slotOperand(top)
		return f.branching(run, run.last)
	case bytecode.VarSet, bytecode.VarBind:
		run.b = constantOperand(n)
	case bytecode.VarRef:
		run.b = constantOperand(n)
		return f.storing(run, end)
	case bytecode.PushCatch:
		run.n = uint16(CatchHandler)
	case bytecode.PushConditionCase:
		run.n = uint16(ConditionHandler)
	case bytecode.Unbind, bytecode.PopHandler, bytecode.UnwindProtect, bytecode.SaveCurrentBuffer:
	case bytecode.Switch, bytecode.Return:
		run.length = uint8(end - run.first)
		return run
	default:
		if isTest(run.op) {
			return f.testing(run, end)
		} else if takes(run.op) == 0 {
			return fused{op: opStep, first: run.first}
		}
		return f.storing(run, end)
	}
	return f.ended(run, end)
}

func isTest(op bytecode.Op) bool {
	switch op {
	case bytecode.Eqlsign, bytecode.Lss, bytecode.Gtr, bytecode.Leq, bytecode.Geq, bytecode.Eq, bytecode.Not,
		bytecode.Consp, bytecode.Listp, bytecode.Symbolp, bytecode.Stringp, bytecode.Integerp, bytecode.Numberp:
		return true
	}
	return false
}

// testing ends a test with the branch that follows it, if one does.
func (f *fuser) testing(run fused, end int32) fused {
	next := f.opAt(end)
	run.keeps = next != bytecode.GotoIfNil && next != bytecode.GotoIfNotNil
	if !run.keeps || next == bytecode.GotoIfNilElsePop || next == bytecode.GotoIfNotNilElsePop {
		return f.branching(run, end)
	}
	return f.ended(run, end)
}

// storing sends a run's result straight to the slot of a stack-set that follows.
func (f *fuser) storing(run fused, end int32) fused {
	if f.opAt(end) == bytecode.StackSet {
		run.dst -= offset(f.instructions[end].Operand)
		end++
	}
	return f.ended(run, end)
}

// branching ends a run with the jump at an index.
func (f *fuser) branching(run fused, jump int32) fused {
	op := f.instructions[jump].Op
	run.sense = op == bytecode.GotoIfNotNil || op == bytecode.GotoIfNotNilElsePop
	run.length, run.taken = uint8(jump+1-run.first), &f.taken[jump]
	return run
}

// ended ends a run before an index, or past the discards there, which need no work.
func (f *fuser) ended(run fused, end int32) fused {
	for end-run.first < longestRun && (f.opAt(end) == bytecode.Discard || f.opAt(end) == bytecode.DiscardN) {
		end++
	}
	run.length = uint8(end - run.first)
	return run
}

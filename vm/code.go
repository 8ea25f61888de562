package vm

import (
	"fmt"
	"slices"

	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// Code is the decoded and verified form of some byte-code. The closures made from
// one prototype share it.
type Code struct {
	instructions []bytecode.Instruction `checkpoint:"fixed"`
	depths       []int32                `checkpoint:"fixed"` // of the stack, before each instruction
	targets      []int32                `checkpoint:"fixed"` // of each jump, as the index of an instruction
	size         int                    // stack slots
	constants    int
	text         *lisp.String

	// Arguments, unless the code binds them dynamically.
	dynamic, rest   bool
	required, fixed int
	entryDepth      int

	tuning `checkpoint:"-"`

	taken    []int64 // by each jump or handler
	switched []int64 // to each instruction, by a switch
	// oddKeys says that a switch has a key that a symbol can be eq to without being it.
	oddKeys bool
	indices []int32 `checkpoint:"fixed"` // of the instruction at each pc, or -1; only if there is a switch
}

// tuning is how some code is run, which the run cannot tell.
type tuning struct {
	traps []bool
	notes notes
	epoch int

	// These are made once the code has run for a while.
	runs  []*fused // that start at each instruction, if any
	entry *fused   // the first run, if the arguments go on the stack
	heat  int
}

// Depths returns the depth of the stack before each instruction. It must not be changed.
func (c *Code) Depths() []int32 { return c.depths }

// Instructions returns the instructions, which must not be changed.
func (c *Code) Instructions() []bytecode.Instruction { return c.instructions }

// Text returns the code string.
func (c *Code) Text() *lisp.String { return c.text }

// Taken returns how often control has gone from the jump, switch or pushed handler
// at one index to the instruction at another.
func (c *Code) Taken(from, to int) int64 {
	if c.instructions[from].Op == bytecode.Switch {
		return c.switched[to]
	}
	return c.taken[from]
}

// InvalidCodeError says that code failed verification, so that running it could
// crash Emacs. Nothing in the program can catch it.
type InvalidCodeError struct {
	// Function is the name that the code was called by, if any.
	Function string
	Fault    *bytecode.Fault
}

// Error names the function and the fault.
func (e *InvalidCodeError) Error() string {
	if e.Function == "" {
		return fmt.Sprintf("invalid byte-code: %v", e.Fault)
	}
	return fmt.Sprintf("invalid byte-code in %s: %v", e.Function, e.Fault)
}

// codeOf returns the decoded form of a byte-code function.
func (m *Machine) codeOf(f *lisp.Func) (*Code, error) {
	if code, ok := f.Program.(*Code); ok {
		return code, nil
	}
	slots := f.Slots()
	if len(slots) <= lisp.FuncDepth || !slots[lisp.FuncCode].IsString() ||
		!slots[lisp.FuncConstants].Is(lisp.KindVector) || !slots[lisp.FuncDepth].IsNatural() {
		return nil, invalidFunction(f.Value())
	}
	code := newCode(slots)
	if fault := code.decode(m.Heap, slots); fault != nil {
		return nil, &InvalidCodeError{Fault: fault}
	}
	code.attach(f)
	return code, nil
}

func (c *Code) attach(f *lisp.Func) {
	f.Program, f.Constants = c, lisp.WindowOn(f.Slots()[lisp.FuncConstants].Slots())
}

// newCode reads the calling convention.
func newCode(slots []lisp.Value) *Code {
	c := &Code{text: slots[lisp.FuncCode].Str(), constants: len(slots[lisp.FuncConstants].Slots())}
	if args := slots[lisp.FuncArgs]; args.IsFixnum() {
		c.required, c.rest, c.fixed = args.Int()&127, args.Int()&128 != 0, max(0, min(args.Int()>>8, maxStackSize))
		if c.entryDepth = c.fixed; c.rest {
			c.entryDepth++
		}
	} else {
		c.dynamic = true
	}
	return c
}

func (c *Code) decode(h *lisp.Heap, slots []lisp.Value) *bytecode.Fault {
	bytes, constants := c.text.Bytes(), slots[lisp.FuncConstants].Slots()
	if c.text.Multibyte() {
		bytes = lisp.AppendEncoded(nil, bytes)
	}
	// A last instruction that is cut short matters only if the verifier gets to it.
	c.instructions, _ = bytecode.Decode(bytes)
	layout, fault := bytecode.Verify(&bytecode.Function{
		Instructions: c.instructions, Version: h.Version, EntryDepth: c.entryDepth,
		// A frame gets the slots that it needs, whatever the code declares.
		MaxDepth:      maxStackSize,
		Constants:     len(constants),
		IsSymbol:      func(i int) bool { return constants[i].IsSymbol() || constants[i].Is(lisp.KindPositioned) },
		SwitchTargets: func(i int) ([]int, bool) { return c.switchTargets(constants[i]) },
	})
	if fault != nil && fault.Kind != bytecode.InvalidOpcode {
		return fault
	}
	c.depths, c.size = layout.Depths, layout.Peak
	c.targets, c.taken = make([]int32, len(c.instructions)), make([]int64, len(c.instructions))
	for i := range c.instructions {
		switch in := &c.instructions[i]; {
		case !in.ValidIn(h.Version):
			in.Op = bytecode.Invalid
		case in.Op.Operand() == bytecode.TargetOperand:
			target, _ := bytecode.IndexOf(c.instructions, int(in.Operand))
			c.targets[i] = int32(target)
		case in.Op == bytecode.Switch && c.switched == nil:
			c.switched, c.indices = make([]int64, len(c.instructions)), slices.Repeat([]int32{-1}, len(bytes))
			for index, in := range c.instructions {
				c.indices[in.PC] = int32(index)
			}
		}
	}
	return nil
}

func (c *Code) switchTargets(v lisp.Value) (targets []int, ok bool) {
	table := v.HashTable()
	if table == nil {
		return nil, false
	}
	for key, target := range table.All {
		c.oddKeys = c.oddKeys || key.Is(lisp.KindPositioned)
		if !target.IsFixnum() {
			return nil, false
		}
		targets = append(targets, target.Int())
	}
	return targets, true
}

// caseAt returns the index of the instruction at pc if the switch at an index may go
// there, else -1. A table can change after it was verified.
func (c *Code) caseAt(index int32, pc lisp.Value) int32 {
	if pc.IsNatural() && pc.Int() < len(c.indices) {
		if target := c.indices[pc.Int()]; target >= 0 && c.depths[target] == c.depths[index]-2 {
			return target
		}
	}
	return -1
}

// MakeClosure returns a copy of a byte-code function whose first constants are captured.
func (m *Machine) MakeClosure(prototype *lisp.Func, captured []lisp.Value) lisp.Value {
	// Decoding now lets all closures share the result. A fault shows when one is called.
	_, _ = m.codeOf(prototype)
	return prototype.Closure(captured).Value()
}

// MakeByteCode returns a byte-code function that keeps slots. Compilers before 28
// build every closure this way, so those from one code string share their Code.
func (m *Machine) MakeByteCode(slots []lisp.Value) lisp.Value {
	f := lisp.WithSlots(lisp.KindFunc, slots).Func()
	wanted := newCode(slots)
	if old := m.madeCode[wanted.text]; old != nil && old.sameShape(wanted) {
		old.attach(f)
	} else if code, err := m.codeOf(f); err == nil && code.switched == nil {
		if len(m.madeCode) >= maxMadeCode {
			clear(m.madeCode)
		}
		m.madeCode[code.text] = code
	}
	return f.Value()
}

const maxMadeCode = 1 << 14

func (c *Code) sameShape(d *Code) bool {
	return c.constants == d.constants && c.dynamic == d.dynamic &&
		c.required == d.required && c.fixed == d.fixed && c.rest == d.rest
}

func (m *Machine) placeTraps(f *lisp.Func, c *Code) {
	c.epoch = m.trapEpoch
	var traps []bool
	if m.traps != nil {
		for _, pc := range m.traps(f, c) {
			if i, ok := bytecode.IndexOf(c.instructions, pc); ok {
				if traps == nil {
					traps = make([]bool, len(c.instructions))
				}
				traps[i] = true
			}
		}
	}
	if notes := m.wantedNotes(); !slices.Equal(traps, c.traps) || notes != c.notes {
		c.traps, c.notes, c.runs, c.entry = traps, notes, nil, nil
	}
}

func (c *Code) runAt(i int32) *fused {
	if uint(i) < uint(len(c.runs)) {
		return c.runs[i]
	}
	return nil
}

func (c *Code) trapped(i int32) bool { return c.traps != nil && c.traps[i] }

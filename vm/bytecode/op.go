// Package bytecode describes the instruction set of Emacs's byte-code machine,
// and decodes and verifies code strings. It knows nothing of Lisp values.
package bytecode

import "elcdbg/internal/base/since"

// Op is an operation. The encodings of one operation (the eight of varref,
// constant and constant2, absolute and relative jumps) share one Op.
type Op uint8

// OperandKind says what the operand of an operation stands for.
type OperandKind uint8

// The kinds of operand.
const (
	NoOperand       OperandKind = iota
	SlotOperand                 // a distance below the top of the stack
	VariableOperand             // the index of a constant that is a symbol
	IndexOperand                // the index of any constant
	CountOperand                // a number of stack items
	EntriesOperand              // a number of entries on the binding stack
	TargetOperand               // a pc
)

type info struct {
	name         string
	operand      OperandKind
	pops, pushes uint8
	binds        bool
	obsolete     bool
	function     string
	picture      string
	help         string
}

// Ops returns every operation but Invalid, in the order of their opcodes.
func Ops() []Op {
	var ops []Op
	for op := range Invalid {
		if table[op].name != "" {
			ops = append(ops, op)
		}
	}
	return ops
}

// String returns the mnemonic, as Emacs's disassembler spells it.
func (op Op) String() string { return table[op].name }

// Operand returns the kind of the operation's operand.
func (op Op) Operand() OperandKind { return table[op].operand }

// Picture shows the stack before and after the operation, top on the right:
// "n list → element".
func (op Op) Picture() string { return table[op].picture }

// Help says what the operation does, in a phrase that follows its name. N in
// it is the operand.
func (op Op) Help() string { return table[op].help }

// Function names the Lisp function that the operation stands for, or is "".
// Its arguments are the items that the instruction pops, and its value is pushed.
func (op Op) Function() string { return table[op].function }

// Obsolete reports whether today's compilers never emit the operation.
func (op Op) Obsolete() bool { return table[op].obsolete }

// Binds reports whether the operation adds an entry to the binding stack.
func (op Op) Binds() bool { return table[op].binds }

// PushesHandler reports whether the operand is the pc of a handler.
func (op Op) PushesHandler() bool { return op == PushCatch || op == PushConditionCase }

// FallsThrough reports whether the next instruction can run after this one.
func (op Op) FallsThrough() bool { return op != Goto && op != Return && op != Invalid }

// Instruction is one decoded instruction.
type Instruction struct {
	PC      int32 // offset of its first byte in the code string
	Operand int32 // an absolute pc for every jump; 0 if there is no operand
	Op      Op
	Raw     byte  // its first byte
	Size    uint8 // its length in bytes
}

// Pops returns the number of items that the instruction takes off the stack.
// The two else-pop jumps take their item only when they do not jump.
func (in Instruction) Pops() int {
	row := &table[in.Op]
	if row.operand == CountOperand {
		return int(row.pops) + int(in.Operand)
	}
	return int(row.pops)
}

// Pushes returns the number of items that the instruction puts on the stack.
func (in Instruction) Pushes() int { return int(table[in.Op].pushes) }

// reach is how deep the stack must be for the instruction to run.
func (in Instruction) reach() int {
	if in.Op == Dup || in.Op.Operand() == SlotOperand {
		return int(in.Operand) + 1
	}
	return in.Pops()
}

// ValidIn reports whether the Emacs of a major version runs the instruction.
// Emacs 28 was the last to run unbind-all and the relative jumps.
func (in Instruction) ValidIn(version int) bool {
	if in.Op == UnbindAll || encodings[in.Raw].relative {
		return version < since.OldOpcodesGone
	}
	return in.Op != Invalid
}

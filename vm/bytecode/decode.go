package bytecode

import (
	"cmp"
	"slices"
)

// Opcodes that are further encodings of an operation.
const (
	rawConstant2    = 129
	rawRelativeGoto = 170
	rawStackSet2    = 179
)

// encoding says how to decode an instruction from its first byte.
type encoding struct {
	op       Op
	operand  uint8 // held in the opcode itself
	width    uint8 // operand bytes that follow
	relative bool
}

var encodings = func() (all [256]encoding) {
	for raw := range all {
		all[raw] = encodingOf(Op(raw))
	}
	return all
}()

func encodingOf(raw Op) encoding {
	switch {
	case raw == 0:
		return encoding{op: Invalid}
	case raw < PopHandler:
		if low := uint8(raw & 7); low >= 6 {
			return encoding{op: raw &^ 7, width: low - 5}
		}
		return encoding{op: raw &^ 7, operand: uint8(raw & 7)}
	case raw >= Constant:
		return encoding{op: Constant, operand: uint8(raw - Constant)}
	case raw == rawConstant2:
		return encoding{op: Constant, width: 2}
	case raw == rawStackSet2:
		return encoding{op: StackSet, width: 2}
	case raw >= rawRelativeGoto && raw < ListN:
		return encoding{op: Goto + raw - rawRelativeGoto, width: 1, relative: true}
	case raw.String() == "":
		return encoding{op: Invalid}
	case raw.Operand() == TargetOperand:
		return encoding{op: raw, width: 2}
	case raw.Operand() != NoOperand:
		return encoding{op: raw, width: 1}
	}
	return encoding{op: raw}
}

// Decode splits a code string into instructions. A byte that is no opcode
// becomes an Invalid instruction. The only error is a *Fault for a last
// instruction that is cut short; those before it are still returned, and are
// safe to run if Verify accepts them.
func Decode(code []byte) ([]Instruction, error) {
	list := make([]Instruction, 0, Count(code))
	for pc := 0; pc < len(code); {
		e := &encodings[code[pc]]
		next := pc + 1 + int(e.width)
		if next > len(code) {
			return list, faultf(Truncated, pc, "the code ends inside the operand of %s", e.op)
		}
		in := Instruction{PC: int32(pc), Operand: int32(e.operand), Op: e.op, Raw: code[pc], Size: 1 + e.width}
		switch {
		case e.width == 0:
		case e.width == 2:
			in.Operand = int32(code[pc+1]) | int32(code[pc+2])<<8
		case e.relative:
			in.Operand = int32(next) + int32(code[pc+1]) - 128
		case e.op == DiscardN && code[pc+1] >= 128:
			in.Op, in.Operand = DiscardNPreserveTOS, int32(code[pc+1]-128)
		default:
			in.Operand = int32(code[pc+1])
		}
		list = append(list, in)
		pc = next
	}
	return list, nil
}

// Count returns the number of instructions that start in a code string.
func Count(code []byte) int {
	n := 0
	for pc := 0; pc < len(code); n++ {
		pc += 1 + int(encodings[code[pc]].width)
	}
	return n
}

// IndexOf finds the instruction that starts at pc.
func IndexOf(list []Instruction, pc int) (index int, found bool) {
	return slices.BinarySearchFunc(list, pc, func(in Instruction, pc int) int {
		return cmp.Compare(int(in.PC), pc)
	})
}

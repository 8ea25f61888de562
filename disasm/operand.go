package disasm

import (
	"strconv"
	"strings"

	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// LabelName returns the name of line i's label, such as "L2", or "".
func (l *Listing) LabelName(i int) string {
	if l.Lines[i].Label == 0 {
		return ""
	}
	return "L" + strconv.Itoa(l.Lines[i].Label)
}

// Operand spells the operand of line i on one line, free of control characters:
// a number, a label, a constant cut after about limit bytes, or a switch's table.
func (l *Listing) Operand(h *lisp.Heap, i, limit int) string {
	line := &l.Lines[i]
	constant, isConstant := l.Constant(i)
	number := strconv.Itoa(int(line.Operand))
	switch kind := line.Op.Operand(); {
	case line.Op == bytecode.Invalid:
		return "byte " + strconv.Itoa(int(line.Raw))
	case kind == bytecode.NoOperand:
		return ""
	case l.IsTable(i):
		return l.tableText(h, constant.HashTable(), l.Lines[i+1].Jumps, limit)
	case isConstant:
		return h.Preview(constant, limit)
	case kind == bytecode.IndexOperand || kind == bytecode.VariableOperand:
		return "missing constant " + number
	case kind != bytecode.TargetOperand:
		return number
	case line.Jumps == nil:
		return "pc " + number
	}
	return l.LabelName(line.Jumps[0].To)
}

// IsTable reports whether line i pushes the table of a switch on the next line.
func (l *Listing) IsTable(i int) bool { return l.table(i) != nil }

func (l *Listing) tableText(h *lisp.Heap, table *lisp.HashTable, cases []Edge, limit int) string {
	var text strings.Builder
	text.WriteString("table " + h.Preview(table.Test(), limit) + " {")
	for i, c := range cases {
		if i > 0 {
			text.WriteString(", ")
		}
		if text.Len() > limit {
			return text.String() + "…}"
		}
		text.WriteString(h.Preview(c.Key, limit) + " " + l.LabelName(c.To))
	}
	return text.String() + "}"
}

package disasm

import (
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// Listing is a code object taken apart. Lines refer to each other by index.
type Listing struct {
	Code
	Lines []Line
	// Fault is what the verifier found, or nil. Depths may be missing after one.
	Fault *bytecode.Fault

	version int
}

// Line is one instruction, with what can be known of it without running it.
type Line struct {
	bytecode.Instruction
	// Depth is the stack's before the instruction, or bytecode.Unreachable.
	Depth int
	// Label numbers the targets of jumps from 1, in pc order. It is 0 on other lines.
	Label int
	// Jumps are the ways to leave, other than to the next line.
	Jumps []Edge
	// Sources are the lines that jump here.
	Sources []int
	// Arg counts from 1 the argument whose slot the line reads or sets, else is 0.
	Arg int
	// Callee is the function that a call calls if that is a constant, else nil.
	Callee lisp.Value
}

// EdgeKind says how control passes along an Edge.
type EdgeKind uint8

// The kinds of Edge.
const (
	NextEdge    EdgeKind = iota // to the next instruction
	JumpEdge                    // by a goto
	CaseEdge                    // by a switch
	HandlerEdge                 // from the push of a handler to its code
)

// Edge leads to a line.
type Edge struct {
	Kind EdgeKind
	To   int
	Key  lisp.Value // of a CaseEdge
}

// List takes c apart, and verifies it for a major version of Emacs.
func List(c Code, version int) *Listing {
	instructions, layout, fault := c.Verify(version)
	l := &Listing{Code: c, Lines: make([]Line, len(instructions)), Fault: fault, version: version}
	for i, in := range instructions {
		l.Lines[i] = Line{Instruction: in, Depth: int(layout.Depths[i])}
	}
	for i := range l.Lines {
		l.link(i, instructions)
	}
	labels := 0
	for i := range l.Lines {
		if l.Lines[i].Sources != nil {
			labels++
			l.Lines[i].Label = labels
		}
	}
	l.trace()
	return l
}

// link adds the jumps of line i, but for any that lead to no instruction.
func (l *Listing) link(i int, instructions []bytecode.Instruction) {
	line := &l.Lines[i]
	add := func(kind EdgeKind, pc int, key lisp.Value) {
		to, found := bytecode.IndexOf(instructions, pc)
		if !found {
			return
		}
		line.Jumps = append(line.Jumps, Edge{kind, to, key})
		if sources := l.Lines[to].Sources; len(sources) == 0 || sources[len(sources)-1] != i {
			l.Lines[to].Sources = append(sources, i)
		}
	}
	switch table := l.table(i - 1); {
	case line.Op.PushesHandler():
		add(HandlerEdge, int(line.Operand), lisp.Nil)
	case line.Op.Operand() == bytecode.TargetOperand:
		add(JumpEdge, int(line.Operand), lisp.Nil)
	case table != nil:
		for key, pc := range table.All {
			if pc.IsFixnum() {
				add(CaseEdge, pc.Int(), key)
			}
		}
	}
}

// Constant returns the constant or variable that line i uses, if there is one.
func (l *Listing) Constant(i int) (lisp.Value, bool) {
	line := &l.Lines[i]
	kind := line.Op.Operand()
	if kind != bytecode.IndexOperand && kind != bytecode.VariableOperand || int(line.Operand) >= len(l.Constants) {
		return lisp.Nil, false
	}
	return l.Constants[line.Operand], true
}

// table returns the hash table that line i pushes for a switch, or nil.
func (l *Listing) table(i int) *lisp.HashTable {
	if i < 0 || i+1 == len(l.Lines) || l.Lines[i].Op != bytecode.Constant || l.Lines[i+1].Op != bytecode.Switch {
		return nil
	}
	constant, _ := l.Constant(i)
	return constant.HashTable()
}

// Block is a run of lines that is entered only at the first and left only after
// the last, errors aside.
type Block struct {
	First, Last int
	Exits       []Edge // each to the first line of a block
}

// Blocks returns the basic blocks in pc order.
func (l *Listing) Blocks() []Block {
	var blocks []Block
	first := 0
	for i, line := range l.Lines {
		more := i+1 < len(l.Lines)
		if more && line.Op.FallsThrough() && line.Jumps == nil && l.Lines[i+1].Label == 0 {
			continue
		}
		block := Block{First: first, Last: i}
		if more && line.Op.FallsThrough() {
			block.Exits = []Edge{{Kind: NextEdge, To: i + 1}}
		}
		block.Exits = append(block.Exits, line.Jumps...)
		blocks, first = append(blocks, block), i+1
	}
	return blocks
}

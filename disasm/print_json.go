package disasm

import (
	"elcdbg/internal/base/safetext"
	"elcdbg/vm/bytecode"
)

type jsonFunction struct {
	Name         string            `json:"name"`
	Kind         string            `json:"kind"`
	Parent       string            `json:"parent,omitempty"`
	Args         string            `json:"args,omitempty"`
	MaxDepth     int               `json:"max_depth"`
	Instructions []jsonInstruction `json:"instructions"`
	Fault        *jsonFault        `json:"fault,omitempty"`
	Stale        bool              `json:"stale,omitempty"`
}

type jsonInstruction struct {
	PC      int32  `json:"pc"`
	Op      string `json:"op"`
	Operand *int32 `json:"operand"`
	Depth   int    `json:"depth"`
	// Value is the constant or variable, unless that is the code object named Function.
	Value    string  `json:"value,omitempty"`
	Function string  `json:"function,omitempty"`
	Targets  []int32 `json:"targets,omitempty"`
	// Line and Column count from 1.
	Line   int `json:"line,omitempty"`
	Column int `json:"column,omitempty"`
}

type jsonFault struct {
	PC      int    `json:"pc"`
	Message string `json:"message"`
}

func (w *writer) json(f *Entry, l *Listing) {
	record := jsonFunction{Name: f.Name, Kind: f.Kind, Parent: f.Parent, MaxDepth: f.MaxDepth, Stale: f.Stale}
	if !f.IsForm() {
		record.Args = f.Signature(f.Doc)
	}
	if l.Fault != nil {
		record.Fault = &jsonFault{l.Fault.PC, l.Fault.Message}
	}
	record.Instructions = make([]jsonInstruction, len(l.Lines))
	for i := range l.Lines {
		in := w.jsonInstruction(l, i)
		if f.Source != nil {
			in.Line, in.Column = f.Source[i].Line, f.Source[i].Column
		}
		record.Instructions[i] = in
	}
	_ = safetext.JSON(w.out).Encode(record) // only the write can fail
}

func (w *writer) jsonInstruction(l *Listing, i int) jsonInstruction {
	line := &l.Lines[i]
	in := jsonInstruction{PC: line.PC, Op: line.Op.String(), Depth: line.Depth}
	if line.Op.Operand() != bytecode.NoOperand {
		in.Operand = &line.Operand
	}
	constant, isConstant := l.Constant(i)
	if in.Function = w.nameOf(constant); in.Function == "" && isConstant {
		in.Value = w.Heap.Prin1(constant)
	}
	for _, jump := range line.Jumps {
		in.Targets = append(in.Targets, l.Lines[jump.To].PC)
	}
	return in
}

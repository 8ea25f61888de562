package listing

import (
	"fmt"

	"elcdbg/disasm"
	"elcdbg/internal/base/safetext"
	"elcdbg/internal/source/srcmap"
	"elcdbg/loader"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// longestOperand is where the text format cuts a constant. JSON has it whole.
const longestOperand = 400

func (w *writer) text(f *loader.Function, l *disasm.Listing) {
	if w.written > 0 {
		w.print("\n")
	}
	kind, signature := Heading(f)
	w.printf("%s %s\n", kind, signature)
	if summary := Summary(f); summary != "" {
		w.printf("  doc: %s\n", summary)
	}
	if spec, isCommand := f.Interactive(); isCommand {
		w.printf("  interactive: %s\n", w.value(spec, longestOperand))
	}
	if f.Args.IsCons() {
		w.print("  binds its arguments dynamically\n")
	}
	w.printf("  bytes %d, constants %d, stack %d\n", len(f.Bytes()), len(f.Constants), f.MaxDepth)
	source, err := w.sourceOf(f)
	if err != nil {
		w.printf("  no source: %s\n", safetext.Line(err.Error()))
	}
	w.print("          pc stack\n")
	args, fault := f.ArgNames(f.Doc()), l.Fault
	for i, line := range l.Lines {
		w.sourceLine(source, i)
		label, depth := l.LabelName(i), "-"
		if label != "" {
			label += ":"
		}
		if line.Depth != bytecode.Unreachable {
			depth = fmt.Sprint(line.Depth)
		}
		w.printf("  %-5s%5d %5s  %s\n", label, line.PC, depth, w.instruction(l, i, variableUsed(l, i, args, source), longestOperand))
		if fault != nil && fault.PC == int(line.PC) {
			w.printf("%20s^ FAULT: %s\n", "", fault.Message)
			fault = nil
		}
	}
	if fault != nil {
		w.printf("%12d%8sFAULT: %s\n", fault.PC, "", fault.Message)
	}
}

// variableUsed names the variable whose slot line i uses. Without a source, which may
// be nil, only arguments have names.
func variableUsed(l *disasm.Listing, i int, args []string, source *srcmap.Code) string {
	if source != nil {
		return source.VariableUsed(i)
	} else if arg := l.Lines[i].Arg; arg > 0 {
		return args[arg-1]
	}
	return ""
}

// instruction spells line i, with the variable or callee that it uses.
func (w *writer) instruction(l *disasm.Listing, i int, variable string, limit int) string {
	line := &l.Lines[i]
	var operand, note string
	if constant, _ := l.Constant(i); w.WithObject(constant) != nil {
		operand = w.value(constant, limit)
	} else {
		operand = l.Operand(w.Heap, i, limit)
	}
	switch {
	case variable != "":
		note = safetext.Line(variable)
	case line.Callee.IsTrue():
		note = w.value(line.Callee, limit)
	case operand == "":
		return line.Op.String()
	default:
		return fmt.Sprintf("%-15s %s", line.Op, operand)
	}
	return fmt.Sprintf("%-15s %-3s ; %s", line.Op, operand, note)
}

// value spells a constant, and a code object by its name.
func (w *writer) value(v lisp.Value, limit int) string {
	if f := w.WithObject(v); f != nil {
		return "<" + safetext.Line(f.Name) + ">"
	}
	return w.Heap.Preview(v, limit)
}

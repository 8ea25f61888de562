package disasm

import (
	"fmt"
	"strings"

	"elcdbg/internal/base/safetext"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// longestOperand is where the text format cuts a constant. JSON has it whole.
const longestOperand = 400

func (w *writer) text(f *Entry, l *Listing) {
	if w.written > 0 {
		w.print("\n")
	}
	kind, signature := f.Heading()
	w.printf("%s %s\n", kind, signature)
	if summary, _, _ := strings.Cut(f.Doc, "\n"); summary != "" {
		w.printf("  doc: %s\n", safetext.Line(summary))
	}
	if spec, isCommand := f.Interactive(); isCommand {
		w.printf("  interactive: %s\n", w.value(spec, longestOperand))
	}
	if f.Args.IsCons() {
		w.print("  binds its arguments dynamically\n")
	}
	w.printf("  bytes %d, constants %d, stack %d\n", len(f.Bytes()), len(f.Constants), f.MaxDepth)
	if f.NoSource != "" {
		w.printf("  no source: %s\n", safetext.Line(f.NoSource))
	}
	w.print("          pc stack\n")
	args, fault := f.ArgNames(f.Doc), l.Fault
	for i, line := range l.Lines {
		w.sourceLine(f.Source, i)
		label, depth := l.LabelName(i), "-"
		if label != "" {
			label += ":"
		}
		if line.Depth != bytecode.Unreachable {
			depth = fmt.Sprint(line.Depth)
		}
		w.printf("  %-5s%5d %5s  %s\n", label, line.PC, depth, w.instruction(l, i, variableUsed(l, i, args, f.Source), longestOperand))
		if fault != nil && fault.PC == int(line.PC) {
			w.printf("%20s^ FAULT: %s\n", "", fault.Message)
			fault = nil
		}
	}
	if fault != nil {
		w.printf("%12d%8sFAULT: %s\n", fault.PC, "", fault.Message)
	}
}

// sourceLine writes the line of an instruction, if that of the one before is another.
func (w *writer) sourceLine(source []Place, i int) {
	if source != nil && source[i].Line > 0 && (i == 0 || source[i-1].Line != source[i].Line) {
		w.printf("  ;; %d: %s\n", source[i].Line, safetext.Expanded(strings.TrimSpace(source[i].Text), 0))
	}
}

// variableUsed names the variable whose slot line i uses. Without a source, which may
// be nil, only arguments have names.
func variableUsed(l *Listing, i int, args []string, source []Place) string {
	if source != nil {
		return source[i].Variable
	} else if arg := l.Lines[i].Arg; arg > 0 {
		return args[arg-1]
	}
	return ""
}

// instruction spells line i, with the variable or callee that it uses.
func (w *writer) instruction(l *Listing, i int, variable string, limit int) string {
	line := &l.Lines[i]
	var operand, note string
	if constant, _ := l.Constant(i); w.nameOf(constant) != "" {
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
	if name := w.nameOf(v); name != "" {
		return "<" + safetext.Line(name) + ">"
	}
	return w.Heap.Preview(v, limit)
}

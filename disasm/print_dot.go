package disasm

import (
	"fmt"
	"strings"

	"elcdbg/vm/bytecode"
)

const (
	dotOpening = "digraph bytecode {\n" +
		"  node [shape=box, fontname=\"monospace\"];\n" +
		"  edge [fontname=\"monospace\"];\n"
	longestInGraph = 48
)

// Graphviz expands entities as well as backslashes in a label.
var dotEscape = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace

// dot writes a function as a cluster with a node for each basic block.
func (w *writer) dot(f *Entry, l *Listing) {
	_, signature := f.Heading()
	w.printf("  subgraph cluster_%d {\n    label=\"%s\";\n", w.written, dotEscape(signature))
	node := func(line int) string { return fmt.Sprintf("f%d_pc%d", w.written, l.Lines[line].PC) }
	args := f.ArgNames(f.Doc)
	for _, block := range l.Blocks() {
		w.printf("    %s [label=\"", node(block.First))
		for i := block.First; i <= block.Last; i++ {
			w.dotLine(l, i, args)
		}
		w.print("\"];\n")
		for _, exit := range block.Exits {
			w.printf("    %s -> %s%s;\n", node(block.First), node(exit.To), w.edgeStyle(l.Lines[block.Last].Op, exit))
		}
	}
	w.print("  }\n")
}

func (w *writer) dotLine(l *Listing, i int, args []string) {
	if label := l.LabelName(i); label != "" {
		w.printf(`%s:\l`, label)
	}
	w.printf(`%3d %s\l`, l.Lines[i].PC, dotEscape(w.instruction(l, i, variableUsed(l, i, args, nil), longestInGraph)))
	if l.Fault != nil && l.Fault.PC == int(l.Lines[i].PC) {
		w.printf(`FAULT: %s\l`, dotEscape(l.Fault.Message))
	}
}

// edgeStyle says when control takes an exit of the operation op.
func (w *writer) edgeStyle(op bytecode.Op, exit Edge) string {
	jumpsOnNil := op == bytecode.GotoIfNil || op == bytecode.GotoIfNilElsePop
	label := "non-nil"
	switch {
	case exit.Kind == HandlerEdge && op == bytecode.PushCatch:
		return ` [label="throw", style=dashed]`
	case exit.Kind == HandlerEdge:
		return ` [label="error", style=dashed]`
	case exit.Kind == CaseEdge:
		label = dotEscape(w.Heap.Preview(exit.Key, longestInGraph))
	case op == bytecode.Switch:
		label = "no match"
	case op.Operand() != bytecode.TargetOperand || op == bytecode.Goto || op.PushesHandler():
		return ""
	case jumpsOnNil == (exit.Kind == JumpEdge):
		label = "nil"
	}
	return ` [label="` + label + `"]`
}

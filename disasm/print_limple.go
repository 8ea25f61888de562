package disasm

import (
	"strconv"
	"strings"

	"elcdbg/internal/base/safetext"
	"elcdbg/vm/lisp"
)

// limple writes a function as the native compiler first sees it, each instruction
// after the pc that it comes from.
func (w *writer) limple(f *Entry, l *Listing) {
	if w.written > 0 {
		w.print("\n")
	}
	kind, signature := f.Heading()
	w.printf("%s %s\n", kind, signature)
	blocks, err := l.Limple(func(v lisp.Value) string { return w.value(v, longestOperand) })
	if err != nil {
		w.printf("  %v\n", err)
		return
	}
	var slots []string
	for i, name := range f.ArgNames(f.Doc) {
		slots = append(slots, "$"+strconv.Itoa(i)+" "+safetext.Line(name))
	}
	if slots != nil {
		w.printf("  arguments: %s\n", strings.Join(slots, ", "))
	}
	for _, block := range blocks {
		w.printf("  <%s>\n", block.Name)
		for _, in := range block.Instructions {
			pc := ""
			if in.PC >= 0 {
				pc = strconv.Itoa(in.PC)
			}
			w.printf("%9s  %s\n", pc, in.Text)
		}
	}
}

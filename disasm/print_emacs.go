package disasm

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"elcdbg/internal/base/safetext"
	"elcdbg/internal/base/since"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// The layout of Emacs's disassemble, in columns from a listing's indent.
const (
	mnemonicColumn = 8
	operandColumn  = 17
	formIndent     = 3
	functionIndent = 4
	tabWidth       = 8
)

// Nested code is listed at each use, so a crafted file could multiply without end.
const (
	deepestNesting = 64
	mostNested     = 20_000
)

var symMacro = lisp.Known("macro")

// emacsWriter lays out one function, with all that is nested in it.
type emacsWriter struct {
	*writer
	open   []lisp.Value
	nested int
}

func (w *writer) emacs(f *Entry, _ *Listing) {
	e := emacsWriter{writer: w}
	if f.Kind == "macro" {
		e.line("byte code for macro " + f.Name + ":")
	} else {
		e.line("byte code for " + f.Name + ":")
	}
	e.code(f.Code, 0)
}

func (e *emacsWriter) line(text string) {
	if e.Terminal {
		text = safetext.Lines(text)
	}
	e.print(text + "\n")
}

// padded fills text up to a column, with tabs where they fit.
func padded(text string, column int) string {
	at := 0
	for _, c := range []byte(text) {
		if at++; c == '\t' {
			at = (at + tabWidth - 1) / tabWidth * tabWidth
		}
	}
	if tabs := column/tabWidth - at/tabWidth; tabs > 0 {
		text, at = text+strings.Repeat("\t", tabs), column/tabWidth*tabWidth
	}
	return text + strings.Repeat(" ", max(column-at, 0))
}

func (e *emacsWriter) code(c Code, indent int) {
	if e.nested++; e.nested > mostNested || len(e.open) > deepestNesting || slices.Contains(e.open, c.Object) {
		e.line(padded("", indent) + "...")
		return
	}
	e.open = append(e.open, c.Object)
	if !c.IsForm() {
		e.header(c, indent)
	}
	l := List(c, e.Heap.Version)
	for i := range l.Lines {
		e.instruction(l, i, indent)
	}
	e.open = e.open[:len(e.open)-1]
}

func (e *emacsWriter) header(c Code, indent int) {
	margin := padded("", indent)
	slots := c.Object.Slots()
	if _, doc := e.Describe(c.Object); doc != "" || len(slots) > lisp.FuncDoc && slots[lisp.FuncDoc].IsString() {
		first, _, more := strings.Cut(doc, "\n")
		if more {
			first += " ..."
		}
		e.line(margin + "  doc:  " + first)
	}
	e.line(margin + "  args: " + e.args(c))
	spec, isCommand := c.Interactive()
	if form, compiled := CodeOf(spec); compiled && form.IsForm() {
		e.line(margin + " interactive: ")
		e.code(form, indent+formIndent)
		e.line("")
	} else if isCommand {
		e.line(margin + " interactive: " + e.prin1(spec))
	}
}

// args invents names from the arity alone, so optional arguments before &rest are lost.
func (e *emacsWriter) args(c Code) string {
	if !c.Args.IsFixnum() {
		return e.prin1(c.Args)
	}
	fewest, most := c.Arity()
	if most == lisp.Many {
		const restBit = 128
		c.Args = lisp.Int(fewest<<8 | restBit | fewest)
	}
	if most == 0 {
		return "nil"
	}
	return c.Signature("")
}

func (e *emacsWriter) prin1(v lisp.Value) string {
	options := lisp.DefaultPrintOptions()
	options.EscapeNewlines, options.EscapeNonASCII = true, true
	options.Poll = func(size int) error {
		const longest = 1 << 24
		if size > longest {
			return lisp.Circular(v)
		}
		return nil
	}
	text, err := e.Heap.Print(nil, v, &options)
	if err != nil {
		return e.Heap.Inspect(v)
	}
	return string(lisp.AppendEncoded(nil, text))
}

func (e *emacsWriter) instruction(l *Listing, i, indent int) {
	line := &l.Lines[i]
	text := padded("", indent) + strconv.Itoa(int(line.PC))
	if line.Label > 0 {
		text += ":" + strconv.Itoa(line.Label)
	}
	text = padded(padded(text, indent+mnemonicColumn)+line.Op.String(), indent+operandColumn) + " "
	constant, isConstant := l.Constant(i)
	switch kind := line.Op.Operand(); {
	case kind == bytecode.NoOperand:
		e.line(text)
	case l.IsTable(i):
		e.line(text + e.table(l, constant.HashTable(), l.Lines[i+1].Jumps))
	case isConstant:
		e.constant(text, constant, indent)
	case kind == bytecode.IndexOperand || kind == bytecode.VariableOperand:
		e.line(fmt.Sprintf("%s(out-of-range %d)", text, line.Operand))
	case line.Jumps != nil:
		e.line(text + strconv.Itoa(l.Lines[line.Jumps[0].To].Label))
	default:
		e.line(text + strconv.Itoa(int(line.Operand)))
	}
}

func (e *emacsWriter) table(l *Listing, table *lisp.HashTable, cases []Edge) string {
	var words []string
	for _, c := range cases {
		words = append(words, e.Heap.Princ(c.Key), strconv.Itoa(l.Lines[c.To].Label))
	}
	return fmt.Sprintf("<jump-table-%s (%s)>", table.Test().Name(), strings.Join(words, " "))
}

// constant ends the line that text starts, and lists any code that v is.
func (e *emacsWriter) constant(text string, v lisp.Value, indent int) {
	code, isCode := CodeOf(v)
	first, _ := CodeOf(v.Car())
	macro, isMacro := CodeOf(v.Cdr())
	switch {
	case isCode && code.IsForm():
		e.line(text + "<byte code>")
		e.code(code, indent+formIndent)
	case isCode && e.Heap.Version < since.FunctionObjects:
		e.line(text + "<compiled-function>")
		e.code(code, indent+functionIndent)
	case isCode:
		e.line(text + "<byte-code-function>")
		e.code(code, indent+functionIndent)
	case isMacro && v.Car() == symMacro:
		e.line(text + "<compiled macro>")
		e.code(macro, indent+functionIndent)
	case first.IsForm():
		e.line(text + "(<byte code>...)")
		for item := range v.Items {
			if form, ok := CodeOf(item); ok {
				e.code(form, indent+formIndent)
			}
		}
	default:
		e.line(text + e.prin1(v))
		return
	}
	e.line("")
}

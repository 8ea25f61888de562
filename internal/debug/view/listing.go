package view

import (
	"cmp"
	"fmt"
	"slices"

	"elcdbg/breakpoints"
	"elcdbg/disasm"
	"elcdbg/internal/base/phrase"
	"elcdbg/internal/debug/inspect"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// Listing returns the code of a function, which need not be running.
func (w Viewer) Listing(name string) (*Code, error) {
	code, ok := w.AnyCodeNamed(name)
	if !ok && w.Defined(name) {
		return nil, fmt.Errorf("%s has no byte-code: it is a primitive, is interpreted, or is not loaded yet", name)
	} else if !ok {
		return nil, fmt.Errorf("there is no function called %s%s", name, w.Suggest(name, w.FunctionNames))
	}
	var running *vm.Code
	if f := code.Object.Func(); f != nil {
		running, _ = f.Program.(*vm.Code)
	}
	return w.viewCode(name, code, running), nil
}

func (w Viewer) viewRunning(f vm.Frame) *Code {
	code, _ := disasm.CodeOf(f.Func.Value())
	view := w.viewCode(w.FrameName(f), code, f.Code)
	view.Current = f.Index
	if view.Limple != nil {
		view.Limple.Current = view.Limple.LineAt(inspect.PCOf(f))
	}
	if used := view.Lines[f.Index].Constant; used >= 0 {
		view.Constants[used].InUse = true
	}
	if to, jumps := w.nextJump(f); jumps {
		for i, jump := range view.Jumps {
			view.Jumps[i].Next = jump.From == inspect.PCOf(f) && jump.To == to
		}
	}
	return view
}

// viewCode lists code. It has counts if running, the machine's form of it, is set.
func (w Viewer) viewCode(name string, code disasm.Code, running *vm.Code) *Code {
	listing := disasm.List(code, w.M.Version)
	doc := w.Doc(code)
	if f := w.FileFunction(name); doc == "" && f != nil {
		doc = f.Doc()
	}
	view := &Code{Name: name, Signature: code.Signature(doc), Current: -1, Counted: w.Counts != nil, Constants: w.viewConstants(code)}
	view.Foreign = w.FileFunction(name) == nil
	view.Doc, _ = disasm.SplitDoc(doc)
	view.Limple = w.viewLimple(listing)
	marks := w.marks(listing)
	var counts []int64
	if w.Counts != nil {
		counts = w.Counts(running)
	}
	view.Lines = make([]Line, len(listing.Lines))
	args := code.ArgNames(doc)
	for i := range listing.Lines {
		line := w.viewLine(listing, i, view.Constants)
		if line.Breakpoint = marks[line.PC]; counts != nil {
			line.Count = counts[i]
		}
		if arg := listing.Lines[i].Arg; arg > 0 {
			line.Variable = args[arg-1]
		}
		view.Lines[i] = line
		for _, from := range listing.Lines[i].Sources {
			view.Jumps = append(view.Jumps, w.viewJump(listing, from, i, running))
		}
	}
	w.addSource(view, funcOf(code))
	w.markFindings(view, code)
	return view
}

func (w Viewer) viewLine(listing *disasm.Listing, i int, constants []Constant) Line {
	in := listing.Lines[i]
	line := Line{PC: int(in.PC), Label: listing.LabelName(i), Op: in.Op.String(), Constant: -1}
	if _, ok := listing.Constant(i); ok {
		line.Constant = int(in.Operand)
	}
	if line.Constant >= 0 && !listing.IsTable(i) {
		line.Operand = constants[line.Constant].Value
	} else {
		line.Operand = listing.Operand(w.M.Heap, i, inspect.ShortPreview)
	}
	for _, edge := range in.Jumps {
		line.Targets = append(line.Targets, int(listing.Lines[edge.To].PC))
	}
	return line
}

// viewJump describes the way from one line to another. The keys of a switch
// that lead to the same place share a row, as they share a count.
func (w Viewer) viewJump(listing *disasm.Listing, from, to int, running *vm.Code) Jump {
	source := listing.Lines[from]
	jump := Jump{Label: listing.LabelName(to), To: int(listing.Lines[to].PC), From: int(source.PC), Via: source.Op.String()}
	for _, edge := range source.Jumps {
		if edge.To == to && edge.Kind == disasm.CaseEdge && len(jump.Key) < inspect.ShortPreview {
			jump.Key += phrase.Unless(jump.Key == "", " ") + w.PreviewUpTo(edge.Key, inspect.BriefPreview)
		}
	}
	if running != nil {
		jump.Taken = running.Taken(from, to)
	}
	return jump
}

func (w Viewer) viewConstants(code disasm.Code) []Constant {
	views := make([]Constant, len(code.Constants))
	for i, v := range code.Constants {
		views[i].Value = w.Preview(v)
		views[i].Captured = w.IsCaptured(code.Text, i)
		if nested, ok := disasm.CodeOf(v); ok && w.WithCode(nested.Text) != nil {
			views[i].Function = w.WithCode(nested.Text).Name
		}
	}
	return views
}

// funcOf makes a top-level form a function, to be matched by its code as when it runs.
func funcOf(code disasm.Code) *lisp.Func {
	if f := code.Object.Func(); f != nil {
		return f
	}
	return lisp.WithSlots(lisp.KindFunc, []lisp.Value{lisp.Nil, code.Text.Value()}).Func()
}

// marks finds the instructions that breakpoints cover, by pc.
func (w Viewer) marks(listing *disasm.Listing) map[int]Mark {
	instructions := make([]bytecode.Instruction, len(listing.Lines))
	for i, line := range listing.Lines {
		instructions[i] = line.Instruction
	}
	marks := map[int]Mark{}
	for _, b := range w.Breaks {
		for _, pc := range w.Matcher.Covers(b.Spec, funcOf(listing.Code), instructions) {
			marks[pc] = max(marks[pc], markOf(b))
		}
	}
	return marks
}

func markOf(b breakpoints.Breakpoint) Mark {
	if b.Disabled {
		return MarkDisabled
	}
	return MarkEnabled
}

// addSource puts into view the source of the code that it lists.
func (w Viewer) addSource(view *Code, f *lisp.Func) {
	if !w.Maps.On {
		return
	}
	m := w.SourceOfNamed(view.Name, f)
	view.Source = &Source{Breakpoints: map[int]Mark{}}
	if m.File != nil && m.File.Map != nil {
		view.Source.File, view.Source.Path = inspect.BaseName(m.File.File), m.File.File
	}
	if m.Err != nil {
		view.Source.Problem = m.Err.Error()
		return
	}
	view.Source.Lines = m.Code.Lines
	for _, b := range w.Breaks {
		if w.IsLineOf(b.Spec, m.File.File) {
			view.Source.Breakpoints[b.Line] = max(view.Source.Breakpoints[b.Line], markOf(b))
		}
	}
	for i := range view.Lines {
		view.Lines[i].Form, view.Lines[i].Variable = m.Code.Span(i), m.Code.VariableUsed(i)
	}
	for index, name := range m.Code.Captures() {
		view.Constants[index].Name = name
	}
}

// markFindings puts each finding about code on its line. One about the whole
// Function goes on the first.
func (w Viewer) markFindings(view *Code, code disasm.Code) {
	findings := w.Findings
	if len(findings) == 0 {
		return
	}
	name := w.OwnName(code)
	for _, f := range findings {
		if f.Function != name || name == "" {
			continue
		}
		if i, found := slices.BinarySearchFunc(view.Lines, max(f.PC, 0), func(l Line, pc int) int { return cmp.Compare(l.PC, pc) }); found {
			view.Lines[i].Findings = append(view.Lines[i].Findings, f.Finding)
		}
	}
}

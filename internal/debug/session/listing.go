package session

import (
	"fmt"
	"strconv"

	"elcdbg/disasm"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// Listing returns the code of a function, which need not be running.
func (s *Session) Listing(name string) (*Code, error) {
	code, ok := s.codeNamed(name)
	if !ok && s.Defined(name) {
		return nil, fmt.Errorf("%s has no byte-code: it is a primitive, is interpreted, or is not loaded yet", name)
	} else if !ok {
		return nil, fmt.Errorf("there is no function called %s%s", name, s.suggest(name, s.FunctionNames))
	}
	var running *vm.Code
	if f := code.Object.Func(); f != nil {
		running, _ = f.Program.(*vm.Code)
	}
	return s.viewCode(name, code, running), nil
}

func (s *Session) viewRunning(f vm.Frame) *Code {
	code, _ := disasm.CodeOf(f.Func.Value())
	view := s.viewCode(s.run.frameName(f), code, f.Code)
	view.Current = f.Index
	if view.Limple != nil {
		view.Limple.Current = view.Limple.LineAt(pcOf(f))
	}
	if used := view.Lines[f.Index].Constant; used >= 0 {
		view.Constants[used].InUse = true
	}
	if to, jumps := s.run.nextJump(f); jumps {
		for i, jump := range view.Jumps {
			view.Jumps[i].Next = jump.From == pcOf(f) && jump.To == to
		}
	}
	return view
}

// viewCode lists code. It has counts if running, the machine's form of it, is set.
func (s *Session) viewCode(name string, code disasm.Code, running *vm.Code) *Code {
	r := s.run
	listing := disasm.List(code, r.m.Version)
	doc := r.doc(code)
	if f := s.fileFunction(name); doc == "" && f != nil {
		doc = f.Doc()
	}
	view := &Code{Name: name, Signature: code.Signature(doc), Current: -1, Counted: s.counting, Constants: r.viewConstants(code)}
	view.Foreign = s.fileFunction(name) == nil
	view.Doc, _ = disasm.SplitDoc(doc)
	view.Limple = s.viewLimple(listing)
	marks, counts := s.marks(listing), r.counts[running]
	view.Lines = make([]Line, len(listing.Lines))
	args := code.ArgNames(doc)
	for i := range listing.Lines {
		line := r.viewLine(listing, i, view.Constants)
		if line.Breakpoint = marks[line.PC]; counts != nil {
			line.Count = counts[i]
		}
		if arg := listing.Lines[i].Arg; arg > 0 {
			line.Variable = args[arg-1]
		}
		view.Lines[i] = line
		for _, from := range listing.Lines[i].Sources {
			view.Jumps = append(view.Jumps, r.viewJump(listing, from, i, running))
		}
	}
	s.addSource(view, funcOf(code))
	s.markFindings(view, code)
	return view
}

func (r *run) viewLine(listing *disasm.Listing, i int, constants []Constant) Line {
	in := listing.Lines[i]
	line := Line{PC: int(in.PC), Label: listing.LabelName(i), Op: in.Op.String(), Constant: -1}
	if _, ok := listing.Constant(i); ok {
		line.Constant = int(in.Operand)
	}
	if line.Constant >= 0 && !listing.IsTable(i) {
		line.Operand = constants[line.Constant].Value
	} else {
		line.Operand = listing.Operand(r.m.Heap, i, shortPreview)
	}
	for _, edge := range in.Jumps {
		line.Targets = append(line.Targets, int(listing.Lines[edge.To].PC))
	}
	return line
}

// viewJump describes the way from one line to another. The keys of a switch
// that lead to the same place share a row, as they share a count.
func (r *run) viewJump(listing *disasm.Listing, from, to int, running *vm.Code) Jump {
	source := listing.Lines[from]
	jump := Jump{Label: listing.LabelName(to), To: int(listing.Lines[to].PC), From: int(source.PC), Via: source.Op.String()}
	for _, edge := range source.Jumps {
		if edge.To == to && edge.Kind == disasm.CaseEdge && len(jump.Key) < shortPreview {
			jump.Key += unless(jump.Key == "", " ") + r.previewUpTo(edge.Key, briefPreview)
		}
	}
	if running != nil {
		jump.Taken = running.Taken(from, to)
	}
	return jump
}

func (r *run) viewConstants(code disasm.Code) []Constant {
	r.catchUp()
	prototype := r.byCode[code.Text]
	views := make([]Constant, len(code.Constants))
	for i, v := range code.Constants {
		views[i].Value = r.preview(v)
		views[i].Captured = prototype != nil && i < len(prototype.Constants) && prototype.Constants[i].Name() == "V"+strconv.Itoa(i)
		if nested, ok := disasm.CodeOf(v); ok && r.byCode[nested.Text] != nil {
			views[i].Function = r.byCode[nested.Text].Name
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
func (s *Session) marks(listing *disasm.Listing) map[int]Mark {
	instructions := make([]bytecode.Instruction, len(listing.Lines))
	for i, line := range listing.Lines {
		instructions[i] = line.Instruction
	}
	marks := map[int]Mark{}
	for pc, list := range s.run.sitesIn(funcOf(listing.Code), instructions, s.breaks) {
		for _, b := range list {
			if marks[pc] = max(marks[pc], MarkDisabled); !b.Disabled {
				marks[pc] = MarkEnabled
			}
		}
	}
	return marks
}

// ToggleCounts switches the counting of each instruction, and reports whether it
// is now on. The counts so far come from a replay.
func (s *Session) ToggleCounts() (bool, error) {
	if s.counting = !s.counting; !s.counting {
		clear(s.run.counts)
		return false, nil
	}
	s.calm()
	if err := s.refill(s.run.here().moment); err != nil {
		s.counting = false
		return false, err
	}
	s.selected = min(s.selected, s.run.m.Depth()-1)
	return true, nil
}

package session

import (
	"slices"

	"elcdbg/internal/debug/history"
	"elcdbg/internal/debug/inspect"
	"elcdbg/internal/debug/view"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// A formWalk is shown instructions in order, and says which source forms end and begin
// before each.
type formWalk struct {
	lines  *lineWalk
	forms  map[*lisp.String]*inspect.Forms
	frames map[framePlace]formFrame
}

type framePlace struct{ thread, depth int }

// A formFrame is how far a frame has got among its forms.
type formFrame struct {
	entered int64
	index   int         // of the last instruction
	open    []view.Span // outermost first
	fresh   bool        // before that instruction, the top of the stack was what was computed last
}

// A formStop is the moment before or after a form.
type formStop struct {
	forms *inspect.Forms
	span  view.Span
	after bool
	// The value is on top of the stack, or else where the instruction stored it, if either is set.
	onTop  bool
	stored *bytecode.Instruction
}

func (w *formWalk) formsOf(r *inspect.Program, f *lisp.Func) *inspect.Forms {
	forms, known := w.forms[inspect.CodeText(f)]
	if !known {
		if code := w.lines.codeOf(r, f); code != nil {
			instructions, _ := bytecode.Decode(inspect.CodeText(f).Bytes()) // It runs, so it is sound.
			forms = inspect.NewForms(code, instructions)
		}
		w.forms[inspect.CodeText(f)] = forms
	}
	return forms
}

// pass returns the stops before an instruction.
func (w *formWalk) pass(r *inspect.Program, p *history.Point) (stops []formStop) {
	if !p.IsStep() || p.Preparing && !w.lines.inPreparation {
		return nil
	}
	forms, place := w.formsOf(r, p.Function), framePlace{p.Thread, p.Depth}
	if forms == nil {
		return nil
	}
	frame, seen := w.frames[place]
	if !seen || frame.entered != p.Entered {
		frame = guessFrame(forms, p)
	}
	fresh, stored := frame.outcome(forms, p.Index)
	stay, enter := formsAt(forms, p.Index, fresh)
	kept := 0
	for kept < min(len(stay), len(frame.open)) && stay[kept] == frame.open[kept] {
		kept++
	}
	for _, span := range slices.Backward(frame.open[kept:]) {
		stop := formStop{forms: forms, span: span, after: true, onTop: fresh}
		if !forms.Assigns(span) {
			stored = nil
		}
		if stop.stored = stored; !forms.IsConstant(span) {
			stops = append(stops, stop)
		}
	}
	if !enter {
		stay = stay[:kept]
	}
	for _, span := range stay[kept:] {
		if forms.IsCompound(span) {
			stops = append(stops, formStop{forms: forms, span: span})
		}
	}
	w.frames[place] = formFrame{p.Entered, p.Index, stay, fresh}
	return stops
}

// guessFrame serves for one that has not been seen: it has just begun, or has come from the
// instruction before, as it has after a call.
func guessFrame(forms *inspect.Forms, p *history.Point) formFrame {
	switch {
	case p.Index == 0:
		return formFrame{index: -1}
	case forms.Instructions[p.Index-1].Op.FallsThrough():
		return formFrame{index: p.Index - 1, open: forms.Around(p.Index - 1)}
	}
	return formFrame{index: -1, open: forms.Around(p.Index)}
}

// outcome says where the last instruction has left the value that was computed last, now
// that the one at an index is next. The compiler drops a value that is not used as soon as it
// can, so any other on the stack must not be taken for it.
func (f formFrame) outcome(forms *inspect.Forms, next int) (onTop bool, stored *bytecode.Instruction) {
	if f.index < 0 {
		return false, nil
	}
	in, jumped := &forms.Instructions[f.index], next != f.index+1
	switch in.Op {
	case bytecode.Goto:
		return f.fresh, nil
	case bytecode.GotoIfNilElsePop, bytecode.GotoIfNotNilElsePop:
		return jumped, nil
	case bytecode.Unbind, bytecode.PopHandler, bytecode.DiscardNPreserveTOS:
		return f.fresh && !jumped, nil
	case bytecode.VarSet, bytecode.StackSet:
		copied := f.index > 0 && forms.Instructions[f.index-1].Op == bytecode.Dup
		return !jumped && (copied || f.fresh && in.Op == bytecode.StackSet && in.Operand == 1), in
	}
	return !jumped && in.Pushes() > 0, nil
}

// formsAt returns the forms that go on at an instruction, and whether it can begin any.
// One whose value is about to be dropped ends while that can still be seen.
func formsAt(forms *inspect.Forms, i int, fresh bool) (stay []view.Span, enter bool) {
	stay = forms.Around(i)
	switch forms.Instructions[i].Op {
	case bytecode.Return:
		return nil, false
	case bytecode.Discard, bytecode.DiscardN:
		if last := len(stay) - 1; fresh && last >= 0 && !slices.Contains(forms.Around(i+1), stay[last]) {
			stay = stay[:last]
		}
		return stay, false
	case bytecode.DiscardNPreserveTOS, bytecode.Unbind, bytecode.PopHandler, bytecode.Goto:
		return stay, false
	}
	return stay, true
}

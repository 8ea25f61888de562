package view

import (
	"strconv"

	"elcdbg/internal/base/phrase"
	"elcdbg/internal/debug/inspect"
	"elcdbg/internal/source/srcmap"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// framesWithArgs is how many frames of a deep recursion get their arguments printed.
const framesWithArgs = 200

// Past is what the last motion started from.
type Past struct {
	stacks   map[frameKey][]string
	bindings []Binding
	buffer   *pastBuffer
}

type frameKey struct {
	index   int
	entered int64
}

// Remember notes the stacks that a short motion is likely to end in.
func (w Viewer) Remember() Past {
	const frames = 3
	p := Past{stacks: map[frameKey][]string{}}
	for i := w.InnermostCode(w.M.Depth()); i >= 0 && len(p.stacks) < frames; i = w.InnermostCode(i) {
		f := w.M.Frame(i)
		values := make([]string, len(f.Stack))
		for slot, v := range f.Stack {
			values[slot] = w.Preview(v)
		}
		p.stacks[frameKey{i, f.Entered}] = values
	}
	p.bindings, p.buffer = w.viewBindings(nil), w.rememberBuffer()
	return p
}

func (w Viewer) viewFrame(f vm.Frame, withArgs bool) Frame {
	view := Frame{Name: w.FrameName(f), Kind: Primitive}
	switch f.Kind {
	case vm.CodeFrame:
		view.Kind, view.PC, view.Line = Compiled, inspect.PCOf(f), w.PlaceInSource(f)
	case vm.InterpretedFrame:
		view.Kind = Interpreted
	}
	if withArgs {
		view.Args = w.DescribeArgs(f)
	}
	return view
}

// LogLine is the line of a logging breakpoint.
func (w Viewer) LogLine(f vm.Frame) string {
	line := w.Place(f) + " (" + w.DescribeArgs(f) + ")"
	if f.Kind == vm.CodeFrame && f.Index > 0 {
		line += " " + w.explain(w.M.Depth()-1)
	}
	return line
}

func (w Viewer) viewStack(index int, previous Past) []Slot {
	f := w.M.Frame(index)
	before, known := previous.stacks[frameKey{index, f.Entered}]
	slots := make([]Slot, len(inspect.StackOf(f)))
	for i, v := range inspect.StackOf(f) {
		slots[i].Value = w.Preview(v)
		slots[i].Changed = known && (i >= len(before) || before[i] != slots[i].Value)
	}
	for _, l := range w.Locals(f) {
		if l.Slot >= 0 {
			slots[l.Slot].Name = l.Name
		}
		if l.Slot >= 0 && l.Box.IsCons() {
			slots[l.Slot].Value, slots[l.Slot].Boxed = w.Preview(l.Value), true
		}
	}
	if f.Kind == vm.CodeFrame {
		for slot, role := range operandRoles(f) {
			slots[slot].Role = role
		}
	}
	return slots
}

// viewBindings marks what differs from before, unless that is nil.
func (w Viewer) viewBindings(before []Binding) []Binding {
	list := w.Bindings()
	views := make([]Binding, len(list))
	for i, b := range list {
		views[i] = w.viewBinding(b)
		// The oldest entries are those that both lists have.
		old := len(before) - len(list) + i
		views[i].Changed = before != nil && (old < 0 || before[old] != views[i])
	}
	return views
}

func (w Viewer) viewBinding(b inspect.Binding) Binding {
	view := Binding{Kind: Cleanup, Frame: w.CallName(b.Frame), Value: b.Saved}
	switch b.Kind {
	case vm.CleanupBinding, vm.FormsBinding:
		view.Name, view.Value = "unwind-protect", w.Preview(b.Value)
	case vm.BufferBinding:
		view.Name, view.Value = "save-current-buffer", inspect.BufferName(b.Buffer)
	case vm.ExcursionBinding:
		view.Name = "save-excursion"
	case vm.RestrictionBinding:
		view.Name = "save-restriction"
	default:
		view.Kind, view.Name, view.Value, view.Shadows = Variable, b.Symbol.Name(), w.Preview(b.Current), w.Preview(b.Value)
		if b.Kind == vm.LocalBinding {
			view.Buffer = inspect.BufferName(b.Buffer)
		}
	}
	return view
}

func (w Viewer) viewHandlers() (views []Handler) {
	kinds := map[vm.HandlerKind]string{vm.CatchHandler: "catch", vm.ConditionHandler: "condition-case", vm.BoundHandler: "handler-bind"}
	for i := w.M.HandlerCount() - 1; i >= 0; i-- {
		h := w.M.Handler(i)
		if h.Kind == vm.InternalHandler {
			continue
		}
		view := Handler{Kind: kinds[h.Kind], Tag: w.Preview(h.Tag), Frame: w.CallName(h.Frame), Target: -1}
		if h.Target >= 0 {
			view.Target = int(w.M.Frame(h.Frame).Code.Instructions()[h.Target].PC)
		}
		views = append(views, view)
	}
	return views
}

func (w Viewer) viewLocals(f vm.Frame) (views []Local) {
	places := map[srcmap.Where]string{
		srcmap.Captured: "captured", srcmap.Passed: "as passed", srcmap.SameSlot: "same as another", srcmap.Invariant: "constant",
	}
	for _, l := range w.Locals(f) {
		view := Local{Name: l.Name, Value: Unavailable, Place: places[l.Where]}
		if l.Slot >= 0 {
			view.Place = "$" + strconv.Itoa(l.Slot)
		}
		if l.Value != lisp.Unbound {
			view.Value = w.Preview(l.Value)
		}
		view.Place += phrase.Unless(l.Box.IsNil(), ", boxed")
		views = append(views, view)
	}
	return views
}

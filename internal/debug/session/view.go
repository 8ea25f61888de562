package session

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

// How many bytes of a value are shown.
const (
	briefPreview = 40
	shortPreview = 160
	longPreview  = 1000
)

// framesWithArgs is how many frames of a deep recursion get their arguments printed.
const framesWithArgs = 200

func (r *run) preview(v lisp.Value) string { return r.previewUpTo(v, shortPreview) }

func (r *run) previewUpTo(v lisp.Value, limit int) string {
	if v == lisp.Unbound {
		return Void
	}
	if f := v.Func(); f != nil && !f.Interpreted() {
		if entry := r.function(f); entry != nil {
			return "#<" + entry.Name + ">"
		}
	}
	return r.m.Preview(v, limit)
}

func (s *Session) fileName() string {
	if file := s.setup.File(); file != nil {
		return filepath.Base(file.Name)
	}
	return ""
}

// past is what the last motion started from.
type past struct {
	stacks   map[frameKey][]string
	bindings []Binding
}

type frameKey struct {
	index   int
	entered int64
}

// remember notes the stacks that a short motion is likely to end in.
func (s *Session) remember() past {
	const frames = 3
	r := s.run
	p := past{stacks: map[frameKey][]string{}}
	for i := r.innermostCode(r.m.Depth()); i >= 0 && len(p.stacks) < frames; i = r.innermostCode(i) {
		f := r.m.Frame(i)
		values := make([]string, len(f.Stack))
		for slot, v := range f.Stack {
			values[slot] = r.preview(v)
		}
		p.stacks[frameKey{i, f.Entered}] = values
	}
	p.bindings = r.viewBindings(nil)
	return p
}

// Snapshot describes the present position.
func (s *Session) Snapshot() *Snapshot {
	r := s.run
	snap := &Snapshot{
		File: s.fileName(), Emacs: s.setup.Release(), Stop: s.Stop(), Progress: s.position(),
		Bindings: r.viewBindings(s.previous.bindings), Handlers: r.viewHandlers(),
		Displays: slices.Clone(s.displays), Breakpoints: s.Breakpoints(), Output: r.output.text(),
		Findings: s.fileFindings(), Mapping: s.config.Source,
	}
	if len(s.calls) > 0 {
		snap.Expr = s.calls[len(s.calls)-1]
	}
	f, ok := s.selectedFrame()
	if ok {
		snap.Stack, snap.Explanation = s.viewStack(f), r.explain(s.selected)
	}
	for n, index := range r.calls() {
		snap.Frames = append(snap.Frames, r.viewFrame(r.m.Frame(index), n < framesWithArgs || index == s.selected))
		if index == s.selected {
			snap.Selected = n
		}
	}
	if f.Kind == vm.CodeFrame {
		snap.Code, snap.Locals = s.viewRunning(f), r.viewLocals(f)
	}
	snap.Buffer = r.viewBuffer(f)
	return snap
}

func (s *Session) position() Progress {
	r := s.run
	if !r.active {
		return Progress{}
	}
	at := Progress{Clock: r.shownClock() - r.base, Ended: s.furthest.part == ending}
	at.Furthest = max(at.Clock, s.furthest.Clock-r.base)
	if s.furthest == r.here().moment {
		at.Furthest = at.Clock
	}
	return at
}

func pcOf(f vm.Frame) int { return int(f.Code.Instructions()[f.Index].PC) }

func (r *run) viewFrame(f vm.Frame, withArgs bool) Frame {
	view := Frame{Name: r.frameName(f), Kind: Primitive}
	switch f.Kind {
	case vm.CodeFrame:
		view.Kind, view.PC, view.Line = Compiled, pcOf(f), r.placeInSource(f)
	case vm.InterpretedFrame:
		view.Kind = Interpreted
	}
	if withArgs {
		view.Args = r.describeArgs(f)
	}
	return view
}

// describeArgs gives the arguments as they were passed.
func (r *run) describeArgs(f vm.Frame) string {
	var names, words []string
	if f.Kind == vm.CodeFrame {
		names = r.layoutOf(f).parameters
	}
	for i, v := range f.Args {
		const most = 12
		word := r.previewUpTo(v, briefPreview)
		if i == most {
			return strings.Join(append(words, "…"), " ")
		} else if i < len(names) {
			word = names[i] + "=" + word
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// place spells where a frame is, as a breakpoint would.
func (r *run) place(f vm.Frame) string {
	if f.Kind != vm.CodeFrame {
		return r.frameName(f)
	}
	return fmt.Sprintf("%s+%d", r.frameName(f), pcOf(f))
}

// describeFrame is the line of a logging breakpoint.
func (r *run) describeFrame(f vm.Frame) string {
	line := r.place(f) + " (" + r.describeArgs(f) + ")"
	if f.Kind == vm.CodeFrame && f.Index > 0 {
		line += " " + r.explain(r.m.Depth()-1)
	}
	return line
}

func (s *Session) viewStack(f vm.Frame) []Slot {
	r := s.run
	before, known := s.previous.stacks[frameKey{s.selected, f.Entered}]
	slots := make([]Slot, len(stackOf(f)))
	for i, v := range stackOf(f) {
		slots[i].Value = r.preview(v)
		slots[i].Changed = known && (i >= len(before) || before[i] != slots[i].Value)
	}
	for _, l := range r.locals(f) {
		if l.slot >= 0 {
			slots[l.slot].Name = l.name
		}
		if l.slot >= 0 && l.box.IsCons() {
			slots[l.slot].Value, slots[l.slot].Boxed = r.preview(l.value), true
		}
	}
	if f.Kind == vm.CodeFrame {
		for slot, role := range operandRoles(f) {
			slots[slot].Role = role
		}
	}
	return slots
}

// A binding is an entry of the binding stack that the user should know of.
type binding struct {
	vm.Binding
	value lisp.Value // that the variable has under this binding
	frame int        // that made it, or -1
}

// bindings lists them innermost first, without those that loading and calling
// make before any frame of the user's.
func (r *run) bindings() (list []binding) {
	m := r.m
	if m.Depth() == 0 {
		return nil
	}
	type cell struct {
		symbol *lisp.Symbol
		buffer *text.Buffer
	}
	hidden := map[cell]lisp.Value{}
	frame := m.Depth() - 1
	for i := m.BindingCount() - 1; i >= m.Frame(0).Bindings; i-- {
		for m.Frame(frame).Bindings > i {
			frame--
		}
		b := binding{Binding: m.Binding(i), frame: frame}
		if b.value = b.Value; b.Symbol != nil {
			at := cell{symbol: b.Symbol}
			if b.Kind == vm.LocalBinding {
				at.buffer = b.Buffer
			}
			var isHidden bool
			if b.value, isHidden = hidden[at]; !isHidden {
				b.value = m.ValueIn(at.symbol, at.buffer)
			}
			hidden[at] = b.Value
		}
		if b.Kind != vm.EnvBinding && b.Kind != vm.InternalBinding {
			list = append(list, b)
		}
	}
	return list
}

// callName names the call that the frame at an index is, or is part of.
func (r *run) callName(frame int) string {
	for ; frame >= 0; frame-- {
		if f := r.m.Frame(frame); f.Kind != vm.FormFrame {
			return r.frameName(f)
		}
	}
	return ""
}

// viewBindings marks what differs from before, unless that is nil.
func (r *run) viewBindings(before []Binding) []Binding {
	list := r.bindings()
	views := make([]Binding, len(list))
	for i, b := range list {
		views[i] = r.viewBinding(b)
		// The oldest entries are those that both lists have.
		old := len(before) - len(list) + i
		views[i].Changed = before != nil && (old < 0 || before[old] != views[i])
	}
	return views
}

func (r *run) viewBinding(b binding) Binding {
	view := Binding{Kind: Cleanup, Frame: r.callName(b.frame), Value: b.Saved}
	switch b.Kind {
	case vm.CleanupBinding, vm.FormsBinding:
		view.Name, view.Value = "unwind-protect", r.preview(b.Value)
	case vm.BufferBinding:
		view.Name, view.Value = "save-current-buffer", bufferName(b.Buffer)
	case vm.ExcursionBinding:
		view.Name = "save-excursion"
	case vm.RestrictionBinding:
		view.Name = "save-restriction"
	default:
		view.Kind, view.Name, view.Value, view.Shadows = Variable, b.Symbol.Name(), r.preview(b.value), r.preview(b.Value)
		if b.Kind == vm.LocalBinding {
			view.Buffer = bufferName(b.Buffer)
		}
	}
	return view
}

func (r *run) viewHandlers() (views []Handler) {
	kinds := map[vm.HandlerKind]string{vm.CatchHandler: "catch", vm.ConditionHandler: "condition-case", vm.BoundHandler: "handler-bind"}
	for i := r.m.HandlerCount() - 1; i >= 0; i-- {
		h := r.m.Handler(i)
		if h.Kind == vm.InternalHandler {
			continue
		}
		view := Handler{Kind: kinds[h.Kind], Tag: r.preview(h.Tag), Frame: r.callName(h.Frame), Target: -1}
		if h.Target >= 0 {
			view.Target = int(r.m.Frame(h.Frame).Code.Instructions()[h.Target].PC)
		}
		views = append(views, view)
	}
	return views
}

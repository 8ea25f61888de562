package vm

import (
	"fmt"

	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

// FrameKind says what runs in a frame.
type FrameKind uint8

// The kinds of frame.
const (
	CallFrame        FrameKind = iota // a call whose function has yet to be found
	CodeFrame                         // byte-code
	PrimitiveFrame                    // a primitive function
	InterpretedFrame                  // an interpreted function
	FormFrame                         // no call: a special form, a macro, or arguments being evaluated
)

// Frame is a view of one frame. Its slices lie on the machine's stack.
type Frame struct {
	Kind FrameKind
	// Callee is the symbol or object that was called, or the head of the form.
	Callee lisp.Value
	Args   []lisp.Value
	// Form is what a FormFrame evaluates.
	Form lisp.Value
	// Entered is the clock at which the frame was made.
	Entered int64
	// Bindings and Handlers count the entries that are older than the frame.
	Bindings, Handlers int

	// The rest is of a CodeFrame. Index is that of the instruction that is running
	// or about to, and Stack is as it was before that instruction.
	Func  *lisp.Func
	Code  *Code
	Index int
	Stack []lisp.Value
}

// Depth returns the number of frames.
func (m *Machine) Depth() int { return len(m.frames) }

// Frame returns the frame at an index; 0 is the oldest.
func (m *Machine) Frame(index int) Frame {
	f := &m.frames[index]
	view := Frame{
		Kind: f.kind, Callee: m.stack[f.args-1], Args: m.stack[f.args : f.args+f.count],
		Entered: f.entered, Bindings: int(f.bindings), Handlers: int(f.handlers),
	}
	switch f.kind {
	case FormFrame:
		view.Form = m.stack[f.args-2]
	case CodeFrame:
		view.Func, view.Code, view.Index = f.fn, f.code, int(f.ip)
		view.Stack = m.stack[f.base : f.base+f.code.depths[f.ip]]
	}
	return view
}

// SetStackSlot changes a slot of a CodeFrame.
func (m *Machine) SetStackSlot(frame, slot int, v lisp.Value) { m.Frame(frame).Stack[slot] = v }

// BindingKind says what an entry of the binding stack undoes.
type BindingKind uint8

// The kinds of binding.
const (
	LetBinding         BindingKind = iota // a variable that no buffer had a value of
	LocalBinding                          // one buffer's value of a variable
	DefaultBinding                        // the default value of a variable that can be local
	CleanupBinding                        // unwind-protect: Value is a function
	FormsBinding                          // unwind-protect: Value is a list of forms
	BufferBinding                         // save-current-buffer
	ExcursionBinding                      // save-excursion
	RestrictionBinding                    // save-restriction
	EnvBinding                            // eval's lexical environment; Value is the outer one
	InternalBinding                       // a primitive's own cleanup
)

// Binding is a view of one entry of the binding stack.
type Binding struct {
	Kind BindingKind
	// Symbol is the variable of the first three kinds, and Value the value that
	// is shadowed, which may be lisp.Unbound.
	Symbol *lisp.Symbol
	Value  lisp.Value
	// Buffer is the one that was current, except in a LetBinding or a cleanup.
	Buffer *text.Buffer
	// Saved describes what an excursion or restriction will restore.
	Saved string
}

// BindingCount returns the height of the binding stack.
func (m *Machine) BindingCount() int { return len(m.bindings) }

// Binding returns the entry at an index; 0 is the oldest.
func (m *Machine) Binding(index int) Binding {
	b := &m.bindings[index]
	view := Binding{Kind: b.kind, Symbol: b.symbol, Value: b.value, Buffer: b.buffer}
	if saved, ok := b.saved.(fmt.Stringer); ok {
		view.Saved = saved.String()
	}
	return view
}

// Env returns the lexical environment of the innermost interpreted code.
func (m *Machine) Env() lisp.Value { return m.env }

// HandlerKind says what a handler catches.
type HandlerKind uint8

// The kinds of handler.
const (
	CatchHandler     HandlerKind = iota // Tag is the tag
	ConditionHandler                    // Tag is the conditions
	BoundHandler                        // handler-bind: Tag is the conditions
	InternalHandler                     // hides older handlers: see Run and HandlerBind
)

// Handler is a view of one active handler.
type Handler struct {
	Kind HandlerKind
	Tag  lisp.Value
	// Frame is the index of the frame that made it, or -1.
	Frame int
	// Bindings counts the older entries of the binding stack.
	Bindings int
	// Target is the index of the instruction at which byte-code goes on, or -1.
	Target int
}

// HandlerCount returns the number of active handlers.
func (m *Machine) HandlerCount() int { return len(m.handlers) }

// Handler returns the handler at an index; 0 is the oldest.
func (m *Machine) Handler(index int) Handler {
	h := &m.handlers[index]
	view := Handler{h.kind, h.tag, int(h.frames) - 1, int(h.bindings), -1}
	if h.pusher >= 0 {
		view.Target = int(m.frames[view.Frame].code.targets[h.pusher])
	}
	return view
}

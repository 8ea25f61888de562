package inspect

import (
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

// InnermostCode returns the index of the newest compiled frame below an index, or -1.
func (p *Program) InnermostCode(below int) int {
	for below--; below >= 0 && p.M.Frame(below).Kind != vm.CodeFrame; {
		below--
	}
	return max(below, -1)
}

// InOwnCode reports whether the top frame runs code of the file being debugged.
func (p *Program) InOwnCode() bool {
	f := p.M.Frame(p.M.Depth() - 1)
	return f.Kind == vm.CodeFrame && p.IsOwn(f.Func)
}

// FaultingFrame returns the index of the innermost compiled frame, or else of the
// innermost interpreted one, or else of the innermost call, or -1.
func (p *Program) FaultingFrame() int {
	if frame := p.InnermostCode(p.M.Depth()); frame >= 0 {
		return frame
	}
	calls := p.Calls()
	if i := slices.IndexFunc(calls, func(i int) bool { return p.M.Frame(i).Kind == vm.InterpretedFrame }); len(calls) > 0 {
		return calls[max(i, 0)]
	}
	return -1
}

// Calls returns the machine's indices of the frames that are calls, innermost first.
func (p *Program) Calls() (indices []int) {
	for i := p.M.Depth() - 1; i >= 0; i-- {
		if p.M.Frame(i).Kind != vm.FormFrame {
			indices = append(indices, i)
		}
	}
	return indices
}

// StackOf returns a compiled frame's stack, and the arguments of any other.
func StackOf(f vm.Frame) []lisp.Value {
	if f.Kind == vm.CodeFrame {
		return f.Stack
	}
	return f.Args
}

func ConstantsOf(f vm.Frame) []lisp.Value { return f.Func.Slots()[lisp.FuncConstants].Slots() }

func PCOf(f vm.Frame) int { return int(f.Code.Instructions()[f.Index].PC) }

// A Binding is an entry of the binding stack that the user should know of.
type Binding struct {
	vm.Binding
	Current lisp.Value // that the variable has under this binding
	Frame   int        // that made it, or -1
}

// Bindings lists them innermost first, without those that loading and calling
// make before any frame of the user's.
func (p *Program) Bindings() (list []Binding) {
	m := p.M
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
		b := Binding{Binding: m.Binding(i), Frame: frame}
		if b.Current = b.Value; b.Symbol != nil {
			at := cell{symbol: b.Symbol}
			if b.Kind == vm.LocalBinding {
				at.buffer = b.Buffer
			}
			var isHidden bool
			if b.Current, isHidden = hidden[at]; !isHidden {
				b.Current = m.ValueIn(at.symbol, at.buffer)
			}
			hidden[at] = b.Value
		}
		if b.Kind != vm.EnvBinding && b.Kind != vm.InternalBinding {
			list = append(list, b)
		}
	}
	return list
}

// CallName names the call that the frame at an index is, or is part of.
func (p *Program) CallName(frame int) string {
	for ; frame >= 0; frame-- {
		if f := p.M.Frame(frame); f.Kind != vm.FormFrame {
			return p.FrameName(f)
		}
	}
	return ""
}

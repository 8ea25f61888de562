package view

import (
	"errors"

	"elcdbg/internal/debug/inspect"
	"elcdbg/internal/source/srcmap"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// State is a position as scripts read it. Values are printed whole, as by prin1.
type State struct {
	Clock       int64             `json:"clock"`
	Stop        Reason            `json:"stop"`
	Within      string            `json:"within,omitempty"`
	Function    *string           `json:"function"`
	PC          *int              `json:"pc"`
	Op          *string           `json:"op"`
	File        string            `json:"file,omitempty"`
	Line        int               `json:"line,omitempty"`
	Stale       bool              `json:"stale,omitempty"`
	Locals      map[string]string `json:"locals,omitzero"`
	Stack       []string          `json:"stack"`
	Frames      []string          `json:"frames"`
	Bindings    []StateBinding    `json:"bindings"`
	Value       string            `json:"value,omitempty"`
	Error       string            `json:"error,omitempty"`
	Unsupported string            `json:"unsupported,omitempty"`
}

// StateBinding is a dynamic binding. A value is null where there is none.
type StateBinding struct {
	Symbol  string  `json:"symbol"`
	Value   *string `json:"value"`
	Shadows *string `json:"shadows"`
}

// State describes the machine and the frame at an index, which may be -1. The
// clock and the outcome are left for the caller.
func (w Viewer) State(selected int) State {
	state := State{Within: w.M.Activity(), Stack: []string{}, Frames: []string{}, Bindings: []StateBinding{}}
	if selected >= 0 {
		f := w.M.Frame(selected)
		if state.Function = new(w.FrameName(f)); f.Kind == vm.CodeFrame {
			state.PC, state.Op = new(inspect.PCOf(f)), new(f.Code.Instructions()[f.Index].Op.String())
			w.addLine(&state, f)
		}
		for _, v := range inspect.StackOf(f) {
			state.Stack = append(state.Stack, w.M.Prin1(v))
		}
	}
	for _, index := range w.Calls() {
		state.Frames = append(state.Frames, w.FrameName(w.M.Frame(index)))
	}
	for _, b := range w.Bindings() {
		if b.Symbol != nil {
			state.Bindings = append(state.Bindings, StateBinding{b.Symbol.Name(), w.printBound(b.Current), w.printBound(b.Value)})
		}
	}
	return state
}

func (w Viewer) addLine(state *State, f vm.Frame) {
	m := w.SourceOf(f.Func)
	if state.Stale = errors.Is(m.Err, srcmap.ErrStale); m.Code == nil {
		return
	}
	state.File, state.Line, state.Locals = m.Code.File, m.Code.Span(f.Index).Line, map[string]string{}
	for _, l := range w.Locals(f) {
		if l.Value != lisp.Unbound {
			state.Locals[l.Name] = w.M.Prin1(l.Value)
		}
	}
}

func (w Viewer) printBound(v lisp.Value) *string {
	if v == lisp.Unbound {
		return nil
	}
	return new(w.M.Prin1(v))
}

package session

import (
	"errors"

	"elcdbg/internal/source/srcmap"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// State is a position as scripts read it. Values are printed whole, as by prin1.
type State struct {
	Clock       int64             `json:"clock"`
	Stop        Reason            `json:"stop"`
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

// State describes the present position and the selected frame.
func (s *Session) State() State {
	r := s.run
	state := State{Clock: s.position().Clock, Stop: s.stop.Reason, Stack: []string{}, Frames: []string{}, Bindings: []StateBinding{}}
	if f, ok := s.selectedFrame(); ok {
		if state.Function = new(r.frameName(f)); f.Kind == vm.CodeFrame {
			state.PC, state.Op = new(pcOf(f)), new(f.Code.Instructions()[f.Index].Op.String())
			r.addLine(&state, f)
		}
		for _, v := range stackOf(f) {
			state.Stack = append(state.Stack, r.m.Prin1(v))
		}
	}
	for _, index := range r.calls() {
		state.Frames = append(state.Frames, r.frameName(r.m.Frame(index)))
	}
	for _, b := range r.bindings() {
		if b.Symbol != nil {
			state.Bindings = append(state.Bindings, StateBinding{b.Symbol.Name(), r.printBound(b.value), r.printBound(b.Value)})
		}
	}
	r.addOutcome(&state)
	return state
}

func (r *run) addLine(state *State, f vm.Frame) {
	m := r.sourceOf(f.Func)
	if state.Stale = errors.Is(m.err, srcmap.ErrStale); m.code == nil {
		return
	}
	state.File, state.Line, state.Locals = m.code.File, m.code.Span(f.Index).Line, map[string]string{}
	for _, l := range r.locals(f) {
		if l.value != lisp.Unbound {
			state.Locals[l.name] = r.m.Prin1(l.value)
		}
	}
}

func (r *run) printBound(v lisp.Value) *string {
	if v == lisp.Unbound {
		return nil
	}
	return new(r.m.Prin1(v))
}

func (r *run) addOutcome(state *State) {
	p := r.here()
	condition, failed := p.condition()
	lacking, isLacking := errors.AsType[*vm.UnsupportedError](p.err)
	switch {
	case failed || p.kind == vm.Signalled:
		state.Error = r.m.Prin1(condition)
	case isLacking:
		state.Unsupported = lacking.Name
	case state.Stop == Failed:
		state.Error = p.err.Error()
	case state.Stop == Finished:
		state.Value = r.m.Prin1(p.value)
	case state.Stop == Ready:
		// To a script, loading was the run.
		state.Stop, state.Value = Finished, "t"
	}
}

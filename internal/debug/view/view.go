// Package view describes a paused machine in plain data, for any front end.
package view

import (
	"elcdbg/breakpoints"
	"elcdbg/internal/debug/inspect"
	"elcdbg/vm"
)

// A Viewer describes a program. All but Program is for listings, and may be left out.
type Viewer struct {
	*inspect.Program

	Breaks   []breakpoints.Breakpoint
	Matcher  *breakpoints.Matcher
	Findings []PlacedFinding
	// Counts, if set, says how often each instruction of some code has run.
	Counts func(*vm.Code) []int64
	Limple bool
}

// Snapshot describes the machine and the frame at an index, which may be -1, and marks
// what differs from the past. What only a session knows is left for the caller.
func (w Viewer) Snapshot(selected int, past Past) *Snapshot {
	snap := &Snapshot{
		File: w.FileName(), Emacs: w.Setup.Release(), Mapping: w.Maps.On,
		Bindings: w.viewBindings(past.bindings), Handlers: w.viewHandlers(),
	}
	for i, b := range w.Bindings() {
		snap.Bindings[i].Own = b.Frame == selected
	}
	for _, f := range w.Findings {
		if f.PC < 0 && w.FileFunction(f.Function) == nil { // No listing can show it.
			snap.Findings = append(snap.Findings, f.Finding)
		}
	}
	var f vm.Frame
	if selected >= 0 {
		f = w.M.Frame(selected)
		snap.Stack, snap.Explanation = w.viewStack(selected, past), w.explain(selected)
	}
	for n, index := range w.Calls() {
		snap.Frames = append(snap.Frames, w.viewFrame(w.M.Frame(index), n < framesWithArgs || index == selected))
		if index == selected {
			snap.Selected = n
		}
	}
	if f.Kind == vm.CodeFrame {
		snap.Code, snap.Locals = w.viewRunning(f), w.viewLocals(f)
	}
	snap.Buffer = w.viewBuffer(f, past.buffer)
	return snap
}

package session

import (
	"errors"
	"slices"

	"elcdbg/internal/debug/history"
	"elcdbg/internal/debug/inspect"
	"elcdbg/internal/debug/view"
	"elcdbg/vm"
)

// viewer describes the present machine, short of what takes time to find out.
func (s *Session) viewer() view.Viewer {
	return view.Viewer{Program: s.program(), Breaks: s.plain(), Matcher: s.h.Matcher(), Counts: s.h.Counts(), Limple: s.limple}
}

func (s *Session) viewerWithFindings() view.Viewer {
	w := s.viewer()
	w.Findings = s.checkup.soFar()
	return w
}

// Snapshot describes the present position.
func (s *Session) Snapshot() *view.Snapshot {
	snap := s.viewerWithFindings().Snapshot(s.selected, s.previous)
	snap.Stop, snap.Progress, snap.Output = s.Stop(), s.position(), s.h.Output()
	snap.Displays, snap.Breakpoints = append(snap.Displays, s.displays...), s.Breakpoints()
	snap.Stages, snap.Run, snap.Blaming = s.stages.byFunction, s.runs, s.trail.blame != nil || s.trail.text != nil
	if calls := s.h.Calls(); len(calls) > 0 {
		snap.Expr = calls[len(calls)-1]
	}
	return snap
}

func (s *Session) position() view.Progress {
	if !s.h.Here().Active {
		return view.Progress{}
	}
	base, furthest := s.h.Start().Clock, s.h.Furthest()
	at := view.Progress{Clock: s.h.Shown().Clock - base, Ended: furthest.Part == history.Ending}
	if at.Furthest = max(at.Clock, furthest.Clock-base); furthest == s.h.Here().Moment {
		at.Furthest = at.Clock
	}
	return at
}

// State describes the present position and the selected frame.
func (s *Session) State() view.State {
	state, p := s.viewer().State(s.selected), s.h.Here()
	state.Clock, state.Stop = s.position().Clock, s.stop.Reason
	condition, failed := p.Condition()
	lacking, isLacking := errors.AsType[*vm.UnsupportedError](p.Err)
	switch {
	case failed || p.Kind == vm.Signalled:
		state.Error = s.machine().Prin1(condition)
	case isLacking:
		state.Unsupported = lacking.Name
	case state.Stop == view.Failed:
		state.Error = p.Err.Error()
	case state.Stop == view.Finished:
		state.Value = s.machine().Prin1(p.Value)
	case state.Stop == view.Ready:
		// To a script, loading was the run.
		state.Stop, state.Value = view.Finished, "t"
	}
	return state
}

// Listing returns the code of a function, which need not be running.
func (s *Session) Listing(name string) (*view.Code, error) {
	return s.viewerWithFindings().Listing(name)
}

// Functions lists those of the file and its package; see view.Viewer.Functions.
func (s *Session) Functions() []view.Function {
	if s.config.Offers != nil {
		return slices.Clone(s.config.Offers)
	}
	return s.viewer().Functions()
}

// Defined reports whether some function or code object has that name.
func (s *Session) Defined(name string) bool { return s.program().Defined(name) }

// FunctionNames lists, in no order, the names that Defined accepts.
func (s *Session) FunctionNames() []string { return s.program().FunctionNames() }

// VariableNames lists, in no order, the variables that an expression can use.
func (s *Session) VariableNames() []string {
	f, _ := s.selectedFrame()
	return s.program().VariableNames(f)
}

// ToggleLimple switches whether each Code has its LIMPLE, and reports whether it now has.
func (s *Session) ToggleLimple() bool {
	s.limple = !s.limple
	return s.limple
}

// ToggleCounts switches the counting of each instruction, and reports whether it is now on.
func (s *Session) ToggleCounts() (bool, error) {
	s.h.Calm()
	err := s.orReturn(s.h.Count(s.h.Counts() == nil))
	s.selected = min(s.selected, s.machine().Depth()-1)
	return s.h.Counts() != nil, err
}

// UseSource has source maps built from now on, as they are needed, and tries
// again those that failed. The error says why the code in view has no source.
func (s *Session) UseSource() error {
	if s.config.MapOf == nil && s.config.Saved == nil {
		return errors.New("there is no source for this program")
	}
	p := s.program()
	p.UseMaps()
	s.h.Calm()
	s.placeLines()
	s.updateDisplays()
	if f, _ := s.selectedFrame(); f.Kind == vm.CodeFrame {
		if m := p.SourceOf(f.Func); m.File == nil || m.File.Err != nil {
			return m.Err
		}
	} else if p.Setup.File() != nil {
		return p.SourceFile(inspect.OwnFile).Err
	}
	return nil
}

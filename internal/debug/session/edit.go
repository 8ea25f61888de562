package session

import (
	"errors"
	"slices"

	"elcdbg/internal/debug/history"
	"elcdbg/vm"
)

func (s *Session) amend(e history.Edit) error {
	s.prepare()
	s.runs++
	return s.orReturn(s.h.Amend(e))
}

// Set gives a stack slot, an argument or a variable the value of expr.
func (s *Session) Set(target, expr string) error {
	if err := s.amend(history.Edit{Kind: history.Assign, Frame: s.selected, Target: target, Expr: expr}); err != nil {
		return err
	}
	s.stop.Notes = nil
	s.updateDisplays()
	return nil
}

// Return makes the selected frame return the value of expr. At an unsupported
// stop that is the primitive's frame, unless the user chose another.
func (s *Session) Return(expr string) error {
	frame := s.selected
	if s.h.Here().Kind == vm.Lacking && !s.chosen {
		frame = s.machine().Depth() - 1
	}
	if frame < 0 {
		return errNoFrame
	}
	if err := s.amend(history.Edit{Kind: history.Leave, Frame: frame, Expr: expr}); err != nil {
		return err
	}
	left, phase := false, s.h.Here().Phase
	g := s.h.Forward(nil)
	g.Level, g.Reached = frame, func(p *history.Point) bool {
		if left = left || slices.ContainsFunc(p.Left, func(d history.Departure) bool { return d.Frame <= frame }); left {
			g.Level = -1
		}
		return (left || p.Phase > phase) && p.IsStep()
	}
	_, err := s.move(g)
	return err
}

// Skip abandons the top-level form that is loading, and goes on with the next.
func (s *Session) Skip() (err error) {
	s.prepare()
	switch p := s.h.Here(); {
	case p.Phase > 0 || p.Part == history.Ending:
		return errors.New("no form is loading")
	case p.Part == history.Inside && p.Form != nil:
		err = s.h.Omit(p.Form.Number)
		s.beginUnlessHalted()
		return err
	case p.Kind == vm.Failed:
		// An error may as well unwind the form itself, which runs its cleanups.
		err = s.orReturn(s.h.MakeLive())
	default:
		err = s.amend(history.Edit{Kind: history.SkipForm})
	}
	if err == nil {
		s.begin()
	}
	return err
}

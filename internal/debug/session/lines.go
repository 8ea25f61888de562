package session

import (
	"elcdbg/internal/debug/history"
	"elcdbg/internal/debug/inspect"
	"elcdbg/internal/source/srcmap"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// A lineWalk decides where a motion by lines ends.
type lineWalk struct {
	// Where it starts. The file is nil in code with no source.
	file    *inspect.SourceFile
	line    int
	depth   int
	entered int64

	inPreparation bool
	codes         map[*lisp.String]*srcmap.Code // nil for what is passed over
}

func (s *Session) startWalk() (*lineWalk, error) {
	if !s.maps.On {
		return nil, inspect.ErrSourceOff
	}
	s.h.Calm()
	w := &lineWalk{inPreparation: s.h.Here().Preparing, codes: map[*lisp.String]*srcmap.Code{}}
	if f, _ := s.selectedFrame(); f.Kind == vm.CodeFrame {
		if m := s.program().SourceOf(f.Func); m.Code != nil {
			w.file, w.line, w.depth, w.entered = m.File, m.Code.Span(f.Index).Line, s.selected+1, f.Entered
		}
	}
	return w, nil
}

// ends reports whether an instruction starts another line, or a line of another frame.
func (w *lineWalk) ends(r *inspect.Program, p *history.Point) bool {
	if p.Preparing && !w.inPreparation {
		return false
	}
	code := w.codeOf(r, p.Function)
	if code == nil || !code.IsStep(p.Index) {
		return false
	}
	line := code.Span(p.Index).Line
	return line > 0 && (line != w.line || p.Depth != w.depth || p.Entered != w.entered)
}

// codeOf passes over Emacs's own library, but for the file that the walk starts in.
func (w *lineWalk) codeOf(r *inspect.Program, f *lisp.Func) *srcmap.Code {
	code, known := w.codes[inspect.CodeText(f)]
	if known {
		return code
	}
	if r.IsEmacsOwn(f) {
		code = r.CodeIn(w.file, f)
	} else {
		code = r.SourceOf(f).Code
	}
	w.codes[inspect.CodeText(f)] = code
	return code
}

// StepLine runs to the start of another source line, which may be in a call.
func (s *Session) StepLine() error {
	w, err := s.startWalk()
	if err == nil {
		_, err = s.move(s.h.Forward(func(p *history.Point) bool { return p.IsStep() && w.ends(s.program(), p) }))
	}
	return err
}

// NextLine runs to the start of another line of the selected frame or, if that
// is left, of a caller.
func (s *Session) NextLine() error {
	if s.selected < 0 {
		return s.StepLine()
	}
	w, err := s.startWalk()
	if err == nil {
		g, _ := s.within(s.selected+1, func(p *history.Point) bool { return w.ends(s.program(), p) })
		_, err = s.move(g)
	}
	return err
}

// PreviousLine goes back to the start of the line before, in the selected frame or,
// from its first line, in a caller.
func (s *Session) PreviousLine() error {
	if s.selected < 0 {
		return s.Back(1)
	}
	w, err := s.startWalk()
	if err != nil {
		return err
	}
	return s.retreat(func() (history.Moment, bool, error) {
		end, line, found, err := s.lastOfOtherLine(w, s.selected+1)
		if err != nil || !found {
			return end, found, err
		}
		if err := s.h.Seek(end); err != nil {
			return end, false, err
		}
		// That line starts after the last instruction of any other.
		from, _, found, err := s.lastOfOtherLine(line, line.depth)
		if !found {
			from = s.h.Start()
		}
		if err == nil {
			err = s.h.Seek(from)
		}
		if err != nil || line.isOn(s.program(), s.h.Here()) {
			return from, true, err
		}
		g := s.h.Towards(end)
		arrived := g.Reached
		g.From, g.Level, g.Reached = 0, line.depth, func(p *history.Point) bool { return arrived(p) || line.isOn(s.program(), p) }
		s.h.Advance(g)
		return s.h.Here().Moment, true, nil
	})
}

// isOn reports whether an instruction is a step on the line, and in the frame, where w starts.
func (w *lineWalk) isOn(r *inspect.Program, p *history.Point) bool {
	if !p.IsStep() || p.Depth != w.depth || p.Entered != w.entered {
		return false
	}
	code := w.codeOf(r, p.Function)
	return code != nil && code.IsStep(p.Index) && code.Span(p.Index).Line == w.line
}

// lastOfOtherLine finds the last instruction at which w would end in the oldest level
// frames, short of those that have returned. It returns a walk that starts there.
func (s *Session) lastOfOtherLine(w *lineWalk, level int) (at history.Moment, there *lineWalk, found bool, err error) {
	r, thread := s.program(), s.machine().Thread()
	entered := make([]int64, level)
	for i := range entered {
		entered[i] = r.M.Frame(i).Entered
	}
	at, found, err = s.h.LastInstruction(entered[0], level, func(p *history.Point) bool {
		if p.Thread != thread || p.Depth > level || p.Entered != entered[p.Depth-1] || !w.ends(r, p) {
			return false
		}
		next := *w
		next.line, next.depth, next.entered, there = w.codeOf(r, p.Function).Span(p.Index).Line, p.Depth, p.Entered, &next
		return true
	})
	return at, there, found, err
}

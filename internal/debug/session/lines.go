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

package session

import (
	"elcdbg/internal/source/srcmap"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// A lineWalk decides where a motion by lines ends.
type lineWalk struct {
	// Where it starts. The file is nil in code with no source.
	file    *sourceFile
	line    int
	depth   int
	entered int64

	inPreparation bool
	codes         map[*lisp.String]*srcmap.Code // nil for what is passed over
}

func (s *Session) startWalk() (*lineWalk, error) {
	if !s.config.Source {
		return nil, errSourceOff
	}
	s.calm()
	w := &lineWalk{inPreparation: s.run.here().preparing, codes: map[*lisp.String]*srcmap.Code{}}
	if f, _ := s.selectedFrame(); f.Kind == vm.CodeFrame {
		if m := s.run.sourceOf(f.Func); m.code != nil {
			w.file, w.line, w.depth, w.entered = m.file, m.code.Span(f.Index).Line, s.selected+1, f.Entered
		}
	}
	return w, nil
}

// ends reports whether an instruction starts another line, or a line of another frame.
func (w *lineWalk) ends(r *run, p *point) bool {
	if p.preparing && !w.inPreparation {
		return false
	}
	code := w.codeOf(r, p.function)
	if code == nil || !code.IsStep(p.index) {
		return false
	}
	line := code.Span(p.index).Line
	return line > 0 && (line != w.line || p.depth != w.depth || p.entered != w.entered)
}

// codeOf passes over Emacs's own library, but for the file that the walk starts in.
func (w *lineWalk) codeOf(r *run, f *lisp.Func) *srcmap.Code {
	code, known := w.codes[codeText(f)]
	if known {
		return code
	}
	if r.isEmacsOwn(f) {
		code = r.codeIn(w.file, f)
	} else {
		code = r.sourceOf(f).code
	}
	w.codes[codeText(f)] = code
	return code
}

// StepLine runs to the start of another source line, which may be in a call.
func (s *Session) StepLine() error {
	w, err := s.startWalk()
	if err == nil {
		_, err = s.move(s.forward(func(r *run, p *point) bool { return p.isInstruction() && r.active && w.ends(r, p) }))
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
		g, _ := s.within(s.selected+1, func(p *point) bool { return w.ends(s.run, p) })
		_, err = s.move(g)
	}
	return err
}

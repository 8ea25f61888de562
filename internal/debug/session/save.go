package session

import (
	"context"

	"elcdbg/internal/debug/history"
	"elcdbg/internal/debug/inspect"
)

// Save writes the run, as far as it has been, to a file. It reports whether that holds
// parts of a capture.
func (s *Session) Save(path string) (private bool, err error) {
	s.h.Calm()
	if p := s.program(); p.Maps.On && p.Setup.File() != nil {
		p.SourceFile(inspect.OwnFile)
	}
	run, err := s.h.Account()
	if err != nil {
		return false, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	s.saving.Store(&cancel)
	if private = run.Setup.Captured(); private && s.config.Busy != nil {
		s.config.Busy("replaying the run, to leave out what it did not read of the capture")
	}
	return private, history.Save(ctx, run, path)
}

// recall takes in the breakpoints of a saved run.
func (s *Session) recall() {
	for _, b := range s.config.Saved.Breakpoints {
		if s.program().CheckSpec(b.Spec) == nil {
			s.insert(b)
		}
	}
}

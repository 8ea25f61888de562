package session

import "elcdbg/internal/debug/view"

// Processes lists the run's processes as they are at the present, and what it has been refused.
func (s *Session) Processes() (list []view.Process, refused []string) {
	return s.viewer().Processes(), s.machine().Refusals()
}

// Threads lists the run's threads as they are at the present.
func (s *Session) Threads() []view.Thread { return s.viewer().Threads() }

package session

import "elcdbg/internal/analysis/paste"

// expression returns the call that text asks for, which may be byte-code from a
// backtrace, and what the user should know of that.
func (s *Session) expression(text string) (expr string, notes []string, err error) {
	paths := s.setup.Given()
	if file := s.setup.File(); file != nil && file.Name != "-" {
		paths = append(paths, file.Name)
	}
	expr, notes, err = paste.Call{Text: text, Paths: paths, IsCondition: func(name string) bool {
		symbol := s.run.symbol(name)
		return symbol != nil && s.run.m.Get(symbol.Value(), symErrorConditions).IsTrue()
	}}.Expression()
	if err == nil {
		err = checkSyntax(expr)
	}
	return expr, notes, err
}

func (s *Session) noteAll(notes []string) { s.stop.Notes = append(s.stop.Notes, notes...) }

package command

import (
	"slices"
	"strings"

	"elcdbg/internal/debug/session"
	"elcdbg/vm/bytecode"
)

// A completer lists the words that may stand in a command's arguments.
type completer func(s *session.Session) []string

// WordStart returns the offset of the last word of line.
func WordStart(line string) int { return strings.LastIndexAny(line, " \t('`,[") + 1 }

// Complete returns, in order, the lines that finish the last word of line.
func Complete(s *session.Session, line string) []string {
	start := WordStart(line)
	head, word := line[:start], line[start:]
	source := commands
	if name, _ := cutWord(head); name != "" {
		c, err := lookup(name)
		if err != nil || c.complete == nil {
			return nil
		}
		source = c.complete
	}
	var found []string
	for _, candidate := range source(s) {
		if strings.HasPrefix(candidate, word) {
			found = append(found, head+candidate)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func commands(*session.Session) []string { return names() }

func functions(s *session.Session) []string { return s.FunctionNames() }

func variables(s *session.Session) []string { return s.VariableNames() }

func symbols(s *session.Session) []string { return append(functions(s), variables(s)...) }

func places(s *session.Session) []string {
	words := append(functions(s), "signal", "throw", "mutation")
	for _, op := range bytecode.Ops() {
		words = append(words, "op:"+op.String())
	}
	return words
}

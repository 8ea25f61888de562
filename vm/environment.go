package vm

import (
	"bytes"
	"maps"
	"slices"

	"elcdbg/vm/lisp"
)

// leftOut stands in a saved log for a variable that the run did not read. Its place
// is kept, as Lisp that walks the list counts on the clock.
const leftOut = "(left out)"

// variables is the environment in which a run started.
type variables struct {
	entries []string // NAME=VALUE
	read    []bool
	others  map[string]bool // the names that a sealed run has read elsewhere, as in a capture
}

func (v *variables) othersRead() []string {
	if v == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(v.others))
}

func (v *variables) shared() (entries []string) {
	for i := 0; v != nil && i < len(v.entries); i++ {
		if entries = append(entries, leftOut); v.read[i] {
			entries[i] = v.entries[i]
		}
	}
	return entries
}

// Environment returns the NAME=VALUE entries with which the run starts: the given
// ones, unless the log has its own. Whatever looks into one must call UseVariable.
func (m *Machine) Environment(given []string) []lisp.Value {
	log := m.config.Log
	if log != nil {
		if log.variables == nil {
			log.variables = &variables{given, make([]bool, len(given)), map[string]bool{}}
		}
		given = log.variables.entries
		m.config.variables = make(map[*lisp.String]int, len(given))
	}
	entries := make([]lisp.Value, len(given))
	for i, entry := range given {
		if entries[i] = lisp.Str(entry); log != nil {
			m.config.variables[entries[i].Str()] = i
		}
	}
	return entries
}

// UseVariable notes that the run has read s, if that is an entry of the Environment,
// or looks like one.
func (m *Machine) UseVariable(s *lisp.String) {
	if m.config.variables == nil || m.looking {
		return
	}
	const longestName = 128
	v := m.config.Log.variables
	if i, ok := m.config.variables[s]; ok {
		v.read[i] = true
	} else if name, _, ok := bytes.Cut(s.Bytes()[:min(len(s.Bytes()), longestName)], []byte("=")); ok && m.config.Log.sealed {
		v.others[string(name)] = true
	}
}

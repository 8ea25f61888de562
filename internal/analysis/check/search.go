package check

import (
	"bytes"
	"maps"
	"os"
	"slices"
	"strings"

	"elcdbg/internal/analysis/survey"
	"elcdbg/internal/source/compile"
	"elcdbg/loader"
)

// unknownNames returns the names in the units that no library read so far defines.
func (w *world) unknownNames(units []*unit) map[string]bool {
	names := map[string]bool{}
	variable := func(name string) {
		if bound, _ := w.emacs.variable(name); !bound && len(w.librariesThat(defines, name)) == 0 {
			names[name] = true
		}
	}
	for _, u := range units {
		for _, c := range u.calls {
			if c.name != "" && w.emacs.function(c.name) == nil && w.functions[c.name] == nil {
				place, _ := placeOfSetter(c.name)
				names[place] = true
			}
		}
		for _, a := range u.accesses {
			if u.uses[a.name]&binds == 0 {
				variable(a.name)
			}
		}
		for _, d := range u.deeds {
			if d.kind == probes && d.in.family.expands && w.emacs.function(d.name) == nil && w.functions[d.name] == nil {
				variable(d.name)
			}
		}
		for _, b := range u.suspicious {
			if strings.Contains(b.Name, "-") { // as the names of a library's variables do
				variable(b.Name)
			}
		}
	}
	return names
}

// search reads each library on the load path whose text may define one of the
// names. That is far quicker than reading them all.
func (w *world) search(names map[string]bool) {
	if len(names) == 0 {
		return
	}
	var files []string
	for _, folder := range w.folders {
		for _, file := range slices.Sorted(maps.Values(w.list(folder))) {
			if w.libraries[keyOf(file)] == nil && strings.Contains(file[max(0, len(file)-len(".elc.gz")):], ".el") {
				files = append(files, file)
			}
		}
	}
	var wanted sieve
	wanted.fill(names)
	w.read(slices.Collect(survey.Map(files, func(file string) string {
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
			return ""
		}
		if text, err := loader.ReadFile(file); err != nil || !wanted.mayBeDefinedIn(text, compile.IsSource(file)) {
			return ""
		}
		return file
	})))
}

// sieve tells quickly whether a word is among some names.
type sieve struct {
	names map[string]bool
	// lengths has a bit for the length of each name, by its first byte.
	lengths [256]uint64
}

func (s *sieve) fill(names map[string]bool) {
	s.names = names
	for name := range names {
		if name != "" {
			s.lengths[name[0]] |= 1 << (len(name) % 64)
		}
	}
}

// plainDefinitions start the top-level forms that define only the word after them.
var plainDefinitions = [][]byte{[]byte("(defalias "), []byte("(defvar "), []byte("(defconst ")}

// mayBeDefinedIn relies on the compiler's writing each top-level form on a line.
func (s *sieve) mayBeDefinedIn(text []byte, isSource bool) bool {
	for line := range bytes.Lines(text) {
		if isSource {
			line = bytes.TrimSpace(line)
		}
		if len(line) == 0 || line[0] != '(' {
			continue
		}
		words := len(line)
		if isSource || slices.ContainsFunc(plainDefinitions, func(start []byte) bool { return bytes.HasPrefix(line, start) }) {
			words = 2
		}
		if s.among(line, words) {
			return true
		}
	}
	return false
}

var delimiters = func() (is [256]bool) {
	for _, b := range []byte(" \t\r\n()[]'#\"") {
		is[b] = true
	}
	return is
}()

// among reports whether one of the first words of a line is a name.
func (s *sieve) among(line []byte, words int) bool {
	for start := 0; start < len(line) && words > 0; start++ {
		end := start
		for end < len(line) && !delimiters[line[end]] {
			end++
		}
		if word := line[start:end]; end > start {
			if s.lengths[word[0]]>>(len(word)%64)&1 != 0 && s.names[string(word)] {
				return true
			}
			start, words = end, words-1
		}
	}
	return false
}

package check

import (
	"maps"
	"os"
	"slices"
	"time"

	"elcdbg/internal/analysis/check/outline"
)

// linkFamilies notes which definitions of the file call which.
func (s *scanner) linkFamilies() {
	for _, c := range s.calls {
		from, to := c.in.family, s.families[c.name]
		if to != nil && to != from && !to.expands && !slices.Contains(from.callees, to) {
			from.callees, to.callers = append(from.callees, to), append(to.callers, from)
		}
	}
	for _, l := range s.lists {
		for part := range outline.Parts(l.list) {
			if f := s.families[part.Name()]; f != nil {
				f.mentioned = true
			}
		}
	}
	for name, f := range s.families {
		f.mentioned = f.mentioned || s.mentions[name] > 0
	}
}

// reach returns f, and all that a relation leads to from it.
func (f *family) reach(next func(*family) []*family) []*family {
	all, seen := []*family{f}, map[*family]bool{f: true}
	for i := 0; i < len(all); i++ {
		for _, other := range next(all[i]) {
			if !seen[other] {
				seen[other], all = true, append(all, other)
			}
		}
	}
	return all
}

func calleesOf(f *family) []*family { return f.callees }
func callersOf(f *family) []*family { return f.callers }

// onlyExpands reports whether f is a macro, or is there for macros alone to call.
func (f *family) onlyExpands() bool {
	return !slices.ContainsFunc(f.reach(callersOf), func(other *family) bool {
		return !other.expands && (other.mentioned || other.command || other.callers == nil)
	})
}

// callsFrom returns the names that a definition calls or, for any other owner, that the file does.
func (j *judge) callsFrom(owner string) map[string]bool {
	if j.called == nil {
		j.called = map[string]map[string]bool{"": {}}
		for _, c := range j.calls {
			owner := c.in.family.owner
			if j.called[owner] == nil {
				j.called[owner] = map[string]bool{}
			}
			j.called[owner][c.name], j.called[""][c.name] = true, true
		}
	}
	if d := j.written[owner]; d == nil || !d.Plain {
		owner = ""
	}
	return j.called[owner]
}

// isAlwaysCalled reports whether a name is that of a library's function, which the
// compiler leaves a call of wherever the source has one.
func (j *judge) isAlwaysCalled(name string) bool {
	list, _ := j.definitions(name)
	return len(list) > 0 && !slices.ContainsFunc(list, func(d *definition) bool {
		return d.kind != isFunction || d.library == nil || d.library.inlined[name] || j.isBundled(d.library) || !d.hasArity || sourceOf(d.library.file) == d.library.file
	})
}

// heads returns the names that start the forms of the source, in order.
func (j *judge) heads() []string {
	if j.source == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(j.source.Heads))
}

// isWrittenIn reports whether the source of a definition has a call of a function.
func (j *judge) isWrittenIn(owner, function string) bool {
	return slices.ContainsFunc(j.source.Heads[function], func(form int32) bool { return j.source.Owners[form-1] == owner })
}

// inForm returns the place of a name in a top-level form of the source.
func (j *judge) inForm(form int, name string) place {
	at := place{pc: NoPC, anchor: outline.Anchor{Form: form, Symbol: name}}
	if 0 < form && form <= len(j.source.Owners) {
		if f := j.families[j.source.Owners[form-1]]; f != nil {
			at.in = f.root
		}
	}
	return at
}

// seenByCompiler reports whether building the unit alone loads a library.
func (v *view) seenByCompiler(l *library) bool { return v.loaded[l] || v.compiling[l] }

// changedSince reports whether a library was written after the unit was compiled.
func (j *judge) changedSince(l *library) bool {
	compiled, err := os.Stat(j.path)
	return err == nil && !j.isBundled(l) && writtenAt(l.file).After(compiled.ModTime())
}

// writtenAt returns the time of a library's source or, with none, of its file.
func writtenAt(file string) time.Time {
	if source := sourceOf(file); source != "" {
		file = source
	}
	info, err := os.Stat(file)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

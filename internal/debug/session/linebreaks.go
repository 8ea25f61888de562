package session

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"elcdbg/breakpoints"
	"elcdbg/loader"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

var symLoadPath = lisp.Known("load-path")

// findCompiled returns the compiled file whose source a breakpoint names: the
// file being debugged, one that is loaded, or one on the load path.
func (s *Session) findCompiled(source string) (compiled string, err error) {
	wanted := filepath.Clean(strings.TrimSuffix(source, ".gz"))
	absolute, _ := filepath.Abs(wanted)
	isWanted := func(name string) bool {
		name, _ = filepath.Abs(strings.TrimSuffix(strings.TrimSuffix(name, ".gz"), "c"))
		return name == absolute || strings.HasSuffix(name, string(filepath.Separator)+wanted)
	}
	if own := s.setup.File(); own != nil && isWanted(own.Name) {
		return ownFile, nil
	}
	s.run.catchUp()
	candidates := slices.DeleteFunc(slices.Sorted(maps.Keys(s.run.indexes)), func(name string) bool { return !isWanted(name) })
	for folder := range s.run.m.Value(symLoadPath).Items {
		if folder.IsString() {
			candidates = append(candidates, filepath.Join(folder.Str().String(), wanted+"c"))
		}
	}
	err = fmt.Errorf("no file called %s is loaded or on the load path", source)
	for _, name := range append(candidates, absolute+"c") {
		if _, missing := os.Stat(name); missing == nil {
			return filepath.ToSlash(name), nil
		} else if _, missing = os.Stat(strings.TrimSuffix(name, "c")); missing == nil {
			err = fmt.Errorf("%s is not compiled, so it has no instructions to stop at", source)
		}
	}
	return "", err
}

// settleLine moves a breakpoint on a line to where there is code, and says so.
// It leaves any other kind alone.
func (s *Session) settleLine(spec breakpoints.Spec) (breakpoints.Spec, error) {
	if spec.Kind != breakpoints.Line {
		return spec, nil
	} else if !s.config.Source {
		return spec, errSourceOff
	}
	compiled, err := s.findCompiled(spec.Name)
	if former := s.lineFiles[spec.Name]; err != nil && former != nil {
		compiled, err = former.compiled, nil // The program has yet to set its load path.
	}
	if err != nil {
		return spec, err
	}
	file := s.sourceFile(compiled)
	if file.err != nil {
		return spec, file.err
	}
	if other, err := s.findCompiled(baseName(spec.Name)); err == nil && other == compiled {
		spec.Name = baseName(spec.Name)
	}
	s.lineFiles[spec.Name] = file
	line, err := file.LineWithCode(spec.Line)
	if err != nil {
		return spec, err
	}
	if line != spec.Line {
		s.notice(fmt.Sprintf("%s:%d has no code of its own; the next line that has is %d", spec.Name, spec.Line, line))
	}
	spec.Line = line
	return spec, nil
}

// placeLines settles the breakpoints on lines afresh.
func (s *Session) placeLines() {
	before, changed := maps.Clone(s.lineFiles), false
	for _, b := range s.breaks {
		if b.Kind != breakpoints.Line {
			continue
		}
		was := b.Spec
		if b.Spec, b.unreachable = s.settleLine(s.followEdit(b.Spec, before[b.Name])); b.unreachable == nil {
			b.unreachable = s.whyNotReached(b.Spec)
		}
		if changed = changed || b.Spec != was; b.unreachable != nil && s.config.Source {
			s.notice(fmt.Sprintf("breakpoint %d: %v", b.id, b.unreachable))
		} else if b.Line != was.Line {
			s.notice(fmt.Sprintf("breakpoint %d has moved to line %d", b.id, b.Line))
		}
	}
	if s.epoch++; changed {
		s.breakpointsChanged()
	}
}

// followEdit keeps a breakpoint with its text, which was that of former.
func (s *Session) followEdit(spec breakpoints.Spec, former *sourceFile) breakpoints.Spec {
	if former != nil {
		if file := s.sourceFile(former.compiled); file.err == nil {
			spec.Line = lineAfterEdit(former.Lines, file.Lines, spec.Line)
		}
	}
	return spec
}

// lineAfterEdit returns the number that a line has in a later text. One that was
// changed keeps its place among the changed lines.
func lineAfterEdit(before, after []string, line int) int {
	index, shift := line-1, 0
	for _, d := range lcs.DiffLines(before, after) {
		switch {
		case index >= d.End:
			shift = d.ReplEnd - d.End
		case index >= d.Start:
			return max(d.ReplStart, min(d.ReplStart+index-d.Start, d.ReplEnd-1)) + 1
		}
	}
	return line + shift
}

// whyNotReached says why a settled breakpoint on a line may not fire.
func (s *Session) whyNotReached(spec breakpoints.Spec) (problem error) {
	if spec.Kind != breakpoints.Line {
		return nil
	}
	file := s.lineFiles[spec.Name]
	if file.scanned == nil {
		compiled, err := loader.OpenFile(file.compiled, nil)
		if err != nil {
			return err
		}
		file.scanned = compiled.Scan()
	}
	for _, name := range file.FunctionsAt(spec.Line) {
		problem = fmt.Errorf("%s is %w", name, file.Stale(file.scanned.File))
		f := file.scanned.Named(name)
		if f == nil {
			continue
		}
		if _, err := file.For(file.scanned.Heap, f); err != nil {
			continue
		}
		if f.Inline || f.Kind == loader.Macro {
			return fmt.Errorf("%s was expanded into its compiled callers, which never run this line", name)
		}
		return nil
	}
	return problem
}

// lineCoverage is coverage for a breakpoint on a line. It builds no map.
func (r *run) lineCoverage(spec breakpoints.Spec, f *lisp.Func) func(bytecode.Instruction) bool {
	code := r.codeIn(r.s.lineFiles[spec.Name], f)
	if code == nil || !r.isWithin(f, spec.In) {
		return nil
	}
	pcs := code.Entries(spec.Line)
	return func(in bytecode.Instruction) bool { return slices.Contains(pcs, int(in.PC)) }
}

func (s *Session) lineMarks(file *sourceFile) map[int]Mark {
	marks := map[int]Mark{}
	for _, b := range s.breaks {
		if other := s.lineFiles[b.Name]; b.Kind == breakpoints.Line && other != nil && other.Map != nil && other.File == file.File {
			if marks[b.Line] = max(marks[b.Line], MarkDisabled); !b.Disabled {
				marks[b.Line] = MarkEnabled
			}
		}
	}
	return marks
}

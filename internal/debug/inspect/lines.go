package inspect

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
	"elcdbg/vm/lisp"
)

var symLoadPath = lisp.Known("load-path")

// FindCompiled returns the compiled file whose source a breakpoint names: the
// file being debugged, one that is loaded, or one on the load path.
func (p *Program) FindCompiled(source string) (compiled string, err error) {
	wanted := filepath.Clean(strings.TrimSuffix(source, ".gz"))
	if p.Maps.Saved != nil {
		return p.findSaved(wanted)
	}
	absolute, _ := filepath.Abs(wanted)
	// Some package managers compile beside a link to the source.
	sameSource := func(name string) bool {
		one, err := os.Stat(name)
		other, otherErr := os.Stat(absolute)
		return err == nil && otherErr == nil && os.SameFile(one, other)
	}
	isWanted := func(name string) bool {
		name, _ = filepath.Abs(strings.TrimSuffix(strings.TrimSuffix(name, ".gz"), "c"))
		return name == absolute || sameSource(name) || strings.HasSuffix(name, string(filepath.Separator)+wanted)
	}
	if own := p.Setup.File(); own != nil && isWanted(own.Name) {
		return OwnFile, nil
	}
	p.catchUp()
	candidates := slices.DeleteFunc(slices.Sorted(maps.Keys(p.indexes)), func(name string) bool { return !isWanted(name) })
	for folder := range p.M.Value(symLoadPath).Items {
		if folder.IsString() {
			candidates = append(candidates, filepath.Join(folder.Str().String(), wanted+"c"))
			if link := filepath.Join(folder.Str().String(), filepath.Base(wanted)); sameSource(link) {
				candidates = append(candidates, link+"c")
			}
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

// findSaved takes the file whose name ends most like source, as the run may be from another computer.
func (p *Program) findSaved(source string) (compiled string, err error) {
	parts := func(name string) []string {
		parts := strings.FieldsFunc(strings.TrimSuffix(name, ".gz"), func(c rune) bool { return c == '/' || c == '\\' })
		slices.Reverse(parts)
		return parts
	}
	wanted, best := parts(source), 0
	for _, key := range slices.Sorted(maps.Keys(p.Maps.Saved)) {
		saved, alike := parts(p.Maps.Saved[key].File), 0
		for alike < min(len(saved), len(wanted)) && saved[alike] == wanted[alike] {
			alike++
		}
		if alike > best {
			compiled, best = key, alike
		}
	}
	if best == 0 {
		return "", fmt.Errorf("%s: %w", source, errNotSaved)
	}
	return compiled, nil
}

// SettleLine moves a breakpoint on a line to where there is code.
// It leaves any other kind alone.
func (p *Program) SettleLine(spec breakpoints.Spec) (breakpoints.Spec, error) {
	if spec.Kind != breakpoints.Line {
		return spec, nil
	} else if !p.Maps.On {
		return spec, ErrSourceOff
	}
	compiled, err := p.FindCompiled(spec.Name)
	if former := p.Maps.lines[spec.Name]; err != nil && former != nil {
		compiled, err = former.compiled, nil // The program has yet to set its load path.
	}
	if err != nil {
		return spec, err
	}
	file := p.SourceFile(compiled)
	if file.Err != nil {
		return spec, file.Err
	}
	if other, err := p.FindCompiled(BaseName(spec.Name)); err == nil && other == compiled {
		spec.Name = BaseName(spec.Name)
	}
	if p.Maps.lines == nil {
		p.Maps.lines = map[string]*SourceFile{}
	}
	p.Maps.lines[spec.Name] = file
	line, err := file.LineWithCode(spec.Line)
	if err != nil {
		return spec, err
	}
	spec.Line = line
	return spec, nil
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

// WhyNotReached says why a settled breakpoint on a line may not fire.
func (p *Program) WhyNotReached(spec breakpoints.Spec) (problem error) {
	if spec.Kind != breakpoints.Line {
		return nil
	}
	file := p.Maps.lines[spec.Name]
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

// FollowEdit keeps a settled breakpoint on a line with its text, after the source has changed.
func (p *Program) FollowEdit(spec breakpoints.Spec) breakpoints.Spec {
	if former := p.Maps.lines[spec.Name]; former != nil {
		if file := p.SourceFile(former.compiled); file.Err == nil {
			spec.Line = lineAfterEdit(former.Lines, file.Lines, spec.Line)
		}
	}
	return spec
}

// LinePCs returns the pcs of f at which the line of a breakpoint is entered. It builds no map.
func (p *Program) LinePCs(spec breakpoints.Spec, f *lisp.Func) []int {
	if code := p.CodeIn(p.Maps.lines[spec.Name], f); code != nil {
		return code.Entries(spec.Line)
	}
	return nil
}

// IsLineOf reports whether a breakpoint is on a line of the source with that path.
func (p *Program) IsLineOf(spec breakpoints.Spec, path string) bool {
	file := p.Maps.lines[spec.Name]
	return spec.Kind == breakpoints.Line && file != nil && file.Map != nil && file.File == path
}

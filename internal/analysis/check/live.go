package check

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"elcdbg/internal/analysis/check/outline"
	"elcdbg/internal/analysis/diff"
	"elcdbg/internal/base/pathname"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// live answers for a captured Emacs: what it has loaded, and from where.
type live struct {
	*fresh
	started time.Time
	// files are in the order of loading. Of a library that was loaded twice, there is only the later.
	files []loadedFile
	// definers gives the file that last defined each function.
	definers map[string]string
	// rebuilt are the files of native code that are no longer what was loaded.
	rebuilt []string
}

type loadedFile struct {
	path, name string
	// isLibrary says that it provides its own name, and so is what a require of that means.
	isLibrary bool
}

func newLive(setup *loader.Setup) (*live, error) {
	m, err := setup.Machine(nil, nil)
	if err != nil {
		return nil, err
	}
	l := &live{fresh: &fresh{m: m, functions: map[string]*definition{}}, definers: map[string]string{}, rebuilt: setup.Options().Capture.Info().Changed}
	if at := l.cell("before-init-time", lisp.ValueCell); at.Car().IsFixnum() && at.Nth(1).IsFixnum() {
		l.started = time.Unix(at.Car().Int64()<<16+at.Nth(1).Int64(), 0)
	}
	seen := map[string]bool{}
	for entry := range l.cell("load-history", lisp.ValueCell).Items {
		if !entry.Car().IsString() || !filepath.IsAbs(entry.Car().Str().String()) {
			continue
		}
		file := loadedFile{path: filepath.Clean(entry.Car().Str().String())}
		file.name = filepath.Base(keyOf(file.path))
		for item := range entry.Cdr().Items {
			switch kind, name := item.Car().Name(), item.Cdr().Name(); {
			case kind == "provide" && name == file.name:
				file.isLibrary = true
			case kind == "defun" && l.definers[name] == "":
				l.definers[name] = file.path
			}
		}
		if !seen[keyOf(file.path)] && !(file.isLibrary && seen[file.name]) {
			seen[keyOf(file.path)], seen[file.name] = true, seen[file.name] || file.isLibrary
			l.files = append(l.files, file)
		}
	}
	slices.Reverse(l.files)
	return l, nil
}

// attach has the checker go by the load path of a captured Emacs, and by the copies of libraries that it has loaded.
func (c *Checker) attach() (err error) {
	if c.live, err = newLive(c.setup); err != nil {
		return err
	}
	c.world.attached = true
	c.options.LoadPath = slices.DeleteFunc(c.live.strings("load-path"), func(folder string) bool { return !filepath.IsAbs(folder) })
	for _, file := range c.live.files {
		if file.isLibrary && isRegular(file.path) {
			c.world.inUse[file.name] = file.path
		}
	}
	return nil
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// loadedFiles returns the compiled files that the captured Emacs has loaded, but for its own.
func (c *Checker) loadedFiles() (paths []string) {
	for _, file := range c.live.files {
		if pathname.Kind(file.path) == ".elc" && isRegular(file.path) && !c.world.isBundled(newLibrary(file.path)) {
			paths = append(paths, file.path)
		}
	}
	return paths
}

// checkLive holds what the captured Emacs has loaded against what is on the disk. With
// all, it adds a result for each loaded file that has a fault and is not among them yet.
func (c *Checker) checkLive(results []*Result, all bool) []*Result {
	byKey, names := map[string]*Result{}, map[string]bool{}
	for _, r := range results {
		byKey[r.unit.key], names[r.unit.name] = r, true
	}
	for _, file := range c.live.files {
		r, known := byKey[keyOf(file.path)]
		if !known && !all && !names[file.name] {
			continue
		} else if !known {
			r = &Result{File: file.path, unit: &unit{library: newLibrary(file.path), path: file.path}}
		}
		j := &judge{unit: r.unit, view: &view{world: c.world, own: r.unit.library}}
		j.findings = r.Findings
		if !j.checkLoadedCopy(file, known) {
			j.checkLoadedCode(c.live, file)
		}
		if r.Findings = j.findings; !known && len(r.Findings) > 0 {
			results = append(results, r)
		}
		r.sort()
	}
	return results
}

// soften makes hints of the findings of what is missing, if the captured Emacs has it.
func (l *live) soften(findings []Finding) {
	for i, f := range findings {
		if f.Severity != Hint && l.makesUpFor(f) {
			findings[i].Severity, findings[i].Message = Hint, f.Message+" This Emacs happens to have it by now."
		}
	}
}

func (l *live) makesUpFor(f Finding) bool {
	switch f.Rule {
	case missingLibrary:
		return slices.Contains(l.strings("features"), f.cause)
	case undefinedFunction, missingRequire, compileTimeOnly, freeVariable:
		bound, _ := l.variable(f.anchor.Symbol)
		return bound && f.anchor.Role != outline.Called || f.Rule != freeVariable && l.function(f.anchor.Symbol) != nil
	}
	return false
}

// checkLoadedCopy reports a file that is not the copy which should be in use, and whether it is gone or hidden.
func (j *judge) checkLoadedCopy(file loadedFile, checked bool) (replaced bool) {
	if !file.isLibrary {
		return false
	}
	copies := j.copiesIn(file.name, j.first)
	switch there := isRegular(file.path) || isRegular(file.path+".gz"); {
	case len(copies) == 0:
	case keyOf(copies[0]) == j.key:
		if len(copies) > 1 && !checked {
			j.checkCopies(place{}, copies)
		}
	case !there:
		j.report(place{}, stale, Warning, "Emacs has loaded this file, which is gone; what it loads from now on is written for %s. Restart Emacs.",
			shortName(copies[0])).because(filepath.Dir(file.path))
		return true
	default:
		if how, severity := j.compareLoaded(file.path, copies[0]); how != "" {
			// What Emacs starts with is there before any package can be.
			j.report(place{}, shadowed, severity.unless(j.features[file.name]), "Emacs has loaded this file, but its load path now gives %s, %s. "+
				"Something loaded %s before %s was on the path: put that there first, and restart Emacs.",
				shortName(copies[0]), how, file.name, shortName(filepath.Dir(copies[0]))).because(filepath.Dir(copies[0]))
			return true
		}
	}
	return false
}

// compareLoaded says how the copy of a library that the load path gives differs from the one that is loaded.
func (w *world) compareLoaded(loaded, wanted string) (how string, _ Severity) {
	if slices.Equal(textOfLibrary(loaded), textOfLibrary(wanted)) {
		return "", ""
	} else if how, severity := w.compareCopies(loaded, wanted); severity == Warning {
		return how, severity
	}
	return "which is not the same", Warning
}

// checkLoadedCode reports a file that was written anew, with other code, after Emacs loaded it.
func (j *judge) checkLoadedCode(l *live, file loadedFile) {
	const fault = "this file has changed since Emacs loaded it, and Emacs still has %s. Load it again, or restart Emacs."
	if slices.Contains(l.rebuilt, file.path) {
		j.report(place{}, stale, Warning, fault, "the native code of the earlier one")
	} else if pathname.Kind(file.path) != ".elc" || !isRegular(file.path) || writtenAt(file.path).Before(l.started) {
		return
	} else if names := l.behind(file.path); names != nil {
		j.report(place{anchor: outline.Anchor{Owner: names[0]}}, stale, Warning, fault, "another definition, or none, of "+some(names))
	}
}

// behind returns the functions of a compiled file that the captured Emacs has otherwise.
func (l *live) behind(path string) (names []string) {
	file, err := loader.OpenFile(path, nil)
	if err != nil {
		return nil // the other rules say why
	}
	m, onDisk := l.m, file.Scan()
	held := &loader.Contents{File: file, Index: loader.NewIndex(nil), Heap: m.Heap}
	for _, form := range onDisk.Forms {
		name := form.Value.Nth(1).Nth(1).Name()
		if form.Value.Car().Name() != "defalias" || onDisk.Named(name) == nil || onDisk.Named(name+"~2") != nil {
			continue
		}
		quote, definition := m.Intern("quote"), l.unadvised(name)
		if d := l.function(name); l.definers[name] == "" && (d == nil || d.kind == isAutoload || d.kind == isMacroAutoload) {
			names = append(names, name)
		} else if l.definers[name] == path && definition.Car().Name() == "macro" {
			held.Add(lisp.List(m.Intern("defalias"), lisp.List(quote, m.Intern(name)), lisp.List(quote, definition)), 0)
		} else if l.definers[name] == path {
			held.Add(lisp.List(m.Intern("defalias"), lisp.List(quote, m.Intern(name)), definition), 0)
		}
	}
	for _, p := range diff.Files(held, onDisk).Pairs {
		f := p.Old
		for f != nil && f.Parent != nil {
			f = f.Parent
		}
		if f != nil && p.Changed() && !slices.Contains(names, f.Name) {
			names = append(names, f.Name)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return offsetIn(onDisk, a) - offsetIn(onDisk, b) })
	return names
}

func offsetIn(contents *loader.Contents, name string) int {
	if f := contents.Named(name); f != nil {
		return f.Offset
	}
	return len(contents.Data)
}

// unadvised returns the definition of a function, or nil if that cannot be told.
func (l *live) unadvised(name string) lisp.Value {
	m, definition := l.m, l.cell(name, lisp.FunctionCell)
	isMacro := definition.Car().Name() == "macro"
	function := definition
	if isMacro {
		function = definition.Cdr()
	}
	m.SetLimit(100_000) // the capture may be anyone's
	function, err := m.Run(func() (lisp.Value, error) { return m.Call(m.Intern("advice--cd*r"), function) })
	if err != nil {
		return lisp.Nil
	} else if isMacro {
		return lisp.Cons(definition.Car(), function)
	}
	return function
}

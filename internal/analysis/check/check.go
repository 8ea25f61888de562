package check

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"elcdbg/internal/analysis/check/outline"
	"elcdbg/internal/analysis/survey"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// Checker holds a set of files against each other, against what is on the load
// path and against the user's Emacs. One goroutine at a time may use it.
type Checker struct {
	world   *world
	setup   *loader.Setup
	options loader.Options
	units   []*unit
	live    *live // nil without a capture
}

// New returns a checker for the Emacs and the load path of a setup.
func New(setup *loader.Setup) (*Checker, error) {
	emacs, err := newFresh(setup)
	if err != nil {
		return nil, err
	}
	c := &Checker{world: newWorld(emacs), setup: setup, options: setup.Options()}
	c.world.bundled = emacs.strings("load-path")
	if c.options.Capture != nil {
		if err := c.attach(); err != nil {
			return nil, err
		}
	}
	c.world.first, err = loader.Options{LoadPath: c.options.LoadPath, Dir: c.options.Dir}.Folders()
	return c, err
}

// Add scans the files that open gives for paths. It yields, for each, the error
// with which it could not be opened, or nil.
func (c *Checker) Add(paths []string, open func(path string) (*loader.File, error)) func(yield func(error) bool) {
	type result struct {
		unit *unit
		err  error
	}
	return func(yield func(error) bool) {
		for r := range survey.Map(paths, func(path string) result {
			file, err := open(path)
			if err != nil {
				return result{err: err}
			}
			return result{unit: c.world.readUnit(file)}
		}) {
			if r.unit != nil && c.world.libraries[r.unit.key] == nil {
				c.add(r.unit)
			}
			if !yield(r.err) {
				return
			}
		}
	}
}

func (c *Checker) add(u *unit) {
	c.units, c.world.units[u.library] = append(c.units, u), u
	c.world.add(u.library)
}

func (w *world) readUnit(file *loader.File) (u *unit) {
	w.withHeap(file.Version, func(h *lisp.Heap) {
		var source *outline.Outline
		if text, err := loader.ReadFile(sourceOf(file.Name)); err == nil {
			source = outline.Read(h, text)
		}
		u = scan(file.ScanInto(h), source)
	})
	if sourceOf(file.Name) == file.Name {
		u.built = file
	}
	return u
}

// Result is what was found in one file.
type Result struct {
	// File is the compiled file, and Source the one beside it, or "".
	File, Source string
	Findings     []Finding

	unit *unit
	// complaints are about the comments in the source that were to silence findings.
	complaints []string
}

// Check applies the rules to the files that were added, and returns a result for each.
func (c *Checker) Check() ([]*Result, error) {
	if len(c.units) == 0 {
		return nil, nil
	}
	if err := c.setLoadPath(); err != nil {
		return nil, err
	}
	c.world.preload(c.options.Libraries)
	c.world.surround(c.units)
	newest := slices.MaxFunc(c.units, func(a, b *unit) int { return cmp.Compare(a.version, b.version) })
	opcodes := map[string]string{}
	for _, u := range slices.Backward(c.units) {
		for name := range u.opcodes {
			opcodes[name] = u.name
		}
	}
	results := make([]*Result, len(c.units))
	for i, u := range c.units {
		if u.isDescription() {
			u.findings = nil
		} else {
			c.world.newJudge(u).checkAll(newest, opcodes)
		}
		if c.live != nil {
			c.live.soften(u.findings)
		}
		results[i] = &Result{File: u.path, Source: sourceOf(u.path), Findings: u.findings, unit: u}
		results[i].sort()
	}
	return results, nil
}

func (j *judge) checkAll(newest *unit, opcodes map[string]string) {
	j.checkVersion(newest)
	j.checkRequires()
	j.checkShadows()
	j.checkMacros()
	j.checkCalls()
	j.checkRedefinitions(opcodes)
	j.checkVariables()
	j.checkLets()
	j.checkQuotedLocals()
	j.checkCaptures()
	j.checkHandoffs()
	j.checkLambdas()
	j.checkQuotations()
	j.checkStructures()
	j.checkPlainStructures()
	j.checkExpansions()
	j.warnOfRebuild()
}

// isDescription reports whether a file is one that Emacs only reads as source, and that
// got compiled with the rest of its folder.
func (u *unit) isDescription() bool {
	return strings.HasPrefix(u.name, ".dir-locals") || strings.HasSuffix(u.name, "-pkg") && len(u.provides) == 0 && len(u.families) <= 1
}

// sort puts the findings about the whole file first, and the rest in its order.
func (r *Result) sort() {
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Function, b.Function), cmp.Compare(a.PC, b.PC))
	})
}

// setLoadPath joins the load paths that the files would have, each on its own.
func (c *Checker) setLoadPath() error {
	w := c.world
	seen, visited := map[string]bool{}, map[string]bool{}
	for _, folder := range w.bundled {
		seen[folder] = true
	}
	w.folders = nil
	for _, u := range c.units {
		if folder := filepath.Dir(u.key); !visited[folder] {
			visited[folder] = true
			options := c.options
			if options.File = (&loader.File{Name: u.key}); w.isBundled(u.library) {
				options.File = nil
			}
			folders, err := options.Folders()
			if err != nil {
				return err
			}
			w.notePackages(options, u)
			for _, folder := range folders {
				if !seen[folder] {
					seen[folder], w.folders = true, append(w.folders, folder)
				}
			}
		}
	}
	w.folders = append(w.folders, w.bundled...)
	return nil
}

// judge applies the rules that need more than one file to a unit.
type judge struct {
	*unit
	*view
	written   map[string]*outline.Definition // in the source
	swallowed map[*routine][][2]int
	callees   map[string]map[*library]bool
	binders   map[string]string
	called    map[string]map[string]bool // see callsFrom
	loaders   *loaders

	withDeclared map[*library]bool // see comesWithDeclared
}

func (w *world) newJudge(u *unit) *judge {
	j := &judge{unit: u, view: w.viewOf(u.library), written: map[string]*outline.Definition{}, swallowed: map[*routine][][2]int{}}
	j.widen(u)
	if u.source != nil {
		for i, d := range u.source.Definitions {
			j.written[d.Name] = &u.source.Definitions[i]
		}
	}
	return j
}

// unverifiable reports whether the unit is one of Emacs's own that is installed
// without its source. Those declare much that they do not load, and only the
// source would say what.
func (j *judge) unverifiable() bool { return j.source == nil && j.isBundled(j.library) }

// Locate gives the findings of a result their lines in its source, and drops those that it silences.
func (c *Checker) Locate(r *Result) {
	if len(r.Findings) == 0 {
		return
	}
	text, err := loader.ReadFile(r.Source)
	if err != nil {
		return
	}
	c.world.withHeap(c.world.emacs.m.Version, func(h *lisp.Heap) {
		locator := outline.NewLocator(h, text)
		for i := range r.Findings {
			f := &r.Findings[i]
			f.Line, f.Column = locator.Find(f.anchor)
		}
	})
	r.silence(text)
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return cmp.Compare(a.Line, b.Line) })
}

package check

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"elcdbg/internal/analysis/check/outline"
	"elcdbg/internal/analysis/survey"
	"elcdbg/internal/source/compile"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// world is all that is known: Emacs, the load path and the libraries read so far.
type world struct {
	emacs    *fresh
	features map[string]bool // that Emacs starts with

	first   []string // the -L folders
	folders []string // the whole load path
	bundled []string // Emacs's part of it
	// packages is the folders of the installed packages, which are surely on the load path.
	packages []string
	listed   map[string]map[string]string
	found    map[string]string // what locate has said for the load path
	// attached says that first is the whole load path of a captured Emacs, and inUse is the copy of each library that it has loaded.
	attached bool
	inUse    map[string]string

	libraries map[string]*library // by key
	units     map[*library]*unit
	always    []*library // the autoloads of packages, and what -l loads
	functions map[string][]*definition
	variables map[string][]*library
	providers map[string][]*library
	hookRuns  map[string][]int
	patrons   map[*library][]*library

	suggestions map[string]string
	heaps       sync.Pool
}

func newWorld(emacs *fresh) *world {
	w := &world{
		emacs: emacs, features: map[string]bool{}, listed: map[string]map[string]string{}, found: map[string]string{}, inUse: map[string]string{},
		libraries: map[string]*library{}, units: map[*library]*unit{},
		functions: map[string][]*definition{}, variables: map[string][]*library{}, providers: map[string][]*library{},
		hookRuns: map[string][]int{}, suggestions: map[string]string{},
	}
	for _, feature := range emacs.strings("features") {
		w.features[feature] = true
	}
	return w
}

// withHeap lends out a heap, as making one takes as long as reading a file.
func (w *world) withHeap(version int, work func(*lisp.Heap)) {
	heap, _ := w.heaps.Get().(*lisp.Heap)
	if heap == nil || heap.Version != version {
		heap = lisp.NewHeap(version)
	}
	work(heap)
	w.heaps.Put(heap)
}

func (w *world) add(l *library) {
	w.libraries[l.key], w.patrons = l, nil
	for _, d := range l.offers {
		w.functions[d.name] = append(w.functions[d.name], d)
	}
	for name := range l.uses {
		w.variables[name] = append(w.variables[name], l)
	}
	for _, feature := range l.provides {
		w.providers[feature] = append(w.providers[feature], l)
	}
	for _, run := range l.hooks {
		w.hookRuns[run.hook] = append(w.hookRuns[run.hook], run.count)
	}
}

// suffixes are those of libraries, the one that load prefers first.
var suffixes = []string{".elc", ".elc.gz", ".el", ".el.gz", ".so", ".dylib", ".dll"}

// list returns the file that load would take for each library in a folder.
func (w *world) list(folder string) map[string]string {
	if files, known := w.listed[folder]; known {
		return files
	}
	files := map[string]string{}
	entries, _ := os.ReadDir(folder) // Emacs too passes over a folder that it cannot read
	for _, suffix := range slices.Backward(suffixes) {
		for _, entry := range entries {
			if name, ok := strings.CutSuffix(entry.Name(), suffix); ok && name != "" && name[0] != '.' {
				files[name] = filepath.Join(folder, entry.Name())
			}
		}
	}
	w.listed[folder] = files
	return files
}

// locate returns the file that a library gets when it loads another, or "".
func (w *world) locate(name string, from *library) string {
	in := func(folders ...string) string {
		dir, base := filepath.Split(strings.TrimSuffix(strings.TrimSuffix(name, ".elc"), ".el"))
		for _, folder := range folders {
			if file := w.list(filepath.Join(folder, dir))[base]; file != "" {
				return file
			}
		}
		return ""
	}
	if file := w.inUse[name]; file != "" {
		return file
	} else if _, known := w.found[name]; !known {
		w.found[name] = in(w.folders...)
	}
	if from == nil || w.isBundled(from) {
		return w.found[name]
	}
	// Its own folder comes before those of other packages, and of other versions.
	return cmp.Or(in(w.first...), in(filepath.Dir(from.key)), w.found[name])
}

// resolve returns the library that a feature or an autoload names, if it has been read.
func (w *world) resolve(name string, from *library) *library {
	if file := w.locate(name, from); file != "" {
		return w.libraries[keyOf(file)]
	}
	if providers := w.providers[name]; len(providers) > 0 {
		return providers[0]
	}
	return nil
}

func (w *world) isBundled(l *library) bool {
	return slices.ContainsFunc(w.bundled, func(folder string) bool {
		return len(l.key) > len(folder) && l.key[len(folder)] == filepath.Separator && strings.HasPrefix(l.key, folder)
	})
}

// read reads the libraries in files, but for those that are known.
func (w *world) read(files []string) (added []*library) {
	slices.Sort(files)
	files = slices.DeleteFunc(slices.Compact(files), func(file string) bool { return file == "" || w.libraries[keyOf(file)] != nil })
	for l := range survey.Map(files, w.readLibrary) {
		w.add(l)
		added = append(added, l)
	}
	return added
}

func (w *world) readLibrary(path string) *library {
	l := newLibrary(path)
	l.partial = true // as a module is, or a file that cannot be read
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return l
	}
	if compile.IsSource(path) {
		if text, err := loader.ReadFile(path); err == nil {
			w.withHeap(w.emacs.m.Version, func(h *lisp.Heap) { l = libraryFromSource(path, &outline.Read(h, text).Summary) })
		}
	} else if file, err := loader.OpenFile(path, nil); err == nil {
		w.withHeap(file.Version, func(h *lisp.Heap) { l = scan(file.ScanInto(h), nil).library })
	}
	return l
}

// readAll reads files, and all that they require.
func (w *world) readAll(files []string) {
	for len(files) > 0 {
		added := w.read(files)
		files = nil
		for _, l := range added {
			files = append(files, w.locateAll(l, l.requires)...)
		}
	}
}

func (w *world) locateAll(from *library, lists ...[]string) (files []string) {
	for _, name := range slices.Concat(lists...) {
		if !w.features[name] {
			files = append(files, w.locate(name, from))
		}
	}
	return files
}

// preload reads the libraries, given as -l takes them, that are loaded before any unit.
func (w *world) preload(names []string) {
	for _, name := range names {
		file := cmp.Or(w.list(filepath.Dir(name))[filepath.Base(keyOf(name))], w.locate(name, nil))
		if file != "" {
			w.readAll([]string{file})
			w.always = append(w.always, w.libraries[keyOf(file)])
		}
	}
}

// surround reads what the units may load, and then whatever else on the load path
// may define a name that is still unknown.
func (w *world) surround(units []*unit) {
	var files []string
	for _, folder := range w.folders[:len(w.folders)-len(w.bundled)] {
		for name, file := range w.list(folder) {
			if strings.HasSuffix(name, "-autoloads") {
				files = append(files, file)
			}
		}
	}
	w.read(slices.Clone(files))
	slices.Sort(files)
	for _, file := range files {
		w.always = append(w.always, w.libraries[keyOf(file)])
	}

	files = nil
	for _, u := range units {
		files = append(files, w.locateAll(u.library, u.requires, u.loads)...)
		if u.source != nil {
			files = append(files, w.locateAll(u.library, u.source.CompileRequires)...)
		}
	}
	w.readAll(files)
	files = nil
	for _, u := range units {
		files = append(files, w.locateAll(u.library, w.autoloadedBy(u, nil))...)
	}
	w.readAll(files)
	w.search(w.unknownNames(units))
}

// autoloadedBy returns the libraries that u's calls load, through the autoloads of
// Emacs and of some libraries, or of all if those are nil.
func (w *world) autoloadedBy(u *unit, among map[*library]bool) []string {
	names, seen := map[string]bool{}, map[string]bool{}
	for _, c := range u.calls {
		if seen[c.name] {
			continue
		}
		seen[c.name] = true
		if d := w.emacs.function(c.name); d != nil && d.kind == isAutoload {
			names[d.target] = true
		}
		for _, d := range w.functions[c.name] {
			if d.kind == isAutoload && (among == nil || among[d.library]) {
				names[d.target] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

package check

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"elcdbg/internal/analysis/check/flow"
	"elcdbg/internal/analysis/check/outline"
	"elcdbg/internal/source/compile"
	"elcdbg/loader"
)

// library is what one file offers to others. It holds no Lisp object, so that
// thousands fit in memory.
type library struct {
	key  string // its absolute name, without suffixes
	name string // the last part of that
	file string // that it was read from

	offers []*definition
	uses   map[string]variableUse
	// stems are parts of the names that it makes up as it runs.
	stems   []string
	layouts map[string][]string // the slots of each structure
	vectors map[string]bool     // those of them that are kept in plain vectors
	inlined map[string]bool     // the functions whose calls the compiler may replace
	hooks   []hookRun

	// requires are loaded with it; loads may be, or may be later.
	requires, loads, provides []string
	// featureStems start the names of those that it works out before loading them.
	featureStems []string
	// partial says that some of it could not be read.
	partial bool
}

func newLibrary(path string) *library {
	key := keyOf(path)
	return &library{
		key: key, name: filepath.Base(key), file: path, uses: map[string]variableUse{},
		layouts: map[string][]string{}, vectors: map[string]bool{}, inlined: map[string]bool{},
	}
}

// keyOf gives one name to a library's source and compiled files.
func keyOf(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(path, ".gz"), ".elc"), ".el")
}

// variableUse is what a library does with a dynamic variable.
type variableUse uint8

const (
	defines variableUse = 1 << iota // with a value, which makes it special everywhere
	mayDefine
	binds
	sets
	reads
	localizes
	setsToProbe // to the answer to fboundp or the like
)

type definitionKind uint8

const (
	isFunction definitionKind = iota
	isMacro
	isAlias
	isAutoload
	isMacroAutoload
	isUnsure // the name was given to something that defines things
)

// definition is one way in which a function name gets its meaning.
type definition struct {
	name    string
	kind    definitionKind
	target  string   // of an alias, or the library of an autoload
	library *library // nil for what Emacs starts with
	*behavior
}

// behavior is what a function's own code says of it. The zero value says nothing.
type behavior struct {
	arity    outline.Arity
	hasArity bool
	command  bool
	mutates  map[int]mutation // by the index of the argument
	returns  *constant        // that its value may be
	varies   bool             // its value may also be no constant
	probes   bool             // it asks what this Emacs has
	slot     slot             // that it is the accessor of
	special  bool             // it is a special form
	// dissects has a bit for each argument that it takes for a list, and examines for each
	// that it first asks about, or calls.
	dissects, examines uint64
	expansion          *expansion // of a macro
}

var unknownBehavior behavior

type hookRun struct {
	hook  string
	count int // of the arguments
}

// unit is a file that is being checked: a library, with what it uses.
type unit struct {
	*library
	path     string
	release  string
	version  int
	lexical  bool
	source   *outline.Summary // nil if there is none
	built    *loader.File     // if it was made just now, and is in no file
	outdated bool             // the source is not what was compiled

	families   map[string]*family // by owner
	hard       []use              // the requires that must not fail
	calls      []call
	accesses   []access
	handoffs   []handoff
	additions  []addition
	slots      []slotUse
	records    []record
	quoted     []quotation
	redefined  []use
	opcodes    map[string]bool
	deeds      []deed
	lambdas    []lambdaUse
	captures   []capture
	suspicious []outline.Binding // lets that left no trace in the code

	findings []Finding
}

// sourceOf returns the name of a unit's source, or "". A unit that was built just
// now goes by that name itself.
func sourceOf(path string) string {
	if compile.IsSource(path) {
		return path
	}
	return compile.SourceOf(path)
}

// family is a definition or a top-level form, with the lambdas in it.
type family struct {
	owner string // the name that its form in the source defines, or ""
	root  *routine
	// expands says that it runs when other code is compiled, as a macro does.
	expands bool
	bound   map[string]bool // dynamically
	probed  map[string]bool // by fboundp, boundp and the like
	names   map[string]bool // in its source; set only if it uses structures
	// otherIndexes has a bit for each constant index into an array of unknown type, and
	// listIndexes for each into a list.
	otherIndexes, listIndexes uint64
	makesList                 bool
	// callees are the families of its file that it calls, and callers those that call it.
	callees, callers []*family
	// mentioned says that the file has its name as data, as in a keymap or an expansion.
	mentioned bool
	loads     []string // as it runs
	command   bool
	waits     bool // it calls one of the waiters
}

// routine is a code object, or a top-level form that was not compiled.
type routine struct {
	name     string
	offset   int
	family   *family
	compiled bool
	loadTime bool
}

// place is where a finding would be.
type place struct {
	in     *routine
	pc     int
	anchor outline.Anchor
}

// use is a mention of a name at a place.
type use struct {
	name   string
	in     *routine
	pc     int
	guards *flow.Guard
}

func (x use) place(role outline.Role, count int) place {
	return place{x.in, x.pc, outline.Anchor{Symbol: x.name, Role: role, Count: count}}
}

// libraryFromSource is what can be told of a library that is not compiled.
func libraryFromSource(path string, source *outline.Summary) *library {
	l := newLibrary(path)
	l.requires, l.loads, l.provides, l.partial = source.Requires, slices.Concat(source.CompileRequires, source.LaterRequires), source.Provides, !source.Whole
	kinds := map[outline.Kind]definitionKind{
		outline.Macro: isMacro, outline.Alias: isAlias, outline.Other: isUnsure,
		outline.Autoload: isAutoload, outline.MacroAutoload: isMacroAutoload,
	}
	for _, d := range source.Definitions {
		switch d.Kind {
		case outline.Variable:
			l.uses[d.Name] |= defines
			continue
		case outline.Other:
			if len(d.Name) > 2 { // a shorter one is in most names
				l.stems = append(l.stems, d.Name)
			}
		}
		l.define(d.Name, kinds[d.Kind], d.Target, &behavior{arity: d.Arity, hasArity: d.Plain})
	}
	for _, b := range source.Bindings {
		if source.Variables[b.Name] {
			l.uses[b.Name] |= binds
		}
	}
	return l
}

func (l *library) define(name string, kind definitionKind, target string, b *behavior) {
	d := definition{name, kind, target, l, cmp.Or(b, &unknownBehavior)}
	if last := len(l.offers) - 1; name != "" && (last < 0 || *l.offers[last] != d) {
		l.offers = append(l.offers, &d)
	}
}

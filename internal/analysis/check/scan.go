package check

import (
	"slices"
	"strconv"
	"strings"

	"elcdbg/internal/analysis/check/flow"
	"elcdbg/internal/analysis/check/outline"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// scanner goes once through the code of a file.
type scanner struct {
	*unit
	contents *loader.Contents
	outline  *outline.Outline // nil without a source

	entries   map[lisp.Value]flow.Entry // by code object
	behaviors map[lisp.Value]*behavior  // likewise
	routines  map[*loader.Function]*routine
	paths     map[string]bool // the file names that were reported

	lists        []quotedList
	tables       map[int]table   // by the offset of the top-level form
	setsComputed bool            // some code sets a variable whose name it computes
	mentions     map[string]int  // the symbols that are pushed, less the calls of them
	ownNames     map[string]bool // the variables that hold the name of the file
	uninterned   map[lisp.Value]*uninterned
	outliving    map[lisp.Value]outliving // by code object

	// The code that is being walked.
	in       *routine
	function *loader.Function // nil in an uncompiled form
	self     *behavior
	checked  map[any]string // the structure that each value was found to be
	compared []comparison
	spoilt   map[string]bool // the constants that are known to be changed
	escaped  map[lisp.Value]bool
	examined map[*flow.Value]bool // by a predicate
}

type quotedList struct {
	list lisp.Value
	in   *routine
}

// scan returns the unit for a file, with the findings that need no other file.
func scan(contents *loader.Contents, source *outline.Outline) *unit {
	u := &unit{
		library: newLibrary(contents.Name), path: contents.Name, release: contents.Release, version: contents.Version,
		families: map[string]*family{}, opcodes: map[string]bool{},
	}
	s := scanner{
		unit: u, contents: contents, outline: source, paths: map[string]bool{}, tables: map[int]table{},
		entries: map[lisp.Value]flow.Entry{}, behaviors: map[lisp.Value]*behavior{}, routines: map[*loader.Function]*routine{},
		checked: map[any]string{}, escaped: map[lisp.Value]bool{}, spoilt: map[string]bool{}, examined: map[*flow.Value]bool{},
		mentions: map[string]int{}, ownNames: map[string]bool{"load-file-name": true, "load-true-file-name": true},
		uninterned: map[lisp.Value]*uninterned{}, outliving: map[lisp.Value]outliving{},
	}
	u.lexical = slices.ContainsFunc(contents.Functions, func(f *loader.Function) bool { return f.Args.IsFixnum() })
	for _, form := range contents.Forms {
		s.form(form.Value, form.Offset)
	}
	for _, f := range contents.Functions {
		s.code(f)
	}
	s.readTables()
	s.linkFamilies()
	s.summarizeMacros()
	s.checkUninterned()
	s.checkDamage()
	if source != nil {
		summary := source.Summary
		u.source = &summary
		s.checkAgainstSource()
		s.findLexicalLets()
		s.checkReaderName()
		s.checkShapes()
	}
	return u
}

func (s *scanner) form(form lisp.Value, offset int) {
	subject := form.Nth(1)
	if subject.IsCons() {
		subject = subject.Nth(1)
	}
	s.in = &routine{offset: offset, loadTime: true}
	if outline.Defines(form.Car().Name()) {
		s.in.name = subject.Name()
	}
	s.in.family = &family{owner: s.in.name, root: s.in, bound: map[string]bool{}, probed: map[string]bool{}}
	s.function, s.self = nil, new(behavior)
	flow.WalkForm(form, s.visit)
	s.finish()
}

func (s *scanner) code(f *loader.Function) {
	s.in = &routine{name: f.Name, offset: f.Offset, compiled: true, loadTime: f.Kind == loader.Expression && f.Parent == nil}
	s.in.family, s.routines[f] = s.familyOf(f), s.in
	s.function, s.self = f, s.behaviorOf(f.Object)
	s.in.family.command = s.in.family.command || s.self.command
	entry, known := s.entries[f.Object]
	if f.Parent != nil && !known {
		entry.Guards = s.entries[f.Parent.Object].Guards
	}
	for i := len(entry.Captured); i < len(f.Constants) && f.Constants[i].Name() == "V"+strconv.Itoa(i); i++ {
		entry.Captured = append(entry.Captured, new(flow.Value))
	}
	if fault := flow.Walk(f.Code, s.version, entry, s.visit); fault != nil {
		s.partial = true
		s.report(place{in: s.in, pc: fault.PC}, invalidCode, Error,
			"%s. Emacs does not verify code, and may crash on this. Recompile the file.", fault.Message)
	}
	s.finish()
}

func (s *scanner) finish() {
	s.checkComparisons()
	clear(s.checked)
	clear(s.escaped)
	clear(s.spoilt)
	clear(s.examined)
}

// expanders are the parts of the names of code that the compiler calls.
var expanders = []string{"cmacro", "compiler-macro", "-inliner", "gv-expander", "pcase-macroexpander"}

func (s *scanner) familyOf(f *loader.Function) *family {
	owner, _, _ := strings.Cut(f.Name, "/")
	if f.Symbol.IsTrue() {
		owner = f.Symbol.Name()
	}
	if parent := s.routines[f.Parent]; parent != nil && (!parent.loadTime || owner == parent.name) {
		return parent.family
	}
	expands := f.Kind == loader.Macro || slices.ContainsFunc(expanders, func(part string) bool { return strings.Contains(f.Name, part) })
	if s.families[owner] == nil || s.families[owner].expands != expands {
		born := &family{owner: owner, root: s.in, expands: expands, bound: map[string]bool{}, probed: map[string]bool{}}
		if s.families[owner] != nil {
			born.bound = s.families[owner].bound
			return born
		}
		s.families[owner] = born
	}
	return s.families[owner]
}

// behaviorOf returns the one behavior of a function object, for its walk to fill in.
func (s *scanner) behaviorOf(function lisp.Value) *behavior {
	if s.behaviors[function] == nil {
		s.behaviors[function] = signatureOf(function)
	}
	return s.behaviors[function]
}

func (s *scanner) use(name string, step flow.Step) use { return use{name, s.in, step.PC, step.Guards} }

func (s *scanner) visit(step flow.Step) {
	v := step.Value
	switch step.Action {
	case flow.Call:
		if !s.modernize(step) {
			s.noteCall(step)
		}
		s.noteDefinition(step)
		s.noteStructure(step)
		s.noteMutation(step)
		s.noteComparison(step)
		s.noteDeed(step)
		s.noteDissection(step)
		s.noteKeeper(step)
		s.noteByName(step)
		s.checkOwnName(step)
		if strings.Contains(v.Name, "file") || v.Name == "load" {
			s.checkSourceName(v.Args...)
		}
	case flow.Push:
		s.noteConstant(step)
	case flow.Return:
		s.noteReturn(v)
		s.noteTemplate(v)
		s.checkSourceName(v)
		s.noteOutliving(v, "is returned")
		if s.function.Kind == loader.Expression && s.isOwnName(v, farthestOrigin) {
			s.ownNames[s.in.family.owner] = true
		}
	case flow.Switch:
		s.checkTable(step)
	default:
		s.noteVariable(step)
	}
}

func (s *scanner) noteConstant(step flow.Step) {
	switch v := step.Value.Literal; {
	case v.IsSymbol():
		s.mentions[v.Name()]++
	case v.Is(lisp.KindFunc):
		s.entries[v] = flow.Entry{Guards: step.Guards}
	case v.IsString():
		s.checkPath(step)
	case v.Car().Name() == "macro":
		s.entries[v.Cdr()] = flow.Entry{Guards: step.Guards}
	case v.IsCons():
		s.lists = append(s.lists, quotedList{v, s.in})
		s.noteQuotedCode(step)
	}
}

// functionIn returns the function object that v is, or is a closure of.
func functionIn(v *flow.Value) (lisp.Value, bool) {
	if v.Calls("make-closure") {
		v = v.Arg(0)
	}
	return v.Literal, v.Literal.Is(lisp.KindFunc)
}

// modernize turns a closure as Emacs 24 to 27 make it into a call of make-closure, and reports whether it did.
func (s *scanner) modernize(step flow.Step) bool {
	if v := step.Value; v.Calls("make-byte-code") && v.Arg(1).Literal.IsString() {
		if f := s.contents.WithCode(v.Arg(1).Literal.Str()); f != nil {
			s.entries[f.Object] = flow.Entry{Guards: step.Guards}
			v.Name, v.Args = "make-closure", append([]*flow.Value{{Kind: flow.Literal, Literal: f.Object}}, v.Arg(2).Arg(0).Args...)
			return true
		}
	}
	return false
}

// noteClosure passes on to a lambda the constants that it captures.
func (s *scanner) noteClosure(v *flow.Value) {
	function, ok := functionIn(v)
	if !ok {
		return
	}
	entry := flow.Entry{Guards: s.entries[function].Guards}
	for _, captured := range v.Args[1:] {
		inside := &flow.Value{Kind: flow.Either, Args: []*flow.Value{new(flow.Value)}}
		for choice := range captured.Choices {
			if choice.Kind == flow.Literal {
				inside.Args = append(inside.Args, choice)
				break
			}
		}
		entry.Captured = append(entry.Captured, inside)
	}
	s.entries[function] = entry
}

// probing reports whether v comes of asking what this Emacs has.
func probing(v *flow.Value) bool {
	for g := (*flow.Guard)(nil).After(v, true); g != nil; g = g.Outer {
		if g.Probes() {
			return true
		}
	}
	return false
}

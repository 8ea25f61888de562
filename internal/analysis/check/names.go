package check

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"elcdbg/internal/analysis/check/flow"
	"elcdbg/internal/analysis/check/outline"
	"elcdbg/vm/lisp"
)

// readersByName are the functions that fail if the variable that they are given is void.
var readersByName = setOf("add-to-list add-to-ordered-list add-to-history symbol-value default-value")

// noteByName notes the variables and functions that a call reads or sets through their symbols.
func (s *scanner) noteByName(step flow.Step) {
	switch v, subject := step.Value, step.Value.Arg(0); {
	case subject.Symbol() == "" || flow.IsConstant(subject.Symbol()):
	case readersByName[v.Name]:
		s.uses[subject.Symbol()] |= reads
		s.accesses = append(s.accesses, access{use: s.use(subject.Symbol(), step)})
		s.noteUninterned(subject.Literal, step, false, "variable")
	case v.Name == "defalias" || v.Name == "fset":
		s.noteUninterned(subject.Literal, step, true, "function")
	case v.Name == "set" || v.Name == "set-default" || v.Name == "defvar-1" || v.Name == "defconst-1":
		s.noteUninterned(subject.Literal, step, true, "variable")
	}
}

// isQuotedLocal reports whether the source has a local variable of that name where it is reached by name.
func (j *judge) isQuotedLocal(x use) bool {
	return j.source != nil && j.source.Lexical &&
		slices.ContainsFunc(j.source.Quoted, func(m outline.Mention) bool { return m.Name == x.name && m.Owner == x.in.family.owner })
}

func (j *judge) checkQuotedLocals() {
	if j.source == nil || !j.source.Lexical || j.outdated {
		return
	}
	for _, m := range j.source.Quoted {
		// The compiler turns some such calls into plain uses of the variable.
		kept := j.callsFrom(m.Owner)[m.By] || j.opcodes[m.By]
		if _, special := j.emacs.variable(m.Name); !kept || special || j.uses[m.Name]&binds != 0 || len(j.librariesThat(defines, m.Name)) > 0 {
			continue
		}
		at := j.inForm(m.Form, m.By)
		f := j.report(at, lexicalByName, Warning, "%s is given the name %s, but that variable is lexical here, and a name reaches only a dynamic one. "+
			"Use the variable itself, or put (defvar %[2]s) before it is bound.", m.By, m.Name)
		f.cause, f.lost = m.Owner+" "+m.Name, []string{m.Name}
	}
}

// uninterned is a symbol that only one top-level form can have.
type uninterned struct {
	first   use
	role    string
	defined bool
}

func (s *scanner) noteUninterned(symbol lisp.Value, step flow.Step, defines bool, role string) {
	if !symbol.IsSymbol() || symbol.IsNil() || s.contents.Heap.Symbol(symbol).Has(lisp.Interned) {
		return
	}
	u := s.uninterned[symbol]
	if u == nil {
		u = &uninterned{first: s.use(symbol.Name(), step), role: role}
		s.uninterned[symbol] = u
	}
	// A write that comes after a read does not help the read.
	u.defined = u.defined || defines && (step.Action != flow.Write || u.first.in != s.in || u.first.pc == step.PC)
}

// checkUninterned reports the use of an uninterned symbol whose namesake another form defines.
func (s *scanner) checkUninterned() {
	all := slices.SortedFunc(maps.Values(s.uninterned), func(a, b *uninterned) int {
		return cmp.Or(cmp.Compare(a.first.in.offset, b.first.in.offset), cmp.Compare(a.first.pc, b.first.pc), cmp.Compare(a.first.name, b.first.name))
	})
	defined := map[[2]string]bool{}
	for _, u := range all {
		if key := [2]string{u.first.name, u.role}; u.defined {
			defined[key] = true
		}
	}
	for _, u := range all {
		if !u.defined && defined[[2]string{u.first.name, u.role}] {
			s.report(place{in: u.first.in, pc: u.first.pc}, uninternedName, Warning,
				"this uses the uninterned %s %s, and another top-level form defines another of that name: each form is read by itself, so they "+
					"share no such symbol (void-%[1]s). Have the macro intern the name, or keep both uses in one form.", u.role, u.first.name).because(u.first.name)
		}
	}
}

// nameKeepers return a file name with the suffix of their first argument.
var nameKeepers = setOf("file-name-nondirectory file-truename file-chase-links expand-file-name file-relative-name abbreviate-file-name")

// isOwnName reports whether v may be the name of the file, with its suffix.
func (s *scanner) isOwnName(v *flow.Value, depth int) bool {
	for choice := range v.Choices {
		// In a function, load-file-name is that of whichever file calls it.
		if choice.Kind == flow.Variable && s.ownNames[choice.Name] && (s.in.loadTime || s.uses[choice.Name]&defines != 0) ||
			depth > 0 && choice.Kind == flow.Result && nameKeepers[choice.Name] && s.isOwnName(choice.Arg(0), depth-1) {
			return true
		}
	}
	return false
}

// suffixUsers says of the functions that look for a suffix whether they make another name. The rest
// only test, which is also how a file finds that it was not compiled.
var suffixUsers = map[string]bool{
	"replace-regexp-in-string": true, "string-remove-suffix": true, "string-replace": true, "string-trim-right": true, "s-chop-suffix": true,
	"s-replace": true, "split-string": true, "substring": true, "string-match": false, "string-match-p": false, "string-suffix-p": false,
}

var sourceSuffix = regexp.MustCompile(`\.el(?:\\\))?(?:\\'|\$)?$`)

func (s *scanner) checkOwnName(step flow.Step) {
	v := step.Value
	makes, uses := suffixUsers[v.Name]
	if !uses || !slices.ContainsFunc(v.Args, func(arg *flow.Value) bool { return s.isOwnName(arg, farthestOrigin) }) {
		return
	}
	expects := v.Name == "substring" && v.Arg(2).Literal == lisp.Int(-len(".el"))
	if i := slices.IndexFunc(v.Args, func(arg *flow.Value) bool { return arg.Literal.IsString() }); i >= 0 {
		pattern := textOf(v.Args[i])
		expects = sourceSuffix.MatchString(pattern)
		makes = makes || strings.Contains(pattern, `\(`) // a group is there to be taken out
	}
	if expects {
		s.report(place{s.in, step.PC, outline.Anchor{Symbol: v.Name}}, ownFileName, Warning.unless(!makes),
			"%s takes load-file-name to end in .el, and that of the compiled file ends in .elc. Use file-name-base or file-name-sans-extension.", v.Name)
	}
}

func (s *scanner) checkReaderName() {
	for _, m := range s.source.OwnNames {
		at := place{pc: NoPC, anchor: outline.Anchor{Form: m.Form, Symbol: m.Name}}
		if f := s.families[m.Owner]; f != nil {
			at.in = f.root
		}
		s.report(at, ownFileName, Warning.unless(s.outdated || m.By == "or"), "#$ is read as the name of the file being loaded, and was nil when this was compiled. "+
			"Keep load-file-name in a top-level defconst, and use that.")
	}
}

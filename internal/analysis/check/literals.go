package check

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"elcdbg/internal/analysis/check/flow"
	"elcdbg/internal/analysis/check/outline"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// comparison is a literal that is compared by identity.
type comparison struct {
	use
	literal lisp.Value
}

// byContent gives, for each function that compares by identity, the one that does not.
var byContent = map[string]string{
	"eq": "equal", "eql": "equal", "memq": "member", "memql": "member", "assq": "assoc", "rassq": "rassoc",
	"delq": "delete", "remq": "remove",
}

// hasNoIdentity reports whether a function can tell v from an object just like it.
func hasNoIdentity(v lisp.Value, function string) bool {
	if v.IsFloat() || v.Is(lisp.KindBignum) {
		return function != "eql" && function != "memql"
	}
	return isMutable(v) && !v.Is(lisp.KindHashTable)
}

func (s *scanner) noteComparison(step flow.Step) {
	v := step.Value
	if byContent[v.Name] == "" {
		for _, arg := range v.Args {
			s.escape(arg)
		}
		return
	}
	operands := []lisp.Value{v.Arg(0).Literal, v.Arg(1).Literal}
	if v.Name != "eq" && v.Name != "eql" {
		operands = operands[:1]
		for element := range v.Arg(1).Literal.Items {
			switch v.Name {
			case "assq":
				element = element.Car()
			case "rassq":
				element = element.Cdr()
			}
			if !element.IsCons() { // lists in a table are mostly there for another reader
				operands = append(operands, element)
			}
		}
	}
	if i := slices.IndexFunc(operands, func(operand lisp.Value) bool { return hasNoIdentity(operand, v.Name) }); i >= 0 {
		s.compared = append(s.compared, comparison{s.use(v.Name, step), operands[i]})
	}
}

// escape notes the literals that leave the code, and so may come back to it.
func (s *scanner) escape(v *flow.Value) {
	for choice := range v.Choices {
		if choice.Kind == flow.Literal && choice.Literal.Kind() >= lisp.KindFloat {
			s.escaped[choice.Literal] = true
		}
	}
}

// checkComparisons waits for the end of the code, as a literal that is also handed
// out may be a sentinel.
func (s *scanner) checkComparisons() {
	for _, c := range s.compared {
		s.report(c.place(outline.Compared, 0), eqOnLiteral, Warning.unless(s.escaped[c.literal]),
			"%s compares with the literal %s by identity, so the answer depends on which literals the compiler merged. Use %s.",
			c.name, s.preview(c.literal), byContent[c.name])
	}
	s.compared = nil
}

func (s *scanner) checkTable(step flow.Step) {
	table := step.Value.Literal.HashTable()
	for key := range table.All {
		if test := table.Test().Name(); byContent[test] != "" && hasNoIdentity(key, test) {
			s.compared = append(s.compared, comparison{s.use(test, step), key})
			return
		}
	}
}

// quotation is a lambda list among the constants.
type quotation struct {
	use
	text string
	// captured is the lexical variables around it that it names.
	captured []string
}

// noteQuotedCode looks at a constant that is a list, in case it is code for eval.
func (s *scanner) noteQuotedCode(step flow.Step) {
	list := step.Value.Literal
	bound, quotedDefinition := map[string]bool{}, false
	for part := range outline.Parts(list) {
		specs, _ := outline.Binds(part)
		for _, spec := range specs {
			name := outline.Bound(spec)
			bound[name], s.in.family.bound[name] = true, true
			s.uses[name] |= binds
		}
		// This is how a definition that is not at top level gets compiled.
		if head := part.Car().Name(); (head == "defvar" || head == "defconst") && part.Cdr().Cdr().IsCons() {
			s.uses[part.Nth(1).Name()] |= defines
			quotedDefinition = true
		}
	}
	if list.Car().Name() == "lambda" && list.Nth(1).IsList() && list.Cdr().Cdr().IsCons() && !quotedDefinition &&
		s.lexical && !s.in.family.expands {
		s.quoted = append(s.quoted, quotation{s.use("lambda", step), s.preview(list), s.capturedBy(list, bound)})
	}
}

// capturedBy returns the variables around a lambda list that it names, and does not bind.
func (s *scanner) capturedBy(lambda lisp.Value, bound map[string]bool) (captured []string) {
	named := map[string]bool{}
	for part := range outline.Parts(lambda) {
		switch part.Car().Name() {
		case "lambda":
			for arg := range part.Nth(1).Items {
				bound[arg.Name()] = true
			}
		case "quote", "function":
			continue
		}
		for arg := range part.Cdr().Items {
			named[arg.Name()] = true
		}
	}
	var around []string
	for f := s.function; f != nil; f = f.Parent {
		around = append(around, f.ArgNames(f.Doc())...)
	}
	if s.outline != nil {
		for _, b := range s.outline.Bindings {
			if b.Owner == s.in.family.owner {
				around = append(around, b.Name)
			}
		}
	}
	for _, name := range around {
		if named[name] && !bound[name] && !slices.Contains(captured, name) {
			captured = append(captured, name)
		}
	}
	return captured
}

func (j *judge) checkQuotations() {
	for _, q := range j.quoted {
		at := q.place(outline.Named, 0)
		lost := slices.DeleteFunc(q.captured, func(name string) bool { return q.in.family.bound[name] || j.hasVariable(name, j.reached) })
		if len(lost) > 0 {
			j.report(at, quotedLambda, Warning, "%s is quoted, so it is no closure and cannot see the lexical variable %s (void-variable). Remove the quote.",
				q.text, strings.Join(lost, " or "))
			j.findings[len(j.findings)-1].lost = lost
		} else {
			j.report(at, quotedLambda, Hint, "%s is quoted, so it is not compiled and captures no variable. Remove the quote.", q.text)
		}
	}
}

var (
	absoluteName = regexp.MustCompile(`^(?:[A-Za-z]:)?(/[\pL\pN_.][\pL\pN_.+~@ -]*)(?:/[\pL\pN_.+~@ -]+)+/?$`)
	// buildFolders are where packages tend to be built, and programs not to look.
	buildFolders = regexp.MustCompile(`^(?:[A-Za-z]:)?/(?:tmp|home|Users|build|builddir|root|var/tmp|var/folders|private|work\w*)/`)
)

// checkPath reports a constant that is an absolute file name, and is not in the source.
func (s *scanner) checkPath(step flow.Step) {
	if !s.isSourceName(step.Value) {
		s.reportPath(step.Value)
	}
}

// isSourceName reports whether v names the file's own source. Macros such as ert-deftest
// record that to say where something was defined, which does no harm.
func (s *scanner) isSourceName(v *flow.Value) bool {
	return v.Literal.IsString() && bytes.HasSuffix(v.Literal.Str().Bytes(), []byte("/"+s.name+".el"))
}

// checkSourceName reports that name where it is made use of.
func (s *scanner) checkSourceName(values ...*flow.Value) {
	for _, v := range values {
		if s.isSourceName(v) {
			s.reportPath(v)
		}
	}
}

func (s *scanner) reportPath(v *flow.Value) {
	text := v.Literal.Str().Bytes()
	if len(text) < 4 || len(text) > 1024 || text[0] != '/' && text[1] != ':' {
		return
	}
	path := string(text)
	parts := absoluteName.FindStringSubmatch(path)
	if parts == nil || path == s.contents.Name || s.paths[path] {
		return
	}
	s.paths[path] = true
	// The compiler may have joined it from pieces, or have had it from a macro.
	likely := buildFolders.MatchString(path)
	if s.outline != nil && s.outline.Spells(`"`+path) || s.outline != nil && s.outline.Spells(`"`+parts[1]) && (!likely || s.outline.Spells(`"`+filepath.Dir(path))) || s.outline == nil && !likely {
		return
	}
	_, err := os.Stat(path)
	if strings.HasPrefix(path, filepath.Dir(s.key)) {
		_, err = os.Stat(filepath.Dir(path)) // the program may be the one to make it
	}
	state := "does not exist here"
	if err == nil {
		state = "will be wrong once the file is moved"
	}
	s.report(place{in: s.in, pc: v.PC}, buildPath, Warning.unless(s.outline == nil || err == nil),
		"the file name %q seems to have been worked out while compiling, and %s. "+
			"Compute it at load time, from load-file-name, outside eval-when-compile and macros.", path, state).because(filepath.Dir(path))
}

func isDynamic(f *loader.Function) bool { return !f.IsForm() && !f.Args.IsFixnum() }

package check

import (
	"cmp"
	"strings"

	"elcdbg/disasm"
	"elcdbg/internal/analysis/check/flow"
	"elcdbg/internal/analysis/check/outline"
	"elcdbg/vm/lisp"
)

// signatureOf returns what the outside of a function object says of it.
func signatureOf(function lisp.Value) *behavior {
	if subr := function.Subr(); subr != nil {
		return &behavior{
			arity: outline.Arity{Fewest: subr.Min, Most: subr.Max}, hasArity: subr.Max != lisp.Unevalled,
			command: subr.Interactive.IsTrue(),
		}
	}
	code, compiled := disasm.CodeOf(function)
	b := &behavior{arity: outline.ArityOf(code.Args), hasArity: compiled && !code.IsForm()}
	if code.Args.IsFixnum() {
		b.arity.Fewest, b.arity.Most = code.Arity()
	}
	_, b.command = code.Interactive()
	return b
}

// textOf returns the name of the symbol, or the string, that v is for certain.
func textOf(v *flow.Value) string {
	if v.Literal.IsString() {
		return v.Literal.Str().String()
	}
	return v.Symbol()
}

// noteDefinition notes what a call defines, loads or asks about.
func (s *scanner) noteDefinition(step flow.Step) {
	v := step.Value
	subject := v.Arg(0).Symbol()
	switch v.Name {
	case "defalias", "fset":
		s.noteDefalias(step)
	case "autoload":
		s.noteAutoload(v)
	case "cl-generic-define-method", "cl-generic-define", "eieio--defmethod", "eieio--defalias":
		s.define(subject, isFunction, "", nil)
	case "function-put", "put":
		if property := v.Arg(1).Symbol(); property == "compiler-macro" || property == "byte-optimizer" {
			s.inlined[subject] = true
		}
		s.mentions[subject]--
	case "advice-add":
		s.redefined = append(s.redefined, s.use(subject, step))
	case "custom-declare-variable", "defvar-1", "defconst-1", "defvaralias", "internal--define-uninitialized-variable":
		s.uses[subject] |= defines
		s.noteStored(subject, v.Arg(1))
	case "make-local-variable", "make-variable-buffer-local":
		s.uses[subject] |= sets | localizes
		s.setsComputed = s.setsComputed || subject == ""
	case "set", "set-default", "customize-set-variable", "set-default-toplevel-value", "add-hook":
		s.uses[subject] |= sets
		s.noteStored(subject, v.Arg(1))
		s.setsComputed = s.setsComputed || subject == "" && !v.Arg(0).Calls("make-local-variable")
	case "provide":
		s.provides = append(s.provides, subject)
	case "require", "require-with-check", "load", "load-library":
		s.noteLoad(step)
	case "eval-after-load":
		if function, ok := functionIn(v.Arg(1)); ok {
			entry := s.entries[function]
			entry.Guards = entry.Guards.With(flow.HasFeature, textOf(v.Arg(0)), true)
			s.entries[function] = entry
		}
	case "oclosure--define":
		s.noteDefiner(v)
		s.define(subject+"--internal-p", isFunction, "", nil)
	case "intern":
		if s.in.family.root.loadTime { // as a loop at top level does, to define what it makes
			s.stems = appendStem(s.stems, v)
		}
	case "make-closure":
		s.noteClosure(v)
	case "fboundp", "boundp", "functionp", "featurep":
		s.in.family.probed[subject], s.self.probes = true, true
	default:
		if s.in.loadTime && outline.Defines(v.Name) && !describers[v.Name] {
			s.noteDefiner(v)
		}
	}
}

// noteDefiner notes the names that a function such as cl-struct-define is given:
// its subject, and those after keywords such as :predicate.
func (s *scanner) noteDefiner(v *flow.Value) {
	for i, arg := range v.Args {
		if name := arg.Symbol(); name != "" && (i == 0 || strings.HasPrefix(v.Arg(i-1).Symbol(), ":")) {
			s.define(name, isUnsure, "", nil)
			s.uses[name] |= mayDefine
		}
	}
}

// describers are named as if they defined their subject, but only say more of it.
var describers = map[string]bool{"define-symbol-prop": true, "def-edebug-elem-spec": true, "define-error": true}

func (s *scanner) noteDefalias(step flow.Step) {
	name, body := step.Value.Arg(0).Symbol(), step.Value.Arg(1)
	if name == "" {
		s.noteComputedName(step.Value.Arg(0))
		return
	}
	s.mentions[name]--
	if !body.Calls("symbol-function") && body.Kind != flow.Either && body.Kind != flow.Unknown { // not putting one back
		s.redefined = append(s.redefined, s.use(name, step))
	}
	function, compiled := functionIn(body)
	switch {
	case compiled:
		s.define(name, isFunction, "", s.behaviorOf(function))
	case body.Literal.Car().Name() == "macro":
		s.defineMacro(name, body.Literal.Cdr())
	case body.Calls("cons") && body.Arg(0).Symbol() == "macro":
		s.defineMacro(name, body.Arg(1).Literal)
	case body.Symbol() != "":
		s.define(name, isAlias, body.Symbol(), nil)
	default:
		s.define(name, isFunction, "", nil)
	}
}

// noteComputedName gives the benefit of the doubt to the names that a defalias or
// an autoload of a computed symbol may define.
func (s *scanner) noteComputedName(name *flow.Value) {
	s.stems = appendStem(s.stems, name)
	s.tables[s.in.offset] |= ofFunctions
}

// appendStem adds the fixed start of a name that is made with format or concat.
func appendStem(stems []string, name *flow.Value) []string {
	if name.Calls("intern") {
		if stem, _, _ := strings.Cut(textOf(name.Arg(0).Arg(0)), "%"); len(stem) > 2 {
			return append(stems, stem)
		}
	}
	return stems
}

// table says what the lists in a top-level form may hold, going by what its code
// does with names that it computes.
type table uint8

const (
	ofFunctions table = 1 << iota
	ofFeatures
)

// readTables takes the names in those lists as defined, or loaded. A table of
// variables is mostly a constant of its own, so there any list will do.
func (s *scanner) readTables() {
	for _, l := range s.lists {
		holds := s.tables[l.in.offset]
		if holds == 0 && !(s.setsComputed && l.in.loadTime) {
			continue
		}
		for part := range outline.Parts(l.list) {
			name := cmp.Or(part.Name(), part.Cdr().Name())
			if flow.IsConstant(name) {
				continue
			}
			if s.setsComputed {
				s.uses[name] |= mayDefine
			}
			if holds&ofFeatures != 0 && l.in.loadTime {
				s.requires = append(s.requires, name)
			} else if holds&ofFeatures != 0 {
				s.loads = append(s.loads, name)
			}
			if holds&ofFunctions != 0 && s.name == "cl" && part.IsSymbol() {
				s.define(name, isAlias, "cl-"+name, nil) // its table is of the old names
			} else if holds&ofFunctions != 0 {
				s.define(name, isUnsure, "", nil)
			}
		}
	}
}

func (s *scanner) noteAutoload(v *flow.Value) {
	kind := isAutoload
	if typ := v.Arg(4); typ.Literal == lisp.T || typ.Symbol() == "macro" {
		kind = isMacroAutoload
	}
	if name := v.Arg(0).Symbol(); name != "" {
		s.define(name, kind, textOf(v.Arg(1)), nil)
	} else {
		s.noteComputedName(v.Arg(0))
	}
}

func (s *scanner) noteLoad(step flow.Step) {
	v := step.Value
	feature := textOf(v.Arg(0))
	if file := textOf(v.Arg(1)); v.Name == "require" && file != "" {
		feature = file
	}
	optional := len(v.Args) > 2 && (v.Arg(2).Kind != flow.Literal || v.Arg(2).Literal.IsTrue())
	switch {
	case feature == "":
		s.featureStems = appendStem(s.featureStems, v.Arg(0))
		s.tables[s.in.offset] |= ofFeatures
		s.partial = s.partial || s.in.loadTime // there is no telling what it loads
	case s.in.loadTime:
		s.requires = append(s.requires, feature)
		if v.Name == "require" && !optional && step.Guards == nil {
			s.hard = append(s.hard, s.use(feature, step))
		}
	default:
		s.loads, s.in.family.loads = append(s.loads, feature), append(s.in.family.loads, feature)
	}
}

// noteStored notes a variable that remembers what a probe said.
func (s *scanner) noteStored(variable string, v *flow.Value) {
	if s.in.loadTime && probing(v) {
		s.uses[variable] |= setsToProbe
	}
	if s.in.loadTime && s.isOwnName(v, farthestOrigin) {
		s.ownNames[variable] = true
	}
}

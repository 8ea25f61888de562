package check

import (
	"strings"

	"elcdbg/internal/analysis/check/flow"
	"elcdbg/internal/analysis/check/outline"
	"elcdbg/internal/base/phrase"
	"elcdbg/loader"
)

// dissectors gives the argument that each function needs to be a list.
var dissectors = map[string]int{
	"car": 0, "cdr": 0, "setcar": 0, "setcdr": 0, "butlast": 0, "last": 0, "nth": 1, "nthcdr": 1, "memq": 1, "member": 1, "assq": 1, "assoc": 1,
}

// lambdaUse is a function that may be taken for a list: a lambda that is the argument of
// the function name at position or, if by is set, the definition of name.
type lambdaUse struct {
	use
	position int
	by       string
}

const dissectionCure = "A compiled function is no list (wrong-type-argument), and from Emacs 30 an interpreted one is none either. " +
	"Keep the forms in a quoted list, or have a macro look at them."

func isPredicate(name string) bool {
	return strings.HasSuffix(name, "p") && name != "pop" && !strings.HasSuffix(name, "map") || strings.HasSuffix(name, "?") ||
		name == "car-safe" || name == "cdr-safe" || name == "atom" || name == "type-of"
}

// noteDissection notes the values that a call asks about, or takes for lists.
func (s *scanner) noteDissection(step flow.Step) {
	v := step.Value
	if position, dissects := dissectors[v.Name]; dissects {
		s.dissected(step, v.Arg(position))
		return
	}
	if step.Callee != nil && step.Callee.Kind == flow.Argument {
		s.self.examines |= 1 << step.Callee.Index
	}
	asks := isPredicate(v.Name)
	for i, arg := range v.Args {
		if asks {
			s.examined[arg] = true
		}
		if arg.Kind == flow.Argument && (asks || v.Name == "apply") {
			s.self.examines |= 1 << arg.Index
		} else if _, compiled := functionIn(arg); compiled && step.Callee != nil && v.Name != "" && v.Name != "make-closure" {
			s.lambdas = append(s.lambdas, lambdaUse{use: s.use(v.Name, step), position: i})
		}
	}
}

func (s *scanner) dissected(step flow.Step, list *flow.Value) {
	if list.Kind == flow.Variable && list.Arg(0).Kind != flow.Unknown {
		list = list.Arg(0)
	}
	switch _, compiled := functionIn(list); {
	case s.examined[list]:
	case compiled:
		s.report(place{in: s.in, pc: step.PC, anchor: outline.Anchor{Symbol: step.Value.Name}}, closureAsList, Warning.unless(step.Guards != nil),
			"this takes the %s of a lambda. %s", step.Value.Name, dissectionCure)
	case list.Kind == flow.Argument && step.Guards == nil:
		s.self.dissects |= 1 << list.Index
	case (list.Calls("symbol-function") || list.Calls("indirect-function")) && list.Arg(0).Symbol() != "":
		s.lambdas = append(s.lambdas, lambdaUse{use: s.use(list.Arg(0).Symbol(), step), by: step.Value.Name})
	}
}

func (j *judge) checkLambdas() {
	for _, x := range j.lambdas {
		list, _ := j.definitions(x.name)
		if len(list) != 1 || list[0].kind != isFunction || list[0].library == nil {
			continue
		}
		switch d, at := list[0], x.place(outline.Named, 0); {
		case x.by != "" && d.hasArity && sourceOf(d.library.file) != d.library.file:
			j.report(at, closureAsList, Warning.unless(x.guards != nil), "this takes the %s of the definition of %s. %s", x.by, x.name, dissectionCure)
		case x.by == "" && (d.dissects&^d.examines)>>x.position&1 != 0 && x.position < d.fixedArguments():
			j.report(at, closureAsList, Warning, "%s takes apart the lambda that it is given here. %s", x.name, dissectionCure)
		}
	}
}

// fixedArguments counts those that are surely not part of a &rest list.
func (b *behavior) fixedArguments() int { return max(b.arity.Fewest, b.arity.Most) }

// outliving says that a lambda of a file with dynamic binding is still there when its maker has returned.
type outliving struct {
	how   string
	maker *family
}

// capture is a variable that such a lambda uses, and that its maker binds.
type capture struct {
	use
	how    string
	writes bool
}

// keepers are the functions that keep a function to call it later.
var keepers = setOf(`add-hook advice-add run-at-time run-with-timer run-with-idle-timer set-process-sentinel set-process-filter make-process
	make-network-process url-retrieve define-key local-set-key global-set-key keymap-set defalias fset put puthash eval-after-load
	overlay-put button-put insert-button insert-text-button make-text-button set-transient-map add-to-list`)

// waiters are the functions with which a maker waits for its lambda to be called, or takes it back.
var waiters = setOf(`remove-hook advice-remove cancel-timer accept-process-output sit-for sleep-for recursive-edit read-event read-key
	read-from-minibuffer completing-read symbol-function`)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func (s *scanner) noteKeeper(step flow.Step) {
	if v := step.Value; keepers[v.Name] {
		for _, arg := range v.Args {
			s.noteOutliving(arg, "is given to "+v.Name)
		}
	}
}

func (s *scanner) noteOutliving(v *flow.Value, how string) {
	if s.function == nil || !isDynamic(s.function) || how == "is returned" && s.in != s.in.family.root {
		return
	}
	for choice := range v.Choices {
		if function, compiled := functionIn(choice); compiled {
			s.outliving[function] = outliving{how, s.in.family}
		} else if choice.Calls("cons") || choice.Calls("list") {
			for _, item := range choice.Args {
				if function, compiled := functionIn(item); compiled {
					s.outliving[function] = outliving{how, s.in.family}
				}
			}
		}
	}
}

// noteCapture notes the use of a variable that only the maker of a lambda binds.
func (s *scanner) noteCapture(step flow.Step) {
	name := step.Value.Name
	if step.Action == flow.Write && !s.in.family.bound[name] {
		s.noteOutliving(step.Value.Arg(0), "is stored in "+name)
	}
	if s.function == nil || step.Action != flow.Read && step.Action != flow.Write {
		return
	}
	kept := s.outliving[s.function.Object]
	if kept.maker != nil && kept.maker.bound[name] && !bindsItself(s.function, name, s.version) && bindsItself(s.function.Parent, name, s.version) {
		s.captures = append(s.captures, capture{s.use(name, step), kept.how, step.Action == flow.Write})
	}
}

// bindsItself reports whether some code, which may be nil, binds a variable dynamically.
func bindsItself(f *loader.Function, name string, version int) (binds bool) {
	if f != nil {
		_ = flow.Walk(f.Code, version, flow.Entry{}, func(step flow.Step) { // a fault is reported elsewhere
			binds = binds || step.Action == flow.Bind && step.Value.Name == name
		})
	}
	return binds
}

func (j *judge) checkCaptures() {
	cure := "Put ;;; -*- lexical-binding: t -*- on the first line, and recompile."
	if j.source != nil && j.source.LateCookie {
		cure = "The lexical-binding cookie counts only on the first line: move it there, and recompile."
	}
	for _, c := range j.captures {
		if j.hasVariable(c.name, j.reached) || j.source != nil && j.source.Variables[c.name] {
			continue
		}
		waits := c.how != "is returned" && c.in.family.waits
		j.report(c.place(outline.Named, 0), needsLexical, Warning.unless(waits),
			"this lambda %s, and uses %s, which is unbound by the time it is called, as the file has dynamic binding%s. %s",
			c.how, c.name, phrase.Unless(c.writes, " (void-variable)"), cure).because("cookie")
	}
}

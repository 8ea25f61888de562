package check

import (
	"slices"
	"strings"

	"elcdbg/internal/analysis/check/flow"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// expansion is what a macro's own code says of what happens as it expands.
type expansion struct {
	deeds []deed
	// template holds the functions that every expansion calls.
	template []string
	returns  int
}

type deedKind uint8

const (
	readsSession deedKind = iota // what differs from one run of Emacs to the next
	readsSystem                  // what is seldom otherwise where the file runs, or is read on purpose
	probes
	readsVariable
	readsProperty
	changesVariable
	changesProperty
)

// deed is something that code does, and that matters if it is done while compiling.
type deed struct {
	use  // of the variable, property or name that it is about, if that is known
	kind deedKind
	// by is the function that does it, or "" for a plain use of a variable.
	by string

	// These are set for a change that a macro makes.
	readAtRunTime bool     // by the macro's own library
	repeatedBy    []string // the functions there that make it too
}

// effects says what some functions do, and which of their arguments names the subject or holds it.
var effects = func() map[string]effect {
	all := map[string]effect{}
	add := func(kind deedKind, subject int, names string) {
		for name := range strings.FieldsSeq(names) {
			all[name] = effect{kind, subject}
		}
	}
	add(readsSession, 0, `getenv executable-find file-exists-p file-readable-p file-directory-p file-executable-p display-graphic-p
		display-color-p display-images-p display-color-cells char-displayable-p daemonp system-name user-login-name user-uid
		locate-user-emacs-file window-system find-font font-family-list`)
	add(readsSystem, 0, `insert-file-contents insert-file-contents-literally directory-files locate-library locate-file current-time
		current-time-string shell-command-to-string call-process process-lines emacs-version package-installed-p`)
	add(probes, 0, "fboundp boundp featurep functionp")
	add(readsProperty, 1, "get function-get")
	add(changesProperty, 1, "put function-put define-symbol-prop")
	add(changesVariable, 0, `set set-default add-to-list add-to-ordered-list add-hook remove-hook define-key keymap-set
		setcar setcdr nconc aset plist-put define-abbrev set-keymap-parent`)
	add(changesVariable, 1, "remhash")
	add(changesVariable, 2, "puthash modify-syntax-entry")
	add(changesVariable, -1, "global-set-key keymap-global-set")
	return all
}()

type effect struct {
	kind    deedKind
	subject int
}

// sessionVariables are those of Emacs that a macro gets another value of while compiling.
var sessionVariables = map[string]deedKind{
	"window-system": readsSession, "initial-window-system": readsSession, "user-emacs-directory": readsSession, "exec-path": readsSession,
	"user-login-name": readsSession, "user-init-file": readsSession, "process-environment": readsSession,
	"load-file-name": readsSystem, "default-directory": readsSystem, "temporary-file-directory": readsSystem, "system-type": readsSystem,
}

func (s *scanner) noteDeed(step flow.Step) {
	v := step.Value
	e, known := effects[v.Name]
	if !known {
		return
	}
	subject := textOf(v.Arg(e.subject))
	if e.subject < 0 {
		subject = "global-map"
	} else if e.kind == changesVariable && subject == "" {
		origin{Value: v.Arg(e.subject)}.trace(farthestOrigin, func(o origin) {
			if o.Kind == flow.Variable && !o.tail && v.Name != "set" {
				subject = o.Name
			}
		})
	}
	if subject != "" || e.kind <= readsSystem {
		s.deeds = append(s.deeds, deed{use: s.use(subject, step), kind: e.kind, by: v.Name})
	}
}

func (s *scanner) defineMacro(name string, function lisp.Value) {
	b := new(behavior)
	if function.Is(lisp.KindFunc) {
		b.expansion = s.expansionOf(function)
	}
	s.define(name, isMacro, "", b)
}

func (s *scanner) expansionOf(function lisp.Value) *expansion {
	b := s.behaviorOf(function)
	if b.expansion == nil {
		b.expansion = new(expansion)
	}
	return b.expansion
}

// allDeeds adds the uses of variables to the deeds that are calls.
func (u *unit) allDeeds() []deed {
	all := slices.Clone(u.deeds)
	for _, a := range u.accesses {
		d := deed{use: a.use, kind: readsVariable}
		if kind, varies := sessionVariables[a.name]; a.writes {
			d.kind = changesVariable
		} else if varies {
			d.kind = kind
		}
		all = append(all, d)
	}
	// A variable that the file binds is the state of one expansion.
	return slices.DeleteFunc(all, func(d deed) bool {
		return u.uses[d.name]&binds != 0 && (d.by == "" || d.kind == changesVariable)
	})
}

// reads reports whether d reads what a change changes.
func (d deed) reads(change deed) bool {
	return d.name == change.name && (d.kind == readsVariable && change.kind == changesVariable || d.kind == readsProperty && change.kind == changesProperty)
}

func (d deed) isLike(other deed) bool { return d.kind == other.kind && d.name == other.name }

// summarizeMacros gives each macro its own deeds, and those of the functions of the file that it calls.
func (s *scanner) summarizeMacros() {
	var all []deed
	var byFamily map[*family][]deed
	for _, f := range s.contents.Functions {
		if f.Kind != loader.Macro {
			continue
		}
		if byFamily == nil {
			all, byFamily = s.allDeeds(), map[*family][]deed{}
			for _, d := range all {
				byFamily[d.in.family] = append(byFamily[d.in.family], d)
			}
		}
		e := s.expansionOf(f.Object)
		for _, helper := range s.routines[f].family.reach(calleesOf) {
			for _, d := range byFamily[helper] {
				if d.kind != readsProperty && !slices.ContainsFunc(e.deeds, d.isLike) {
					e.deeds = append(e.deeds, d.among(all))
				}
			}
		}
	}
}

// among fills in what the other deeds of its file say of a change.
func (d deed) among(all []deed) deed {
	if d.kind < changesVariable {
		return d
	}
	for _, other := range all {
		if other.isLike(d) {
			for _, caller := range other.in.family.reach(callersOf) {
				d.repeatedBy = append(d.repeatedBy, caller.owner)
			}
		} else if !d.readAtRunTime && other.reads(d) {
			d.readAtRunTime = !other.in.family.onlyExpands()
		}
	}
	return d
}

// noteTemplate notes the calls that are in every form which a macro returns.
func (s *scanner) noteTemplate(returned *flow.Value) {
	if s.function.Kind != loader.Macro {
		return
	}
	e, calls := s.expansionOf(s.function.Object), templateCalls(nil, returned, 12)
	if e.returns++; e.returns == 1 {
		e.template = calls
	}
	e.template = slices.DeleteFunc(e.template, func(name string) bool { return !slices.Contains(calls, name) })
}

// transparent are the special forms whose bodies are always compiled.
var transparent = map[string]bool{"progn": true, "let": true, "let*": true, "prog1": true, "save-excursion": true, "unwind-protect": true}

// templateCalls adds the head of the form that v builds, or the heads in its body if it is only a wrapper.
func templateCalls(calls []string, v *flow.Value, depth int) []string {
	items := itemsBuilt(v, depth)
	if len(items) == 0 || items[0].Symbol() == "" {
		return calls
	}
	head := items[0].Symbol()
	if !transparent[head] {
		if head == "list" && len(items) < 3 { // the optimiser may spell a shorter one with cons
			return calls
		}
		return append(calls, head)
	}
	for i, item := range items[1:] {
		if i > 0 || !strings.HasPrefix(head, "let") {
			calls = templateCalls(calls, item, depth-1)
		}
	}
	return calls
}

// itemsBuilt returns the first elements of the list that v builds, as far as they are known.
func itemsBuilt(v *flow.Value, depth int) (items []*flow.Value) {
	switch {
	case depth <= 0:
	case v.Calls("list"):
		return v.Args
	case v.Calls("cons"):
		return append([]*flow.Value{v.Arg(0)}, itemsBuilt(v.Arg(1), depth-1)...)
	case v.Kind == flow.Literal:
		for item := range v.Literal.Items {
			if items = append(items, &flow.Value{Kind: flow.Literal, Literal: item}); len(items) > depth {
				break
			}
		}
	}
	return items
}

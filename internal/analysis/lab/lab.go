// Package lab finds the place in the byte compiler that makes compiled code differ
// from its source.
//
// A search narrows in three steps. The top-level form is the first that, once
// compiled, changes the outcome. The stage is the one after which that form no
// longer runs as its source does. The rewrite is found by letting that stage make
// only its first N, as leaving out a single one just lets another take its place.
package lab

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"elcdbg/internal/analysis/lab/rig"
	"elcdbg/internal/analysis/lab/sexp"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// Fault is a way in which the compiler breaks a program.
type Fault struct {
	// Function and Line are those of the top-level form.
	Function string    `json:"function"`
	Line     int       `json:"line"`
	Stage    rig.Stage `json:"stage"`
	Rule     string    `json:"rule"`
	// Place is where the rule is written, if its name does not tell.
	Place string `json:"place,omitempty"`
	// Before and After are what the rule was given and what it made. After a crash, After is the error.
	Before string `json:"before"`
	After  string `json:"after"`

	Source rig.Outcome `json:"source"`
	// Compiled is nil if the compiler crashed, and then there is a Backtrace.
	Compiled  *rig.Outcome `json:"compiled"`
	Backtrace []string     `json:"backtrace,omitempty"`

	// Index is that of the form in the program.
	Index int `json:"-"`
	// Invalid says that the compiled code fails verification.
	Invalid bool `json:"invalid,omitempty"`
	// Sloppy is as in rig.Built.
	Sloppy bool `json:"-"`
	// Fatal says that the compiler hung, or that its Emacs died.
	Fatal bool `json:"-"`
	gate  rig.Gate
}

// Group returns what two faults have in common if they are taken to be one.
func (f *Fault) Group() string {
	group := string(f.Stage) + " " + f.Rule
	if f.Compiled == nil {
		symbol, _, _ := strings.Cut(f.After, " ")
		group += " " + symbol
	}
	return group
}

// Rejection is the error that a program does not compile through a fault of its own.
type Rejection struct {
	Form   *rig.Form
	Reason string
}

func (r *Rejection) Error() string {
	return fmt.Sprintf("line %d: %s does not compile: %s", r.Form.Line, r.Form.Name(), r.Reason)
}

// Examiner looks into programs.
type Examiner struct {
	*rig.Rig
	// Fresh gives each run an Emacs of its own, which is slower.
	Fresh bool
	// Patience, if set, is the time that a run from source may take, and Turns is as in rig.Run.
	Patience time.Duration
	Turns    int
}

// Trial is a program, with how it fares from source and compiled.
type Trial struct {
	Examiner
	*rig.Program
	Source rig.Outcome
	rig.Built
	Compiled rig.Outcome

	index int // of the form in focus
}

// Interpret runs a program from source.
func (e Examiner) Interpret(p *rig.Program) *Trial {
	return &Trial{Examiner: e, Program: p, Source: e.Run(p, rig.Run{Texts: p.Texts(), Fresh: e.Fresh, Limit: e.Patience, Turns: e.Turns})}
}

// Differs compiles the program and runs it. It reports whether that fails to give
// what the source gives.
func (t *Trial) Differs() bool {
	if t.Built = t.Compile(t.Program); t.Failure != nil {
		return true
	}
	t.Compiled = t.run(t.mixed(len(t.Forms)))
	return !t.Compiled.Same(t.Source)
}

// Verifies reports whether the compiled code is sound. What other code does is a matter of chance.
func (t *Trial) Verifies() bool {
	file, err := t.AsFile("", t.Code...)
	return err == nil && !slices.ContainsFunc(file.Scan().Functions, func(f *loader.Function) bool {
		_, _, fault := f.Verify(file.Version)
		return fault != nil
	})
}

// TimeAllowed is what a run may take, as wrong code may loop.
func (t *Trial) TimeAllowed() time.Duration {
	return min(t.Limit, 10*t.Source.Took+cmp.Or(t.Patience, 2*time.Second))
}

func (t *Trial) run(texts []string) rig.Outcome {
	return t.Run(t.Program, rig.Run{Texts: texts, Fresh: t.Fresh, Limit: t.TimeAllowed()})
}

// mixed returns the program with only its first few forms compiled.
func (t *Trial) mixed(compiled int) []string {
	texts := t.Texts()
	for i, f := range t.Forms[:compiled] {
		// These compile to nothing, but the source after them needs them.
		if f.Head() != "eval-when-compile" && (f.Head() != "defvar" || f.Value.Cdr().Cdr().IsTrue()) {
			texts[i] = t.Code[i]
		}
	}
	return texts
}

// agrees reports whether the program does as its source with a product in place of the form in focus.
func (t *Trial) agrees(p rig.Product) bool {
	texts := t.mixed(t.index)
	texts[t.index] = p.Code
	return p.Failure == nil && t.run(texts).Same(t.Source)
}

// Blame finds the fault of a program that Differs.
func (t *Trial) Blame() (*Fault, error) {
	if t.Failure != nil {
		return t.blameCrash()
	}
	// With all the forms compiled it differs, so the last need not be tried.
	t.index = sort.Search(len(t.Forms)-1, func(i int) bool { return !t.run(t.mixed(i + 1)).Same(t.Source) })
	f := t.newFault()
	f.Compiled, f.Invalid = &t.Compiled, !t.Verifies()
	t.Focus(t.Program, t.index)
	var given rig.Product
	f.Stage = rig.Expansion
	for i := len(rig.Stages) - 1; i > 0; i-- {
		if given = t.Variant(rig.Stages[i-1], rig.Gate{}); t.agrees(given) {
			f.Stage = rig.Stages[i]
			break
		}
	}
	for _, kind := range t.kindsOf(f.Stage) {
		if t.blameRewrite(f, kind) {
			return f, t.Err()
		}
	}
	if f.Stage == rig.Expansion {
		given.Texts = []string{t.Forms[t.index].Text}
	}
	f.Rule = wholeStage[f.Stage]
	if made := t.Variant(f.Stage, rig.Gate{}); f.Stage == rig.Generation {
		f.Before, f.After = strings.Join(given.Texts, " "), oneLine(linesOf(made.Texts))
	} else {
		f.Before, f.After = difference(f.Stage, given.Texts, made.Texts)
	}
	return f, t.Err()
}

// wholeStage names the function to blame where no single rule is at fault.
var wholeStage = map[rig.Stage]string{
	rig.Expansion: "macroexpand-all", rig.Macros: "macroexp--compiler-macro", rig.Conversion: "cconv-convert",
	rig.Optimizer: "byte-optimize-form", rig.Generation: "byte-compile-form", rig.Peephole: "byte-optimize-lapcode",
}

func (t *Trial) newFault() *Fault {
	form := t.Forms[t.index]
	return &Fault{Function: form.Name(), Line: form.Line, Source: t.Source, Index: t.index, Sloppy: t.Sloppy}
}

// kindsOf puts patches and effects first, as a sound rule may be what lets them go wrong.
func (t *Trial) kindsOf(stage rig.Stage) (kinds []rig.Kind) {
	if t.Options.Build.CompileWith != nil {
		kinds = append(kinds, rig.Patches)
	}
	if stage == rig.Optimizer {
		kinds = append(kinds, rig.Effects)
	}
	if stage != rig.Expansion && stage != rig.Conversion {
		kinds = append(kinds, rig.Rules)
	}
	if stage == rig.Optimizer {
		kinds = append(kinds, rig.Walk)
	}
	return kinds
}

// blameRewrite reports whether the fault is in a rewrite of one kind, and fills that in.
func (t *Trial) blameRewrite(f *Fault, kind rig.Kind) bool {
	products := map[int]rig.Product{}
	agrees := func(limit int) bool {
		products[limit] = t.Variant(f.Stage, rig.Gate{Stage: f.Stage, Kind: kind, Limit: limit})
		return t.agrees(products[limit])
	}
	if !agrees(0) || agrees(rig.All) || products[rig.All].Rewrites == nil || products[rig.All].Failure != nil {
		return false
	}
	all := products[rig.All].Rewrites
	products[len(all)] = products[rig.All]
	good := sort.Search(len(all)-1, func(i int) bool { return !agrees(i + 1) })
	rewrite := all[good]
	if made := products[good+1].Rewrites; len(made) > good {
		rewrite = made[good] // with no later rewrites inside it
	}
	f.Rule, f.Place, f.Before, f.After = rewrite.Rule, rewrite.Place, rewrite.Before, rewrite.After
	if f.Before == "" || f.After == "" {
		f.Before, f.After = difference(f.Stage, products[good].Texts, products[good+1].Texts)
	}
	f.gate = rig.Gate{Stage: f.Stage, Kind: kind}
	return true
}

func (t *Trial) blameCrash() (*Fault, error) {
	if len(t.Forms) == 0 || t.Err() != nil {
		return nil, cmp.Or(t.Err(), fmt.Errorf("the compiler fails: %s", t.Failure.Error))
	}
	t.index = len(t.Code)
	if t.Failure.Stage == rig.Expansion {
		return nil, &Rejection{t.Forms[t.index], t.Failure.Error}
	}
	f := t.newFault()
	f.Stage, f.Rule, f.After, f.Backtrace = t.Failure.Stage, wholeStage[t.Failure.Stage], t.Failure.Error, t.Failure.Callers
	f.Fatal = t.Failure.Fatal
	if f.Before = t.Forms[t.index].Text; f.Fatal {
		return f, t.Err() // each further try could take all the time there is
	}
	t.Focus(t.Program, t.index)
	given := t.Variant(rig.Stages[slices.Index(rig.Stages, f.Stage)-1], rig.Gate{})
	if f.Before = strings.Join(given.Texts, " "); f.Stage == rig.Peephole {
		f.Before = oneLine(linesOf(given.Texts))
	}
	for _, kind := range t.kindsOf(f.Stage) {
		if again := t.Variant(rig.Peephole, rig.Gate{Stage: f.Stage, Kind: kind, Limit: rig.All}); again.Failure != nil &&
			again.Failure.Rule != "" && again.Failure.Error == f.After &&
			(kind != rig.Patches || t.Variant(rig.Peephole, rig.Gate{Stage: f.Stage, Kind: kind}).Failure == nil) {
			f.Rule, f.Place = again.Failure.Rule, again.Failure.Place
			break
		}
	}
	return f, t.Err()
}

// difference returns what has changed between two products of a stage.
func difference(stage rig.Stage, before, after []string) (string, string) {
	if stage.GivesLisp() {
		a, b := sexp.Difference(formsOf(before), formsOf(after))
		if !a.IsCons() || !a.Car().IsCons() || a.Cdr().IsTrue() || b.Cdr().IsTrue() {
			return sexp.Text(a), sexp.Text(b)
		}
		return sexp.Text(a.Car()), sexp.Text(b.Car())
	}
	a, b := linesOf(before), linesOf(after)
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return oneLine(a), oneLine(b)
}

func formsOf(texts []string) lisp.Value { return sexp.Must("(" + strings.Join(texts, " ") + ")") }

func linesOf(listings []string) []string { return strings.Split(strings.Join(listings, "\n"), "\n") }

func oneLine(instructions []string) string {
	for i, line := range instructions {
		instructions[i] = strings.TrimSpace(line)
	}
	return cmp.Or(strings.ReplaceAll(strings.Join(instructions, "; "), ":; ", ": "), "nothing")
}

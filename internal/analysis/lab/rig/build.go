package rig

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"elcdbg/internal/source/snippet"
	"elcdbg/loader"
)

// Stage is a part of the compiler.
type Stage string

// The stages.
const (
	Expansion  Stage = "macro-expansion"
	Macros     Stage = "compiler-macro"
	Conversion Stage = "closure-conversion"
	Optimizer  Stage = "optimizer"
	Generation Stage = "code-generation"
	Peephole   Stage = "peephole"
	Native     Stage = "native"
)

// Stages are those of the byte compiler, in their order.
var Stages = []Stage{Expansion, Macros, Conversion, Optimizer, Generation, Peephole}

// GivesLisp reports whether the stage hands on forms, not instructions.
func (s Stage) GivesLisp() bool { return slices.Contains(Stages[:4], s) }

// Kind is a set of rewrites that can be gated.
type Kind string

// The kinds.
const (
	// Rules are a stage's own: its handlers, or the clauses of the peephole pass.
	Rules Kind = "rules"
	// Patches are the calls of the functions that compile.Options.CompileWith changes.
	Patches Kind = "patches"
	// Effects are the forms that the optimizer takes to be there only for their effect.
	Effects Kind = "effects"
	// Walk is what the optimizer does to each form with all its rules shut.
	Walk Kind = "walk"
)

// Gate lets a stage make only its first Limit rewrites of a kind. The zero value gates nothing.
type Gate struct {
	Stage Stage
	Kind  Kind
	Limit int
}

// All is the Limit that only has the rewrites listed.
const All = -1

// Rewrite is one use of a rule. Before and After are "" unless the rule has a form
// to itself. Place is the rule's file and line, if its name does not tell.
type Rewrite struct {
	Rule   string `json:"rule"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	Place  string `json:"place,omitempty"`
}

// Product is what the compiler makes of a top-level form.
type Product struct {
	// Code can be loaded in place of the form.
	Code string
	// Texts show it: top-level forms, or the instructions of each code object.
	Texts    []string
	Rewrites []Rewrite
	// Failure is set if there is no product.
	Failure *Failure
}

// Failure is a signal in the compiler, its death, or its running out of time.
type Failure struct {
	Stage Stage
	// Rule, with its Place, is known only if the stage was gated.
	Rule, Place, Error string
	// Callers is the stack, innermost first.
	Callers []string
	// Fatal says that the Emacs was lost.
	Fatal bool
}

func productOf(a answer) Product {
	p := Product{Code: a.text(":code"), Texts: texts(a.get(":texts"))}
	for r := range a.get(":rewrites").Items {
		p.Rewrites = append(p.Rewrites, Rewrite{text(r.Nth(0)), text(r.Nth(1)), text(r.Nth(2)), text(r.Nth(3))})
	}
	if a.get(":failure").IsTrue() {
		p.Failure = &Failure{
			Stage: Stage(a.text(":stage")), Rule: a.text(":rule"), Place: a.text(":place"),
			Error: a.text(":failure"), Callers: texts(a.get(":callers")),
		}
	}
	return p
}

// failureOf returns the failure that an error of ask stands for, and the index of its form.
func failureOf(err error) (f *Failure, index int) {
	f = &Failure{Stage: Expansion, Error: err.Error()}
	if m, ok := errors.AsType[*mishap](err); ok {
		number, stage, _ := strings.Cut(m.progress, " ")
		index, _ = strconv.Atoi(number)
		f.Stage, f.Fatal = cmp.Or(Stage(stage), Expansion), true
	}
	return f, index
}

// askCompiler takes the focus off any form first.
func (r *Rig) askCompiler(format string, args ...any) (answer, error) {
	if s := &r.compiler; r.focus != nil {
		if s.opening, r.focus = s.opening[:len(s.opening)-1], nil; s.process != nil {
			_, _ = r.ask(s, r.Limit, "(elcdbg-lab-leave)")
		}
	}
	return r.ask(&r.compiler, r.Limit, format, args...)
}

// Refresh replaces the Emacsen, so that earlier builds and runs leave no trace.
func (r *Rig) Refresh() {
	r.compiler.stop()
	if r.runnerUsed && r.Err() == nil {
		r.runner.stop()
		r.runnerUsed, r.err = false, r.runner.start(r.ctx)
	}
}

func (r *Rig) forCompiler(p *Program) string {
	return fmt.Sprintf("(%s %s %s %s %s)", snippet.Names(p.File), flag(p.Lexical), flag(!r.Options.Build.NoOptimize),
		p.names(), quote(strings.Join(p.Texts(), "\n")))
}

// Built is a compiled program.
type Built struct {
	// Code is that of each form, or of those before the one at which the compiler failed.
	Code    []string
	Failure *Failure
	// Sloppy says that the compiler warns of a free variable.
	Sloppy bool
}

// Compile compiles a program, with no gate.
func (r *Rig) Compile(p *Program) (b Built) {
	a, err := r.askCompiler("(elcdbg-lab-build %s)", r.forCompiler(p))
	if err != nil {
		failure, index := failureOf(err)
		return Built{Code: make([]string, min(index, max(len(p.Forms)-1, 0))), Failure: failure}
	}
	for plist := range a.get(":forms").Items {
		product := productOf(answer{plist})
		if b.Failure = product.Failure; b.Failure != nil {
			return b
		}
		b.Code, b.Sloppy = append(b.Code, product.Code), b.Sloppy || answer{plist}.get(":sloppy").IsTrue()
	}
	if len(b.Code) != len(p.Forms) {
		return Built{Failure: &Failure{Stage: Expansion, Error: "the compiler did not get through the file"}}
	}
	return b
}

// Focus compiles a program up to the form at an index, which Variant then works on.
func (r *Rig) Focus(p *Program, index int) {
	request := fmt.Sprintf("(elcdbg-lab-focus %s %d)", r.forCompiler(p), index)
	if a, _ := r.askCompiler("%s", request); a.get(":ready").IsTrue() {
		r.focus, r.compiler.opening = p.Forms[index], append(r.compiler.opening, request)
	}
}

// Variant compiles the form in focus, through a gate, up to the end of a stage.
func (r *Rig) Variant(until Stage, gate Gate) Product {
	if r.focus == nil {
		return Product{Failure: &Failure{Stage: Expansion, Error: "the compiler did not get as far as this form"}}
	}
	limit := "nil"
	if gate.Limit != All {
		limit = strconv.Itoa(gate.Limit)
	}
	a, err := r.ask(&r.compiler, r.Limit, "(elcdbg-lab-variant %s %s %s %s %s)",
		quote(r.focus.Text), until, cmp.Or(gate.Stage, "nil"), cmp.Or(gate.Kind, "nil"), limit)
	if err != nil {
		failure, _ := failureOf(err)
		return Product{Failure: failure}
	}
	return productOf(a)
}

// AsFile returns compiled code as the content of an .elc file.
func (r *Rig) AsFile(name string, code ...string) (*loader.File, error) {
	release, _ := r.Release()
	major, _, _ := strings.Cut(release, ".")
	version, _ := strconv.Atoi(major)
	return loader.ParseFile(name, fmt.Appendf(nil, ";ELC%c\x00\x00\x00\n;;; in Emacs version %s\n%s\n", version, release, strings.Join(code, "\n")))
}

// CompileNatively returns the name of an .eln of the program, built at a speed, and
// without the passes whose names end with without, unless that is "".
func (r *Rig) CompileNatively(p *Program, speed int, without string) (string, *Failure) {
	source, eln, pass := r.Save(".el", []byte(p.Header()+strings.Join(p.Texts(), "\n"))), r.newName(".eln"), "nil"
	if without != "" {
		pass = quote(without)
	}
	a, err := r.askCompiler("(elcdbg-lab-native %s %d %s)", snippet.Names(source, eln), speed, pass)
	if err != nil {
		return "", &Failure{Stage: Native, Error: err.Error(), Fatal: true}
	}
	return eln, productOf(a).Failure
}

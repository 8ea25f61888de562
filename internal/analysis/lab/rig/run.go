package rig

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"elcdbg/internal/source/snippet"
)

// Run says what to load before a program's expression is evaluated.
type Run struct {
	// File is loaded if it is set; else the Texts, which are source or compiled forms.
	File  string
	Texts []string
	// Ordinary leaves the interpreter as it is, with compiler macros and the
	// trimming of closures.
	Ordinary bool
	// Fresh asks for an Emacs that has run nothing else.
	Fresh bool
	// Limit, if set, is the time allowed in place of the rig's.
	Limit time.Duration
	// Turns, if set, is how many the loops in source may make in all.
	Turns int
}

// Outcome is how a run went.
type Outcome struct {
	// Kind is value, error, stopped or crash.
	Kind string `json:"kind"`
	Text string `json:"text"`
	// Output is what the expression printed on standard-output.
	Output string `json:"output,omitempty"`

	Took time.Duration `json:"-"`
	// Turns is counted only if it is limited.
	Turns int `json:"-"`
	// Seen has, by KEY, the first few values that went through (elcdbg-lab-see KEY VALUE).
	Seen  map[int][]string `json:"-"`
	shape string
}

// IsValue reports whether the expression returned.
func (o Outcome) IsValue() bool { return o.Kind == "value" }

// Finished reports whether it returned or signalled.
func (o Outcome) Finished() bool { return o.IsValue() || o.Kind == "error" }

// Same reports whether two runs did alike, as far as compiling must preserve that.
func (o Outcome) Same(other Outcome) bool { return o.SameResult(other) && o.Output == other.Output }

// SameResult is Same, but for the output.
func (o Outcome) SameResult(other Outcome) bool {
	return o.Kind == other.Kind && o.shape == other.shape
}

func (o Outcome) String() string {
	text := o.Text
	if o.Kind == "error" {
		text = "error " + text
	}
	if o.Output != "" {
		text += fmt.Sprintf(", printing %q", o.Output)
	}
	return text
}

// Run loads some form of a program, and evaluates its expression.
func (r *Rig) Run(p *Program, run Run) Outcome {
	code, without := "nil", "(compiler-macros trimming)"
	if run.File == "" {
		code = quote(p.Header() + strings.Join(run.Texts, "\n"))
	}
	if run.Ordinary {
		without = "nil"
	}
	if run.Fresh && r.runnerUsed {
		r.runner.stop()
	}
	_, _ = r.ask(&r.runner, r.Limit, "(ignore)") // starting is not timed
	start := time.Now()
	a, err := r.ask(&r.runner, cmp.Or(run.Limit, r.Limit), "(elcdbg-lab-run %s %s %s %s %s %d)",
		snippet.Names(cmp.Or(run.File, p.File)), code, quote(p.Expr), without, p.names(), run.Turns)
	o := Outcome{Kind: a.text(":kind"), Text: a.text(":text"), Output: a.text(":output"), shape: a.text(":shape"), Took: time.Since(start)}
	if r.runnerUsed = !run.Fresh; run.Fresh && r.Err() == nil {
		// The next one gets ready in the meantime.
		r.runner.stop()
		r.err = r.runner.start(r.ctx)
	}
	if m, ok := errors.AsType[*mishap](err); ok && m.hung {
		o.Kind, o.Text = "stopped", m.what
	} else if err != nil {
		o.Kind, o.Text = "crash", err.Error()
	}
	if turns := a.get(":turns"); turns.IsFixnum() {
		o.Turns = turns.Int()
	}
	o.Seen = map[int][]string{}
	for entry := range a.get(":seen").Items {
		o.Seen[entry.Car().Int()] = append(o.Seen[entry.Car().Int()], text(entry.Nth(1)))
	}
	return o
}

// Expand returns a call of one of the program's macros expanded once, or "".
func (r *Rig) Expand(p *Program, call string) string {
	r.runnerUsed = true
	a, _ := r.ask(&r.runner, r.Limit, "(elcdbg-lab-expand %s %s %s %s)",
		snippet.Names(p.File), quote(p.Header()+strings.Join(p.Texts(), "\n")), quote(call), p.names())
	return a.text(":text")
}

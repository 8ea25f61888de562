package lab

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"elcdbg/internal/analysis/diff"
	"elcdbg/internal/analysis/lab/rig"
	"elcdbg/internal/analysis/lab/sexp"
	"elcdbg/internal/analysis/listing"
	"elcdbg/internal/base/near"
	"elcdbg/internal/base/safetext"
)

// Step is a definition as one stage of the compiler leaves it.
type Step struct {
	Stage    string        `json:"stage"`
	Text     string        `json:"text"`
	Rewrites []rig.Rewrite `json:"rewrites"`
	// Error, if set, is why the stage gave nothing. No step follows.
	Error string `json:"error,omitempty"`
}

// Stages takes the top-level form of the rig's file that defines a function through the compiler.
func Stages(r *rig.Rig, function string) ([]Step, error) {
	p, err := r.Read(r.Options.File)
	if err != nil {
		return nil, err
	}
	index, err := definitionOf(r, p, function)
	if err != nil {
		return nil, cmp.Or(r.Err(), err)
	}
	r.Focus(p, index)
	steps := []Step{{Stage: "source", Text: sexp.Pretty(p.Forms[index].Value), Rewrites: []rig.Rewrite{}}}
	var last rig.Product
	for _, stage := range rig.Stages {
		step := Step{Stage: string(stage), Rewrites: []rig.Rewrite{}}
		if last = r.Variant(stage, rig.Gate{}); last.Failure != nil {
			step.Error = last.Failure.Error
			return append(steps, step), r.Err()
		}
		if stage.GivesLisp() {
			for i, text := range last.Texts {
				if v, err := sexp.Read(text); err == nil {
					last.Texts[i] = sexp.Pretty(v)
				}
			}
			step.Text = strings.Join(last.Texts, "\n")
		} else {
			step.Text = strings.Join(last.Texts, "\n\n")
		}
		if step.Rewrites = append(step.Rewrites, rewritesOf(r, stage, rig.Rules)...); stage == rig.Optimizer {
			step.Rewrites = append(step.Rewrites, rewritesOf(r, stage, rig.Effects)...)
		}
		steps = append(steps, step)
	}
	file, err := r.AsFile(r.Options.File, last.Code)
	if err != nil {
		return nil, cmp.Or(r.Err(), err)
	}
	var text strings.Builder
	_, err = listing.Write(&text, io.Discard, file.Scan(), listing.Options{Format: "text"})
	return append(steps, Step{Stage: "byte-code", Text: strings.TrimSpace(text.String()), Rewrites: []rig.Rewrite{}}), cmp.Or(r.Err(), err)
}

// definitionOf finds the form by its text, or else by the code that the forms give.
func definitionOf(r *rig.Rig, p *rig.Program, function string) (int, error) {
	var names []string
	for _, f := range p.Forms {
		names = append(names, f.Name())
	}
	owner := function
	if !slices.Contains(names, function) {
		owner, _, _ = strings.Cut(function, "/")
	}
	first := slices.Index(names, owner)
	if first >= 0 && !slices.Contains(names[first+1:], owner) {
		return first, nil
	}
	for i, text := range slices.Backward(r.Compile(p).Code) {
		if file, err := r.AsFile("", text); err == nil && file.Scan().Named(function) != nil {
			return i, nil
		}
	}
	if first >= 0 {
		return first, nil
	}
	return 0, fmt.Errorf("%s defines no function %s%s", r.Options.File, function, near.Suggestion(function, names))
}

// rewritesOf lists what the rules of a stage do to the form in focus. What a rule
// does not say itself is learnt by compiling with and without it, while time lasts.
func rewritesOf(r *rig.Rig, stage rig.Stage, kind rig.Kind) (rewrites []rig.Rewrite) {
	if stage == rig.Expansion || stage == rig.Conversion {
		return nil
	}
	products := map[int]rig.Product{}
	upTo := func(limit int) rig.Product {
		if _, ok := products[limit]; !ok {
			products[limit] = r.Variant(stage, rig.Gate{Stage: stage, Kind: kind, Limit: limit})
		}
		return products[limit]
	}
	all, deadline := upTo(rig.All).Rewrites, time.Now().Add(2*time.Second)
	for i, rewrite := range all {
		switch {
		case stage == rig.Generation && rewrite.Before != "":
			continue // every function with an opcode would be listed
		case rewrite.Before != "":
		case time.Now().After(deadline):
			if stage != rig.Peephole {
				continue // most of these change nothing
			}
		default:
			before, after := upTo(i).Texts, upTo(i+1).Texts
			if slices.Equal(before, after) {
				continue
			}
			rewrite.Before, rewrite.After = difference(stage, before, after)
		}
		rewrites = append(rewrites, rewrite)
	}
	return rewrites
}

// Lines lays out steps for a reader, as lines that are safe to print. A heading starts with ";;;".
func Lines(steps []Step) (lines []string) {
	add := func(format string, args ...any) { lines = append(lines, safetext.Line(fmt.Sprintf(format, args...))) }
	for i, step := range steps {
		if i > 0 {
			add("")
		}
		switch {
		case step.Error != "":
			add(";;; %s fails: %s", step.Stage, step.Error)
			continue
		case i > 0 && step.Text == steps[i-1].Text:
			add(";;; %s: no change", step.Stage)
			continue
		}
		add(";;; %s", step.Stage)
		for _, r := range step.Rewrites {
			if add(";; %s", strings.TrimSuffix(r.Rule+", at "+r.Place, ", at ")); r.Before != "" {
				short := diff.Abridge(r.Before, r.After)
				add(";;     %s", short[0])
				add(";;   → %s", short[1])
			}
		}
		for line := range strings.SplitSeq(step.Text, "\n") {
			add("%s", line)
		}
	}
	return lines
}

package check

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"strings"

	"elcdbg/internal/analysis/check/outline"
	"elcdbg/internal/analysis/diff"
	"elcdbg/internal/analysis/survey"
	"elcdbg/internal/source/compile"
	"elcdbg/loader"
)

var errNoEmacs = errors.New("--recompile needs an Emacs; name one with --emacs")

// recompileAll holds each file against a fresh build of its source, and yields
// what kept it from that, or nil.
func recompileAll(ctx context.Context, results []*Result, options compile.Options) iter.Seq[error] {
	running := make(chan struct{}, runtime.GOMAXPROCS(0))
	return survey.Map(results, func(r *Result) error {
		running <- struct{}{}
		defer func() { <-running }()
		defer r.sort()
		return r.recompile(ctx, options)
	})
}

func (r *Result) recompile(ctx context.Context, options compile.Options) error {
	whole := Finding{Rule: differsFromSource, Severity: Warning, PC: NoPC}
	switch r.Source {
	case r.File:
		return nil
	case "":
		whole.Severity, whole.Message = Hint, "there is no source beside this file to build afresh. Put its .el there."
		r.Findings = append(r.Findings, whole)
		return nil
	}
	file, err := loader.OpenFile(r.File, nil)
	if err != nil {
		return err
	}
	built, err := compile.Build(ctx, r.Source, options)
	if failure, ok := errors.AsType[*compile.Failure](err); ok {
		whole.Message = fmt.Sprintf("the source no longer compiles: %s. Mend it, or give what it requires with -L.", firstError(failure))
		r.Findings = append(r.Findings, whole)
		return nil
	} else if err != nil {
		return fmt.Errorf("%s: %w", r.Source, err)
	}
	if file.Version != built.File.Version {
		whole.Message = fmt.Sprintf("compiled by Emacs %s, whose code cannot be held against that of Emacs %s. "+
			"Recompile the file, or name the Emacs that built it with --emacs.", file.Release, built.File.Release)
		r.Findings = append(r.Findings, whole)
		return nil
	}
	r.compare(diff.Files(file.Scan(), built.File.Scan()))
	return nil
}

func firstError(failure *compile.Failure) string {
	if i := slices.IndexFunc(failure.Messages, func(m compile.Message) bool { return m.IsError }); i >= 0 {
		return failure.Messages[i].Text
	}
	return failure.Error()
}

func (r *Result) compare(changes *diff.Result) {
	const cure = "The source, or a macro, inline function or structure that it uses, has changed. Recompile the file."
	for _, p := range changes.Pairs {
		// A lambda that came or went is a change in its parent.
		if !p.Changed() || (p.Old == nil || p.New == nil) && p.Function().Parent != nil {
			continue
		}
		owner, _, _ := strings.Cut(p.Function().Name, "/")
		f := Finding{Rule: differsFromSource, Severity: Warning, Function: p.Function().Name, PC: NoPC, anchor: outline.Anchor{Owner: owner}}
		if p.Old != nil {
			f.Function, f.Offset = p.Old.Name, p.Old.Offset
		}
		switch {
		case p.Old == nil:
			f.Message = "a fresh build has this, and the compiled file lacks it"
		case p.New == nil:
			f.Message = "a fresh build no longer has this"
		case slices.ContainsFunc(p.Rows, diff.Row.Changed):
			f.PC, f.Message = firstChange(p.Rows)
		default:
			trait := p.Traits[0]
			f.Message = fmt.Sprintf("its %s is %s, where a fresh build has %s", trait.Name, trait.Old, trait.New)
		}
		f.Message += ". " + cure
		r.Findings = append(r.Findings, f)
	}
	if slices.ContainsFunc(changes.Forms, diff.Row.Changed) {
		_, message := firstChange(changes.Forms)
		r.Findings = append(r.Findings, Finding{Rule: differsFromSource, Severity: Warning, PC: NoPC, Message: "at top level, " + message + ". " + cure})
	}
}

// firstChange returns the old pc at which two listings part, and what each has there.
func firstChange(rows []diff.Row) (pc int, message string) {
	first := slices.IndexFunc(rows, diff.Row.Changed)
	var old, fresh []string
	for _, row := range rows[first:] {
		if !row.Changed() {
			break
		}
		if text := brief(strings.TrimSpace(row.Op + " " + row.Operand)); row.Label == "" && row.OldPC >= 0 {
			old = append(old, text)
		} else if row.Label == "" {
			fresh = append(fresh, text)
		}
	}
	pc = NoPC
	if i := slices.IndexFunc(rows[first:], func(row diff.Row) bool { return row.OldPC >= 0 && row.Label == "" }); i >= 0 {
		pc = rows[first+i].OldPC
	}
	describe := func(list []string) string {
		if len(list) == 0 {
			return "nothing"
		}
		return "`" + some(list) + "'"
	}
	return pc, fmt.Sprintf("the compiled file has %s where a fresh build has %s", describe(old), describe(fresh))
}

func brief(text string) string {
	if runes := []rune(text); len(runes) > 60 {
		return string(runes[:60]) + "…"
	}
	return text
}

package check

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"

	"elcdbg/internal/analysis/survey"
	"elcdbg/internal/base/meter"
	"elcdbg/internal/base/near"
	"elcdbg/internal/base/problem"
	"elcdbg/internal/base/safetext"
	"elcdbg/internal/source/compile"
	"elcdbg/loader"
)

// Job checks some files and prints the findings.
type Job struct {
	Setup *loader.Setup
	Open  func(path string) (*loader.File, error)
	// Recompile, if set, says how to build each source afresh.
	Recompile *compile.Options
	Disabled  []string
	Hints     bool
	JSON      bool

	Stdout, Stderr io.Writer
}

// ListRules prints the name of each rule, and what it finds.
func ListRules(out io.Writer) error {
	for _, rule := range Rules {
		if _, err := fmt.Fprintf(out, "%-24s %s\n", rule.Name, rule.Summary); err != nil {
			return err
		}
	}
	return nil
}

// Run checks the files at paths. An error or a warning is a problem.Fault.
func (c *Job) Run(ctx context.Context, paths []string) (problem.Level, error) {
	if err := c.checkOptions(); err != nil {
		return problem.None, err
	}
	var problems problem.List
	results, checker, err := c.find(ctx, survey.Files(paths, &problems), &problems)
	if err != nil {
		return problem.None, err
	}
	level := problems.Report(c.Stderr)
	counts := map[Severity]int{}
	for _, r := range results {
		r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool {
			if slices.Contains(c.Disabled, string(f.Rule)) {
				return true
			}
			counts[f.Severity]++
			return f.Severity == Hint && !c.Hints && !c.JSON
		})
	}
	out := bufio.NewWriter(c.Stdout)
	for r := range survey.Map(results, func(r *Result) *Result { checker.Locate(r); return r }) {
		c.print(out, r)
	}
	if err := out.Flush(); err != nil {
		return level, err
	}
	if !c.JSON && len(results) > 0 {
		c.summarize(len(results), counts)
	}
	if counts[Error]+counts[Warning] > 0 {
		level = max(level, problem.Fault)
	}
	return level, nil
}

func (c *Job) checkOptions() error {
	var names []string
	for _, rule := range Rules {
		names = append(names, string(rule.Name))
	}
	for _, name := range c.Disabled {
		if !slices.Contains(names, name) {
			return fmt.Errorf("--disable: there is no rule %q (--rules lists them)%s", name, near.Suggestion(name, names))
		}
	}
	if c.Recompile != nil && c.Setup.Emacs() == "" {
		return errNoEmacs
	}
	return nil
}

func (c *Job) find(ctx context.Context, files []string, problems *problem.List) ([]*Result, *Checker, error) {
	checker, err := New(c.Setup)
	if err != nil {
		return nil, nil, err
	}
	progress := meter.New(c.Stderr)
	defer progress.Clear()
	done := 0
	for err := range checker.Add(files, c.Open) {
		if done++; err != nil {
			problems.Add(problem.BadInput, "%v", err)
		}
		progress.Show("reading: %d of %d files", done, len(files))
	}
	results, err := checker.Check()
	if err == nil && c.Recompile != nil {
		done = 0
		for err := range recompileAll(ctx, results, *c.Recompile) {
			if done++; err != nil {
				problems.Add(problem.BadInput, "%v", err)
			}
			progress.Show("recompiling: %d of %d files", done, len(results))
		}
	}
	return results, checker, err
}

func (c *Job) print(out io.Writer, r *Result) {
	encoder := safetext.JSON(out)
	for _, f := range r.Findings {
		if c.JSON {
			_ = encoder.Encode(jsonFor(r, f)) // only the write can fail, and Flush says so
		} else {
			_, _ = fmt.Fprintln(out, safetext.Line(lineFor(r, f)))
		}
	}
}

// jsonFinding has null for the function and the pc of a finding that has none.
type jsonFinding struct {
	File     string   `json:"file"`
	Function *string  `json:"function"`
	PC       *int     `json:"pc"`
	Rule     Rule     `json:"rule"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Source   string   `json:"source,omitempty"`
	Line     int      `json:"line,omitempty"`
	Column   int      `json:"column,omitempty"`
}

func jsonFor(r *Result, f Finding) jsonFinding {
	record := jsonFinding{
		File: r.File, Rule: f.Rule, Severity: f.Severity, Message: f.Message, Source: r.Source, Line: f.Line, Column: f.Column,
	}
	if f.Function != "" {
		record.Function = &f.Function
	}
	if f.PC != NoPC {
		record.PC = &f.PC
	}
	return record
}

// lineFor puts a finding as compilation mode reads it. That knows no "hint", and
// would take one for an error.
func lineFor(r *Result, f Finding) string {
	where, label := r.File+":1", string(f.Severity)
	if f.Line > 0 {
		where = fmt.Sprintf("%s:%d:%d", r.Source, f.Line, f.Column)
	} else if r.Source != "" && f.Rule == stale {
		where = r.Source + ":1"
	}
	if f.Severity == Hint {
		label = "note"
	}
	if place := f.Place(); place != "" {
		label += ": in " + place
	}
	return fmt.Sprintf("%s: %s: %s [%s]", where, label, f.Message, f.Rule)
}

// Place returns the function and the pc as a breakpoint spells them, or "".
func (f Finding) Place() string {
	if f.PC == NoPC {
		return f.Function
	}
	return fmt.Sprintf("%s+%d", f.Function, f.PC)
}

func (c *Job) summarize(files int, counts map[Severity]int) {
	text := fmt.Sprintf("checked %s: %s, %s", counted(files, "file"), counted(counts[Error], "error"), counted(counts[Warning], "warning"))
	if counts[Hint] > 0 {
		if text += ", " + counted(counts[Hint], "hint"); !c.Hints {
			text += " (see --hints)"
		}
	}
	if c.Setup.Emacs() == "" {
		text += "; with no Emacs, what its library defines is unknown"
	}
	_, _ = fmt.Fprintln(c.Stderr, text)
}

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
	Format    Format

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

// Run checks the files at paths or, with none, those that the captured Emacs has loaded.
// An error or a warning is a problem.Fault.
func (c *Job) Run(ctx context.Context, paths []string) (problem.Level, error) {
	if err := c.checkOptions(); err != nil {
		return problem.None, err
	}
	var problems problem.List
	results, checker, err := c.find(ctx, paths, &problems)
	if err != nil {
		return problem.None, err
	}
	level := problems.Report(c.Stderr)
	counts := c.sift(checker, results)
	out := bufio.NewWriter(c.Stdout)
	c.Format.print(out, results)
	if err := out.Flush(); err != nil {
		return level, err
	}
	if c.Format != JSON && (len(results) > 0 || len(paths) == 0) {
		c.summarize(len(results), counts)
	}
	if counts[Error]+counts[Warning] > 0 {
		level = max(level, problem.Fault)
	}
	return level, nil
}

// sift leaves in the results what is to be printed, and counts all that is not switched off.
func (c *Job) sift(checker *Checker, results []*Result) map[Severity]int {
	hidden := func(f Finding) bool { return f.Severity == Hint && !c.Hints && c.Format != JSON }
	for r := range survey.Map(results, func(r *Result) *Result {
		r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool { return slices.Contains(c.Disabled, string(f.Rule)) })
		if slices.ContainsFunc(r.Findings, func(f Finding) bool { return !hidden(f) }) {
			checker.Locate(r)
		}
		r.merge()
		return r
	}) {
		for _, line := range r.complaints {
			_, _ = fmt.Fprintln(c.Stderr, "elcdbg:", safetext.Line(line))
		}
	}
	if c.Format == Text {
		mergeFiles(results)
	}
	counts := map[Severity]int{}
	for _, r := range results {
		for _, f := range r.Findings {
			counts[f.Severity]++
		}
		r.Findings = slices.DeleteFunc(r.Findings, hidden)
	}
	return counts
}

func ruleNames() (names []string) {
	for _, rule := range Rules {
		names = append(names, string(rule.Name))
	}
	return names
}

func (c *Job) checkOptions() error {
	names := ruleNames()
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

func (c *Job) find(ctx context.Context, paths []string, problems *problem.List) ([]*Result, *Checker, error) {
	checker, err := New(c.Setup)
	if err != nil {
		return nil, nil, err
	}
	files, all := survey.Files(paths, problems), len(paths) == 0 && checker.live != nil
	if all {
		files = checker.loadedFiles()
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
		for err := range checker.recompile(ctx, results, *c.Recompile) {
			if done++; ctx.Err() != nil {
				return nil, nil, ctx.Err()
			} else if err != nil {
				problems.Add(problem.BadInput, "%v", err)
			}
			progress.Show("recompiling: %d of %d files", done, len(results))
		}
	}
	if err == nil && checker.live != nil {
		results = checker.checkLive(results, all)
	}
	return results, checker, err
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

package ert

import (
	"fmt"
	"strings"

	"elcdbg/internal/base/problem"
	"elcdbg/internal/base/safetext"
)

// word says how a test ended, and whether that was to be expected where that is news.
func (o *Outcome) word() string {
	switch {
	case o.Result == Failed && o.Expected:
		return "failed as expected"
	case o.Result == Passed && !o.Expected:
		return "passed unexpectedly"
	}
	return string(o.Result)
}

func (o *Outcome) String() string { return strings.TrimSuffix(o.word()+": "+o.Detail, ": ") }

// Level says how bad the test's end is. With real Emacs to compare, only a difference is.
func (t *Test) Level() problem.Level {
	switch {
	case t.InEmacs != nil && !t.Differs(), t.InEmacs == nil && t.Expected:
		return problem.None
	case t.Result == Unsupported:
		return problem.Unsupported
	}
	return problem.Fault
}

// Describe returns the lines for a test whose Level is not None.
func (t *Test) Describe() string {
	lines := []string{t.Name, "  " + t.Outcome.String()}
	if t.InEmacs != nil {
		lines = []string{t.Name, "  here:  " + t.Outcome.String(), "  Emacs: " + t.InEmacs.String()}
	}
	const mostOutput = 10
	if output := strings.Split(strings.TrimRight(t.Output, "\n"), "\n"); t.InEmacs == nil && t.Output != "" {
		for _, line := range output[max(0, len(output)-mostOutput):] {
			lines = append(lines, "  | "+line)
		}
	}
	for i := range lines {
		lines[i] = safetext.Line(lines[i])
	}
	return strings.Join(lines, "\n")
}

// Summary counts the tests by how they ended.
func Summary(tests []Test) string {
	counts, differ, compared := map[string]int{}, 0, false
	for _, t := range tests {
		if counts[t.word()]++; t.Differs() {
			differ++
		}
		compared = compared || t.InEmacs != nil
	}
	var parts []string
	for _, word := range []string{"passed", "failed", "failed as expected", "passed unexpectedly", "skipped", "unsupported", "stopped"} {
		if counts[word] > 0 {
			parts = append(parts, fmt.Sprint(counts[word], " ", word))
		}
	}
	switch summary := strings.Join(parts, ", "); {
	case len(tests) == 0:
		return "no tests"
	case !compared:
		return summary
	case differ == 0:
		return summary + "; all as in Emacs"
	default:
		return fmt.Sprintf("%s; %d ended otherwise in Emacs", summary, differ)
	}
}

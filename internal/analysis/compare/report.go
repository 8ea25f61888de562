package compare

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"elcdbg/internal/analysis/diff"
	"elcdbg/internal/base/problem"
	"elcdbg/internal/base/safetext"
)

// report is the result of a comparison, and its JSON.
type report struct {
	// Verdict is that of the first finding, or "same".
	Verdict string   `json:"verdict"`
	Emacs   string   `json:"emacs_version"`
	Source  *outcome `json:"source"`
	// Plain is the source run with no help from the compiler, if that makes a difference.
	Plain    *outcome  `json:"plain,omitempty"`
	Compiled *outcome  `json:"compiled"`
	Here     *outcome  `json:"here"`
	Findings []finding `json:"findings"`
	Notes    []string  `json:"notes"`
}

// finding names who differs, or why that cannot be told.
type finding struct {
	Verdict string   `json:"verdict"`
	Differs []string `json:"differs"`
	Message string   `json:"message"`
	// Functions are those that a build which agrees with the source has otherwise.
	Functions []string `json:"functions,omitempty"`
}

// reference returns the run that the compiled file must agree with.
func (r *report) reference() *outcome { return cmp.Or(r.Plain, r.Source) }

func (r *report) add(verdict string, differences aspect, message string) *finding {
	r.Findings = append(r.Findings, finding{Verdict: verdict, Differs: differences.names(), Message: message})
	return &r.Findings[len(r.Findings)-1]
}

func (r *report) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (r *report) level() problem.Level {
	switch {
	case r.Here.Kind == unsupported:
		return problem.Unsupported
	case len(r.Findings) > 0:
		return problem.Fault
	}
	return problem.None
}

type labelled struct {
	label string
	*outcome
}

func (r *report) runs() []labelled {
	runs := []labelled{
		{"source in Emacs " + r.Emacs, r.Source}, {"source, plainly", r.Plain},
		{"compiled in Emacs " + r.Emacs, r.Compiled}, {"compiled in elcdbg", r.Here},
	}
	return slices.DeleteFunc(runs, func(l labelled) bool { return l.outcome == nil })
}

func (r *report) write(w io.Writer, asJSON bool) error {
	if !asJSON {
		_, err := io.WriteString(w, r.text())
		return err
	}
	if r.Verdict = "same"; len(r.Findings) > 0 {
		r.Verdict = r.Findings[0].Verdict
	}
	for _, run := range r.runs() {
		run.Output, run.Messages = safetext.WithOctalBytes([]byte(run.Output)), safetext.WithOctalBytes([]byte(run.Messages))
	}
	return safetext.JSON(w).Encode(r)
}

func (r *report) text() string {
	var text strings.Builder
	line := func(format string, args ...any) { text.WriteString(safetext.Line(fmt.Sprintf(format, args...)) + "\n") }
	runs := r.runs()
	column := func(field func(*outcome) string) []string {
		var texts []string
		for _, run := range runs {
			texts = append(texts, field(run.outcome))
		}
		return diff.Abridge(texts...)
	}
	results := column(func(o *outcome) string { return o.Text })
	outputs, messages := column(func(o *outcome) string { return o.Output }), column(func(o *outcome) string { return o.Messages })
	for i, run := range runs {
		if run.Loading {
			results[i] += ", while loading"
		}
		line("%-24s %-8s %s", run.label, run.Kind, results[i])
		if slices.Max(outputs) != "" {
			line("%-24s %-8s %q", "", "output", outputs[i])
		}
		if slices.Max(messages) != "" {
			line("%-24s %-8s %q", "", "messages", messages[i])
		}
	}
	line("")
	if len(r.Findings) == 0 {
		line("%s agree.", []string{2: "Both", 3: "All three", 4: "All"}[len(runs)])
	}
	for _, f := range r.Findings {
		line("%s", f.Message)
		const most = 8
		if names := f.Functions; len(names) > most {
			line("That build differs in %s and %d more.", strings.Join(names[:most], ", "), len(names)-most)
		} else if names != nil {
			line("That build differs in %s.", strings.Join(names, ", "))
		}
	}
	for _, note := range r.Notes {
		line("%s", note)
	}
	return text.String()
}

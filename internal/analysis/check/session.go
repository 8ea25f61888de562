package check

import (
	"elcdbg/internal/debug/session"
	shown "elcdbg/internal/debug/view"
	"elcdbg/loader"
)

// ForSession is ForRun as a debugging session takes it.
func ForSession(setup *loader.Setup) (session.Checked, error) {
	checker, findings, err := ForRun(setup)
	checked := session.Checked{Explain: func(f session.Failure) string { return checker.Explain(Failure(f)) }}
	for _, f := range findings {
		checked.Findings = append(checked.Findings, shown.PlacedFinding{
			Finding: shown.Finding{Severity: string(f.Severity), Rule: string(f.Rule), Message: f.Message},
			Place:   f.Place(), Function: f.Function, PC: f.PC,
		})
	}
	return checked, err
}

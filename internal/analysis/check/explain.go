package check

import (
	"fmt"
	"slices"

	"elcdbg/disasm"
	"elcdbg/internal/analysis/check/flow"
	"elcdbg/loader"
)

// ForRun checks the file of a setup, if it has one. The checker can then Explain.
func ForRun(setup *loader.Setup) (*Checker, []Finding, error) {
	c, err := New(setup)
	if err != nil {
		return nil, nil, err
	}
	if file := setup.File(); file != nil {
		c.add(c.world.readUnit(file))
	} else {
		c.add(&unit{library: newLibrary("-"), version: c.world.emacs.m.Version})
	}
	results, err := c.Check()
	if err != nil {
		return nil, nil, err
	}
	r := results[0]
	r.Findings = slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return f.Severity == Hint })
	c.Locate(r)
	return c, r.Findings, nil
}

// Failure is an error that a run has met.
type Failure struct {
	// Condition is invalid-function, void-function or void-variable.
	Condition, Name string
	// Code is the innermost compiled code, at PC. It is zero if there is none.
	Code disasm.Code
	PC   int
	// Function is the name of that code if it is in the checked file, else "".
	Function string
}

// Explain names the cause of a failure and its cure, or returns "".
func (c *Checker) Explain(f Failure) string {
	u := c.units[0]
	for _, finding := range u.findings {
		here := f.Function != "" && finding.Function == f.Function && finding.PC == f.PC
		if here && finding.Severity != Hint && finding.Rule != wrongArgCount {
			return finding.Message
		} else if finding.Rule == lineEnds && f.Code.Text == nil {
			return "this may be a word of a doc string: " + finding.Message
		}
	}
	// The rules are asked about this one use, which is known to fail.
	trial := *u
	trial.findings, trial.calls, trial.accesses, trial.additions = nil, nil, nil, nil
	at := use{name: f.Name, in: &routine{compiled: true, family: &family{}}, pc: f.PC}
	if f.Condition == "void-variable" {
		trial.calls, trial.accesses = c.callsAround(f, at), []access{{use: at}}
	} else {
		trial.calls = []call{{use: at, from: f.PC, count: anyCount}}
	}
	c.world.search(c.world.unknownNames([]*unit{&trial}))
	j := c.world.newJudge(&trial)
	j.checkMacros()
	switch {
	case len(trial.findings) > 0 && f.Condition == "void-variable":
		return fmt.Sprintf("%s was meant for a macro, not to be evaluated here: %s", f.Name, trial.findings[0].Message)
	case len(trial.findings) > 0 && f.Code.Text == nil:
		return fmt.Sprintf("%s is a macro, which cannot be called as a function, nor used before its library is loaded.", f.Name)
	case f.Condition == "void-variable":
		return j.explainVariable(f.Name, u.findings)
	case len(trial.findings) == 0 && f.Condition == "void-function":
		return j.explainFunction(f.Name)
	}
	return j.firstMessage()
}

func (j *judge) firstMessage() string {
	if len(j.findings) == 0 {
		return ""
	}
	return j.findings[0].Message
}

// callsAround returns the calls whose arguments are being computed at a failure.
func (c *Checker) callsAround(f Failure, at use) (calls []call) {
	if f.Code.Text == nil {
		return nil
	}
	_ = flow.Walk(f.Code, c.world.emacs.m.Version, flow.Entry{}, func(step flow.Step) { // it runs, so it is sound
		if step.Action == flow.Call && step.Value.Name != "" && step.From <= f.PC && f.PC < step.PC {
			calls = append(calls, call{use: use{name: step.Value.Name, in: at.in, pc: step.PC}, from: step.From, count: anyCount})
		}
	})
	return calls
}

func (j *judge) explainFunction(name string) string {
	if j.checkCalls(); len(j.findings) > 0 {
		return j.firstMessage()
	}
	list, _ := j.definitions(name)
	for _, d := range j.meanings(list) {
		switch {
		case d.kind == isAlias:
			return fmt.Sprintf("%s is an alias for %s, which is not defined. Require the library that has that.", name, d.target)
		case d.kind == isFunction && d.library != nil:
			return j.notYet(name, d.library)
		}
	}
	return ""
}

func (j *judge) explainVariable(name string, findings []Finding) string {
	for _, f := range findings {
		if f.Severity != Hint && ((f.Rule == boundLexically || f.Rule == needsLexical) && f.anchor.Symbol == name || slices.Contains(f.lost, name)) {
			return fmt.Sprintf("in %s: %s", f.Place(), f.Message)
		}
	}
	if j.checkVariables(); len(j.findings) > 0 {
		return j.firstMessage()
	}
	if homes := j.librariesThat(defines, name); len(homes) > 0 {
		return j.notYet(name, homes[0])
	}
	if len(j.librariesThat(binds|sets, name)) > 0 {
		return name + " has no global value, and none of the code that binds or sets it has done so here. Give its defvar a value, or bind it first."
	}
	return ""
}

func (j *judge) notYet(name string, home *library) string {
	if home == j.library {
		return name + " is defined in this file, but that definition has not run. Move it before this use, or see what keeps it from running."
	}
	return fmt.Sprintf("%s is from %s, which has not been loaded that far. Put (require '%[2]s) before this use, and look for a circle of requires.",
		name, featureOf(home))
}

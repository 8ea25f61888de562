package session

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"elcdbg/disasm"
	"elcdbg/internal/analysis/check"
	"elcdbg/internal/base/crash"
	"elcdbg/vm"
)

// Checking says when a session checks its file for faults, which can take a second.
type Checking int

// The times for checking.
const (
	NoCheck Checking = iota
	// CheckOnDemand waits for Findings, or for an error that needs explaining.
	CheckOnDemand
	// CheckAtOnce starts beside the loading. Snapshots have the findings once they are there.
	CheckAtOnce
)

// checkup is the check of the file as it was last read.
type checkup struct {
	start     func() // only the first call does anything
	done      chan struct{}
	patience  chan struct{} // closed when snapshots are to wait no longer
	explained map[string]string

	// These are set before done is closed.
	checker  *check.Checker
	findings []check.Finding
	err      error
}

func (s *Session) planCheck() {
	if s.checkup = nil; s.config.Checking == NoCheck {
		return
	}
	c, setup := &checkup{done: make(chan struct{}), patience: make(chan struct{}), explained: map[string]string{}}, s.setup
	c.start = sync.OnceFunc(func() {
		go func() {
			defer close(c.done)
			c.err = crash.Contain(func() (err error) {
				c.checker, c.findings, err = check.ForRun(setup)
				return err
			})
		}()
	})
	if s.checkup = c; s.config.Checking == CheckAtOnce {
		c.start()
		time.AfterFunc(150*time.Millisecond, func() { close(c.patience) })
	} else {
		close(c.patience)
	}
}

func (c *checkup) wait() {
	c.start()
	<-c.done
}

// isDone waits for the check, but only while there is patience.
func (c *checkup) isDone() bool {
	select {
	case <-c.done:
	case <-c.patience:
	}
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

func (c *checkup) soFar() []check.Finding {
	if c == nil || !c.isDone() {
		return nil
	}
	return c.findings
}

// CheckUnderWay returns a channel that is closed at the end of the check, or nil if
// snapshots have its findings already.
func (s *Session) CheckUnderWay() <-chan struct{} {
	if s.config.Checking != CheckAtOnce || s.checkup.isDone() {
		return nil
	}
	return s.checkup.done
}

// PlacedFinding is a Finding with where it is: NAME+PC, NAME, or "" for the whole file.
type PlacedFinding struct {
	Finding
	Place string
}

// Findings returns every error and warning about the file, and waits for them.
func (s *Session) Findings() (list []PlacedFinding, err error) {
	if s.checkup == nil {
		return nil, nil
	}
	s.checkup.wait()
	for _, f := range s.checkup.findings {
		list = append(list, PlacedFinding{viewFinding(f), f.Place()})
	}
	return list, s.checkup.err
}

func viewFinding(f check.Finding) Finding {
	return Finding{Severity: string(f.Severity), Rule: string(f.Rule), Message: f.Message}
}

// fileFindings returns those that no listing can show.
func (s *Session) fileFindings() (list []Finding) {
	for _, f := range s.checkup.soFar() {
		if f.PC == check.NoPC && s.fileFunction(f.Function) == nil {
			list = append(list, viewFinding(f))
		}
	}
	return list
}

// ownName returns the name of code in the file's index, or "" for other code.
func (s *Session) ownName(code disasm.Code) string {
	s.run.catchUp()
	if s.run.own != nil && s.run.own.WithCode(code.Text) != nil {
		return s.run.own.WithCode(code.Text).Name
	}
	if contents := s.contents(); contents != nil && contents.WithCode(code.Text) != nil {
		return contents.WithCode(code.Text).Name
	}
	return ""
}

// markFindings puts each finding about code on its line. One about the whole
// function goes on the first.
func (s *Session) markFindings(view *Code, code disasm.Code) {
	findings := s.checkup.soFar()
	if len(findings) == 0 {
		return
	}
	name := s.ownName(code)
	for _, f := range findings {
		if f.Function != name || name == "" {
			continue
		}
		if i, found := slices.BinarySearchFunc(view.Lines, max(f.PC, 0), func(l Line, pc int) int { return cmp.Compare(l.PC, pc) }); found {
			view.Lines[i].Findings = append(view.Lines[i].Findings, viewFinding(f))
		}
	}
}

// String gives the severity, the message and the rule.
func (f Finding) String() string { return fmt.Sprintf("%s: %s [%s]", f.Severity, f.Message, f.Rule) }

// explainFailure notes why a function or a variable is not what the code took it for.
func (s *Session) explainFailure(p *point) {
	condition, failed := p.condition()
	failure := check.Failure{Condition: condition.Car().Name(), Name: condition.Nth(1).Name()}
	if !failed || s.checkup == nil || !condition.Cdr().IsCons() || failure.Name == "" ||
		!slices.Contains([]string{"invalid-function", "void-function", "void-variable"}, failure.Condition) || p.part == ending {
		return
	}
	if frame := s.run.innermostCode(s.run.m.Depth()); frame >= 0 && s.run.signalsIn(frame) {
		f := s.run.m.Frame(frame)
		failure.Code, _ = disasm.CodeOf(f.Func.Value())
		failure.PC, failure.Function = pcOf(f), s.ownName(failure.Code)
	}
	c, key := s.checkup, fmt.Sprint(failure.Condition, failure.Name, failure.Function, failure.PC)
	c.wait()
	if _, known := c.explained[key]; !known && c.err == nil {
		c.explained[key] = c.checker.Explain(failure)
	}
	if why := c.explained[key]; why != "" {
		s.note("why: %s", why)
	}
}

// signalsIn reports whether an error comes of a compiled frame's own instruction,
// rather than of source that it has called.
func (r *run) signalsIn(frame int) bool {
	for i := frame + 1; i < r.m.Depth(); i++ {
		if kind := r.m.Frame(i).Kind; kind == vm.FormFrame || kind == vm.InterpretedFrame {
			return false
		}
	}
	return true
}

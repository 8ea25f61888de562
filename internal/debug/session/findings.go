package session

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"elcdbg/disasm"
	"elcdbg/internal/base/crash"
	"elcdbg/internal/debug/history"
	"elcdbg/internal/debug/inspect"
	"elcdbg/internal/debug/view"
	"elcdbg/loader"
	"elcdbg/vm"
)

// Checked is the outcome of Config.Check.
type Checked struct {
	Findings []view.PlacedFinding
	// Explain names the cause of a failure and its cure, or returns "".
	Explain func(Failure) string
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

// checkup is the check of the file as it was last read.
type checkup struct {
	start     func() // only the first call does anything
	done      chan struct{}
	patience  chan struct{} // closed when snapshots are to wait no longer
	explained map[string]string

	// These are set before done is closed.
	Checked
	err error
}

// planCheck returns nil if there is to be no check.
func planCheck(config Config, setup *loader.Setup) *checkup {
	if config.Check == nil {
		return nil
	}
	c := &checkup{done: make(chan struct{}), patience: make(chan struct{}), explained: map[string]string{}}
	c.start = sync.OnceFunc(func() {
		go func() {
			defer close(c.done)
			c.err = crash.Contain(func() (err error) {
				c.Checked, err = config.Check(setup)
				return err
			})
		}()
	})
	if config.CheckAtOnce {
		c.start()
		time.AfterFunc(150*time.Millisecond, func() { close(c.patience) })
	} else {
		close(c.patience)
	}
	return c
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

func (c *checkup) soFar() []view.PlacedFinding {
	if c == nil || !c.isDone() {
		return nil
	}
	return c.Findings
}

// CheckUnderWay returns a channel that is closed at the end of the check, or nil if
// snapshots have its findings already.
func (s *Session) CheckUnderWay() <-chan struct{} {
	if s.checkup == nil || !s.config.CheckAtOnce || s.checkup.isDone() {
		return nil
	}
	return s.checkup.done
}

// Findings returns every error and warning about the file, and waits for them.
func (s *Session) Findings() ([]view.PlacedFinding, error) {
	if s.checkup == nil {
		return nil, nil
	}
	s.checkup.wait()
	return s.checkup.Findings, s.checkup.err
}

// explain says why a function or a variable is not what the code took it for, or is "".
func (c *checkup) explain(r *inspect.Program, p *history.Point) string {
	condition, failed := p.Condition()
	failure := Failure{Condition: condition.Car().Name(), Name: condition.Nth(1).Name()}
	if !failed || c == nil || !condition.Cdr().IsCons() || failure.Name == "" ||
		!slices.Contains([]string{"invalid-function", "void-function", "void-variable"}, failure.Condition) || p.Part == history.Ending {
		return ""
	}
	if frame := r.InnermostCode(r.M.Depth()); frame >= 0 && signalsIn(r.M, frame) {
		f := r.M.Frame(frame)
		failure.Code, _ = disasm.CodeOf(f.Func.Value())
		failure.PC, failure.Function = inspect.PCOf(f), r.OwnName(failure.Code)
	}
	key := fmt.Sprint(failure.Condition, failure.Name, failure.Function, failure.PC)
	c.wait()
	if _, known := c.explained[key]; !known && c.err == nil {
		c.explained[key] = c.Explain(failure)
	}
	return c.explained[key]
}

// signalsIn reports whether an error comes of a compiled frame's own instruction,
// rather than of source that it has called.
func signalsIn(m *vm.Machine, frame int) bool {
	for i := frame + 1; i < m.Depth(); i++ {
		if kind := m.Frame(i).Kind; kind == vm.FormFrame || kind == vm.InterpretedFrame {
			return false
		}
	}
	return true
}

// Package trace runs an expression with no pause, and prints each instruction or
// counts them.
package trace

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"elcdbg/breakpoints"
	"elcdbg/internal/base/near"
	"elcdbg/internal/base/safetext"
	"elcdbg/internal/debug/session"
)

// Output is where a report goes. Only its Flush tells of a failure.
type Output interface {
	io.Writer
	Flush() error
}

// Trace prints the instructions of a run. An instruction must pass all the filters.
type Trace struct {
	JSON      bool
	Functions []string // with their lambdas
	Opcodes   []string // globs
	Own       bool
	Depth     int   // of calls; 0 for any
	From, To  int64 // clocks; a negative To is the end
}

// line is an instruction in JSON.
type line struct {
	Clock    int64    `json:"clock"`
	Depth    int      `json:"depth"`
	Function string   `json:"function"`
	PC       int32    `json:"pc"`
	Op       string   `json:"op"`
	Operand  string   `json:"operand,omitempty"`
	Stack    []string `json:"stack"`
}

// Do prints each instruction as it runs.
func (t *Trace) Do(s *session.Session, out Output) error {
	ops, err := t.chosenOps()
	if err != nil {
		return err
	}
	encoder, chosen := safetext.JSON(out), map[*session.Routine]bool{}
	visit := func(step *session.Step) bool {
		wanted, known := chosen[step.Routine]
		if !known {
			wanted = (step.Own || !t.Own) && (t.Functions == nil || slices.ContainsFunc(t.Functions, step.Within))
			chosen[step.Routine] = wanted
		}
		in := step.Instructions[step.Index]
		switch {
		case !wanted || !ops[in.Op] || step.Clock < t.From || t.Depth > 0 && step.Depth >= t.Depth:
		case t.JSON:
			_ = encoder.Encode(line{step.Clock, step.Depth, step.Name, in.PC, in.Op.String(), step.Operand(), step.Stack(true)})
		default:
			fmt.Fprintln(out, spell(step))
		}
		// Flushing now and then streams the trace, and notices a closed pipe.
		const flushEvery = 1 << 10
		return step.Clock != t.To && (step.Clock%flushEvery != 0 || out.Flush() == nil)
	}
	if err := s.Follow(visit); err != nil || s.Stop().Loading {
		return err
	}
	for _, name := range t.Functions {
		if !s.Defined(name) {
			return fmt.Errorf("--function: there is no function called %s%s", name, near.Suggestion(name, s.FunctionNames()))
		}
	}
	return nil
}

func (t *Trace) chosenOps() (chosen [256]bool, err error) {
	for op := range chosen {
		chosen[op] = t.Opcodes == nil
	}
	for _, glob := range t.Opcodes {
		ops, err := breakpoints.Opcodes(glob)
		if err != nil {
			return chosen, fmt.Errorf("--op: %w", err)
		}
		for _, op := range ops {
			chosen[op] = true
		}
	}
	return chosen, nil
}

func spell(step *session.Step) string {
	const deepestIndent = 20
	in := step.Instructions[step.Index]
	place := fmt.Sprintf("%s%s+%d", strings.Repeat(" ", min(step.Depth, deepestIndent)), step.Name, in.PC)
	return safetext.Line(fmt.Sprintf("%7d  %-28s %-32s [%s]",
		step.Clock, place, in.Op.String()+" "+step.Operand(), strings.Join(step.Stack(false), " ")))
}

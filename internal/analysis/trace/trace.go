// Package trace runs an expression with no pause, and prints each instruction or
// counts them.
package trace

import (
	"fmt"
	"io"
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
	Calls     bool     // in place of instructions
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

// Do prints each instruction as it runs, or else each call.
func (t *Trace) Do(s *session.Session, out Output) error {
	work := t.printInstructions
	if t.Calls {
		work = t.printCalls
	}
	if err := work(s, out); err != nil || s.Stop().Loading {
		return err
	}
	for _, name := range t.Functions {
		if !s.Defined(name) {
			return fmt.Errorf("--function: there is no function called %s%s", name, near.Suggestion(name, s.FunctionNames()))
		}
	}
	return nil
}

func (t *Trace) printInstructions(s *session.Session, out Output) error {
	filter := session.Filter{Functions: t.Functions, Own: t.Own, Depth: t.Depth, From: t.From, To: t.To}
	for _, glob := range t.Opcodes {
		ops, err := breakpoints.Opcodes(glob)
		if err != nil {
			return fmt.Errorf("--op: %w", err)
		}
		filter.Ops = append(filter.Ops, ops...)
	}
	encoder, nextFlush := safetext.JSON(out), int64(0)
	return s.Follow(filter, func(step *session.Step) bool {
		if in := step.Instructions[step.Index]; t.JSON {
			_ = encoder.Encode(line{step.Clock, step.Depth, step.Name, in.PC, in.Op.String(), step.Operand(), step.Stack(true)})
		} else {
			fmt.Fprintln(out, spell(step))
		}
		if step.Clock < nextFlush {
			return true
		}
		// Flushing now and then streams the trace, and notices a closed pipe.
		const flushEvery = 1 << 10
		nextFlush = step.Clock + flushEvery
		return out.Flush() == nil
	})
}

func spell(step *session.Step) string {
	const deepestIndent = 20
	in := step.Instructions[step.Index]
	place := fmt.Sprintf("%s%s+%d", strings.Repeat(" ", min(step.Depth, deepestIndent)), step.Name, in.PC)
	return safetext.Line(fmt.Sprintf("%7d  %-28s %-32s [%s]",
		step.Clock, place, in.Op.String()+" "+step.Operand(), strings.Join(step.Stack(false), " ")))
}

// Package cli holds what the subcommands share: flags, exit statuses and the
// running of expressions without a debugger.
package cli

import (
	"errors"
	"fmt"
	"io"
	"syscall"

	"elcdbg/internal/base/problem"
	"elcdbg/internal/base/safetext"
)

// Status is an exit status. Where several apply, the highest wins.
//
// As an error, a Status ends the program with nothing more printed.
type Status int

// The exit statuses.
const (
	OK          Status = iota
	Failed             // a Lisp error, the step limit, a difference or a finding
	BadInput           // bad usage, or input that cannot be read
	Unsupported        // the program needs a primitive that the machine lacks
)

func (s Status) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Err returns s as an error, which is nil for OK.
func (s Status) Err() error {
	if s == OK {
		return nil
	}
	return s
}

// Conclude returns the error that ends a subcommand whose work gave a level and an error.
func Conclude(level problem.Level, err error) error {
	if err != nil {
		return err
	}
	return map[problem.Level]Status{problem.Fault: Failed, problem.BadInput: BadInput, problem.Unsupported: Unsupported}[level].Err()
}

// Report prints the error that a subcommand returned, unless it is a Status or
// a closed pipe, and returns the exit status that goes with it.
func Report(stderr io.Writer, err error) Status {
	var status Status
	var killed interface{ Signal() syscall.Signal }
	switch {
	case err == nil, errors.Is(err, syscall.EPIPE):
		return OK
	case errors.As(err, &status):
		return status
	case errors.As(err, &killed):
		return Status(128 + int(killed.Signal())) // as a shell has it
	}
	fmt.Fprintln(stderr, "elcdbg:", safetext.Lines(err.Error()))
	return BadInput
}

// Package cli holds what the subcommands share: flags, exit statuses and the
// running of expressions without a debugger.
package cli

import (
	"errors"
	"fmt"
	"io"
	"syscall"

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

// Report prints the error that a subcommand returned, unless it is a Status or
// a closed pipe, and returns the exit status that goes with it.
func Report(stderr io.Writer, err error) Status {
	var status Status
	switch {
	case err == nil, errors.Is(err, syscall.EPIPE):
		return OK
	case errors.As(err, &status):
		return status
	}
	fmt.Fprintln(stderr, "elcdbg:", safetext.Lines(err.Error()))
	return BadInput
}

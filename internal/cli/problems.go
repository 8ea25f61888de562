package cli

import (
	"fmt"
	"io"

	"elcdbg/internal/base/safetext"
)

// Problems gathers messages about input that a command goes on in spite of.
// The zero value holds none.
type Problems struct {
	messages []string
	status   Status
}

// Add notes a message, and the exit status that it calls for.
func (p *Problems) Add(status Status, format string, args ...any) {
	p.messages = append(p.messages, fmt.Sprintf(format, args...))
	p.status = max(p.status, status)
}

// Report prints the messages, and returns the highest of their statuses.
func (p *Problems) Report(stderr io.Writer) Status {
	for _, message := range p.messages {
		_, _ = fmt.Fprintln(stderr, "elcdbg:", safetext.Line(message))
	}
	return p.status
}

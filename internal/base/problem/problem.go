// Package problem gathers what is wrong with an input that the work goes on in spite of.
package problem

import (
	"fmt"
	"io"

	"elcdbg/internal/base/safetext"
)

// Level says how grave the outcome of some work is. Where several apply, the highest counts.
type Level int

// The levels.
const (
	None        Level = iota
	Fault             // in the code that was examined
	BadInput          // what was given cannot be read, or not all of it
	Unsupported       // the code needs a primitive that the machine lacks
)

// List holds messages. The zero value holds none.
type List struct {
	messages []string
	level    Level
}

// Add notes a message.
func (l *List) Add(level Level, format string, args ...any) {
	l.messages = append(l.messages, fmt.Sprintf(format, args...))
	l.level = max(l.level, level)
}

// Report prints the messages, and returns the highest of their levels.
func (l *List) Report(stderr io.Writer) Level {
	for _, message := range l.messages {
		_, _ = fmt.Fprintln(stderr, "elcdbg:", safetext.Line(message))
	}
	return l.level
}

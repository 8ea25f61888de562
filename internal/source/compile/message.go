package compile

import (
	"fmt"
	"strings"

	"elcdbg/internal/base/safetext"
	"elcdbg/vm/lisp"
)

// Message is a warning or an error of the compiler.
type Message struct {
	File         string
	Line, Column int // from 1; 0 if the compiler gave no place
	IsError      bool
	Text         string
	// Callers is the stack, innermost first, if the error was a signal.
	Callers []string
}

// String returns the message on one line, as compilation mode reads it, and safe to print.
func (m Message) String() string {
	place, level := m.File, "Warning"
	if m.Line > 0 {
		place = fmt.Sprintf("%s:%d:%d", m.File, m.Line, m.Column)
	}
	if m.IsError {
		level = "Error"
	}
	return safetext.Line(fmt.Sprintf("%s: %s: %s", place, level, strings.Join(strings.Fields(m.Text), " ")))
}

// Failure is the error that the compiler rejected a file.
type Failure struct {
	File     string
	Messages []Message
	debug    string // the command that shows it in the debugger
}

// Error gives the compiler's errors, a line each.
func (f *Failure) Error() string {
	text := safetext.Line(f.File) + " does not compile"
	offer := ""
	for _, m := range f.Messages {
		if m.IsError {
			text += "\n" + m.String()
		}
		if m.Callers != nil {
			text += "\n  in " + safetext.Line(Callers(m.Callers))
			offer = "\nTo debug the compiler at that point:\n  " + safetext.Line(f.debug)
		}
	}
	return text + offer
}

func readMessages(file string, report []byte) (messages []Message, err error) {
	for r := lisp.NewReader(lisp.NewHeap(0), report); r.More(); {
		v, err := r.Read()
		if err != nil || !v.Nth(0).IsFixnum() || !v.Nth(1).IsFixnum() || !v.Nth(3).IsString() {
			return nil, fmt.Errorf("compiling %s: the compiler's messages cannot be read", file)
		}
		m := Message{File: file, Line: v.Nth(0).Int(), Column: v.Nth(1).Int(), IsError: v.Nth(2).IsTrue(), Text: v.Nth(3).Str().String()}
		for name := range v.Nth(4).Items {
			if name.IsSymbol() {
				m.Callers = append(m.Callers, name.Name())
			}
		}
		messages = append(messages, m)
	}
	return messages, nil
}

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
}

// Error gives the compiler's errors, a line each.
func (f *Failure) Error() string {
	text := safetext.Line(f.File) + " does not compile"
	for _, m := range f.Messages {
		if m.IsError {
			text += "\n" + m.String()
		}
	}
	return text
}

func readMessages(file string, report []byte) (messages []Message, err error) {
	for r := lisp.NewReader(lisp.NewHeap(0), report); r.More(); {
		v, err := r.Read()
		if err != nil || !v.Nth(0).IsFixnum() || !v.Nth(1).IsFixnum() || !v.Nth(3).IsString() {
			return nil, fmt.Errorf("compiling %s: the compiler's messages cannot be read", file)
		}
		messages = append(messages, Message{file, v.Nth(0).Int(), v.Nth(1).Int(), v.Nth(2).IsTrue(), v.Nth(3).Str().String()})
	}
	return messages, nil
}

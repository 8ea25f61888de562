package vm

import (
	"errors"

	"elcdbg/vm/lisp"
)

// Stream is one of the program's two outputs.
type Stream int

// The streams, as in batch Emacs: printing goes to one and messages to the other.
const (
	Stdout Stream = iota
	Stderr
)

// Host is the user's side of a machine. A replay writes to its Host again.
type Host interface {
	// Write takes output in UTF-8, and must not keep it.
	Write(stream Stream, text []byte)
	// Notice tells the user what the machine did in Emacs's stead.
	Notice(text string)
	// Ask returns the answer to a minibuffer prompt, if there is one.
	Ask(prompt string) (answer string, ok bool)
}

// Write sends output to the host.
func (m *Machine) Write(stream Stream, text []byte) {
	if m.config.Host != nil && !m.looking {
		m.config.Host.Write(stream, text)
	}
}

// Notice tells the user of something, such as a write that was held back.
func (m *Machine) Notice(text string) {
	if m.config.Host != nil && !m.looking {
		m.config.Host.Notice(text)
	}
}

// Ask returns the user's answer to a prompt. A replay does not ask again.
func (m *Machine) Ask(prompt string) (string, bool) {
	if next := m.answered; next < len(m.config.Answers) {
		lisp.Store(m.Heap, &m.answered, next+1)
		return m.config.Answers[next], true
	}
	if m.config.Host == nil || m.looking {
		return "", false
	}
	answer := Outside(m, func() *string {
		if text, ok := m.config.Host.Ask(prompt); ok {
			return &text
		}
		return nil
	})
	if answer == nil {
		return "", false
	}
	return *answer, true
}

// Log is what a run took from outside. The zero value is empty.
type Log struct{ entries []any }

// logged wraps an entry so that a nil error or pointer keeps its type.
type logged[T any] struct{ value T }

var errDiverged = errors.New("the replay went another way than the run; this is a bug in elcdbg")

// Outside returns what get gives: the time, a random number, a file. In a replay
// it returns what get gave the first time. The result must be plain Go data, not
// Lisp values, and must not be changed.
func Outside[T any](m *Machine, get func() T) T {
	log := m.config.Log
	if log == nil || m.looking {
		return get()
	}
	if m.logged == len(log.entries) {
		v := get()
		log.entries = append(log.entries, logged[T]{v})
	}
	entry, ok := log.entries[m.logged].(logged[T])
	if !ok {
		m.Abort(errDiverged)
	}
	m.logged++
	return entry.value
}

// Effect runs do, which changes something outside. It does not run again in a
// replay, nor at all while the debugger only looks.
func (m *Machine) Effect(do func() error) error {
	if m.looking {
		return nil
	}
	return Outside(m, do)
}

// Looking reports whether what runs now will be rolled back. See Look.
func (m *Machine) Looking() bool { return m.looking }

// CutLog drops what this run has not used of the log, to give it another future.
func (m *Machine) CutLog() {
	if log := m.config.Log; log != nil {
		log.entries = log.entries[:m.logged]
	}
}

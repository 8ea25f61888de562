package vm

import "elcdbg/vm/lisp"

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
	if m.looking {
		return "", false
	}
	answer, _ := Take(m, "answer", prompt, func() (*string, error) {
		if m.config.Host == nil {
			return nil, nil
		}
		if text, ok := m.config.Host.Ask(prompt); ok {
			return &text, nil
		}
		return nil, nil
	})
	if answer == nil {
		return "", false
	}
	return *answer, true
}

// Looking reports whether what runs now will be rolled back. See Look.
func (m *Machine) Looking() bool { return m.looking }

// Interrupted reports whether Poll has something to attend to. A wait that is taken
// through the log ends early for it.
func (m *Machine) Interrupted() bool { return m.interrupt.Load() }

//go:build !linux && !darwin

package world

import (
	"errors"
	"io"
	"os"
	"strings"
	"syscall"
)

// Here a program has pipes alone, and any signal kills it.
const hasTerminals = false

var signals = map[string]int{"HUP": 1, "INT": 2, "QUIT": 3, "KILL": 9, "TERM": 15}

func openTerminal() (ours, theirs *os.File, err error) { return nil, nil, errors.ErrUnsupported }
func resize(*os.File, int, int) error                  { return errors.ErrUnsupported }
func attributes(*ends) *syscall.SysProcAttr            { return nil }
func whatIsLeft(*os.File) io.Reader                    { return strings.NewReader("") }

func (c *child) wait(func(Event)) Event {
	state, err := c.process.Wait()
	if err != nil {
		return Event{Kind: Lost}
	}
	return Event{Kind: Exited, Code: state.ExitCode()}
}

// SignalNumber returns the number of a signal such as "INT", or 0.
func SignalNumber(name string) int { return signals[name] }

// SignalNames returns the names of the signals, by number.
func SignalNames() []string {
	names := make([]string, 16)
	for name, number := range signals {
		names[number] = name
	}
	return names
}

// SignalOther sends a signal to any process.
func SignalOther(int, int) error { return errors.ErrUnsupported }

func (c *child) foreground() int  { return 0 }
func (c *child) hasMembers() bool { return false }
func (c *child) killAll()         { c.kill() }

func (c *child) signal(number int, _ Target) error {
	if number == 0 {
		return nil
	}
	return c.process.Kill()
}

func (c *child) kill() {
	if c.process != nil {
		_ = c.process.Kill() // It may just have ended.
	}
}

package world

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"
)

// Program says how to start one.
type Program struct {
	Path, Dir string // with no Path, only a terminal is opened
	Args, Env []string
	// TerminalIn and TerminalOut ask for a pseudo-terminal in place of a pipe.
	TerminalIn, TerminalOut bool
	// Errors is the pipe that takes the standard error, or 0 to mix it with the output.
	Errors                 int
	DropOutput, DropErrors bool
	// Input, if Whole is set, is all of the standard input. The end of the program is
	// then reported only once its output has been closed.
	Whole bool
	Input []byte
}

// Started describes a program that runs.
type Started struct {
	ID, PID  int
	Terminal string
}

type child struct {
	process  *os.Process
	pid      int
	terminal *os.File // our side
	reaped   atomic.Bool
}

// A pipe is a channel that a program can be given as its standard error.
type pipe struct {
	writer *os.File
	done   chan struct{}
}

// Pipe opens a channel that belongs to no program.
func (w *World) Pipe() (id int, err error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	c := w.open(&channel{pipe: &pipe{writer, make(chan struct{})}, closer: []io.Closer{reader, writer}})
	w.deliver(c, io.Discard, func() error { return nil })
	go func() {
		defer close(c.pipe.done)
		_ = w.pump(c, reader) // However it ends, it is closed.
		w.post(c, Event{Kind: Closed})
	}()
	return c.id, nil
}

// ends are the files between us and a program.
type ends struct {
	in, out, terminal *os.File // ours
	theirs            [3]*os.File
	tty               *os.File // their side of the terminal
	errors            *pipe
}

func (w *World) connect(p Program, e *ends) (err error) {
	if (p.TerminalIn || p.TerminalOut) && hasTerminals {
		if e.terminal, e.tty, err = openTerminal(); err != nil {
			return err
		}
	}
	if p.TerminalIn && hasTerminals {
		e.theirs[0], e.in = e.tty, e.terminal
	} else if e.theirs[0], e.in, err = os.Pipe(); err != nil {
		return err
	}
	switch {
	case p.DropOutput:
		e.theirs[1], err = os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	case p.TerminalOut && hasTerminals:
		e.out, e.theirs[1] = e.terminal, e.tty
	default:
		e.out, e.theirs[1], err = os.Pipe()
	}
	if err != nil {
		return err
	}
	switch c, _ := w.find(p.Errors); {
	case c != nil && c.pipe != nil && c.pipe.writer != nil:
		e.errors, e.theirs[2], c.pipe.writer = c.pipe, c.pipe.writer, nil
	case p.DropErrors || p.Errors != 0:
		e.theirs[2], err = os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	default:
		e.theirs[2] = e.theirs[1]
	}
	return err
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close() // It may be nil, or closed already.
	}
}

// Start starts a program, in a session of its own.
func (w *World) Start(p Program) (s Started, err error) {
	var e ends
	kid := new(child)
	if err = w.connect(p, &e); err == nil && p.Path != "" {
		err = w.spawn(kid, p, &e)
	}
	if err != nil || p.Path != "" {
		closeAll(e.theirs[:]...)
	}
	if err != nil {
		closeAll(e.in, e.out, e.terminal, e.tty)
		return s, err
	}
	if p.Path == "" {
		kid.terminal = e.terminal
	}
	c := w.open(&channel{child: kid, closer: []io.Closer{e.in, e.out, e.terminal, e.theirs[0], e.theirs[1]}})
	if s.ID, s.PID = c.id, kid.pid; e.tty != nil {
		s.Terminal = e.tty.Name()
	}
	end := e.in.Close
	if e.in == e.terminal {
		end = func() error { _, err := e.in.WriteString("\x04"); return err }
	}
	if w.deliver(c, e.in, end); p.Whole {
		if len(p.Input) > 0 {
			w.enqueue(c, p.Input)
		}
		w.enqueue(c, nil)
	}
	go w.attend(c, &e, p.Whole)
	return s, nil
}

func (w *World) spawn(kid *child, p Program, e *ends) (err error) {
	// The lock keeps a program from starting unseen while all are being killed.
	w.mutex.Lock()
	defer w.mutex.Unlock()
	// On Windows, cmd would take a slash in its own name for an option.
	args := append([]string{filepath.FromSlash(p.Args[0])}, p.Args[1:]...)
	kid.process, err = os.StartProcess(p.Path, args, &os.ProcAttr{Dir: p.Dir, Env: p.Env, Files: e.theirs[:], Sys: attributes(e)})
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		return failure.Err
	} else if err == nil {
		kid.pid, kid.terminal, w.groups[kid] = kid.process.Pid, e.terminal, true
	}
	return err
}

// attend reports a program's output and then its end.
func (w *World) attend(c *channel, e *ends, whole bool) {
	read := make(chan struct{})
	go func() {
		defer close(read)
		if e.out != nil && errors.Is(w.pump(c, e.out), os.ErrDeadlineExceeded) {
			_ = w.pump(c, whatIsLeft(e.out)) // It ends when nothing more is there.
		}
	}()
	if c.child.process == nil {
		return
	}
	last := c.child.wait(func(change Event) { w.post(c, change) })
	c.child.reaped.Store(true)
	// What the program started may keep the output open for ever.
	if !whole {
		_ = e.out.SetReadDeadline(time.Now()) // Where there are no deadlines, its end is awaited.
	}
	if <-read; e.errors != nil {
		select {
		case <-e.errors.done:
		case <-time.After(200 * time.Millisecond):
		}
	}
	w.post(c, last)
	// The number of its group is ours to kill only while the group has members.
	for c.child.hasMembers() {
		time.Sleep(time.Second)
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	delete(w.groups, c.child)
}

// Target says who gets a signal.
type Target int

// The targets.
const (
	Leader     Target = iota // the program alone
	Group                    // it and what it started
	Foreground               // the job that has its terminal, as if by a key
	Job                      // the same, unless that is the program itself
)

// Signal sends a signal to the program of a channel.
func (w *World) Signal(id, number int, to Target) error {
	c, err := w.find(id)
	if err != nil || c.child == nil || c.child.process == nil || c.child.reaped.Load() {
		return errGone
	}
	return c.child.signal(number, to)
}

// Foreground returns the process group that has a channel's terminal, or 0.
func (w *World) Foreground(id int) int {
	if c, err := w.find(id); err == nil && c.child != nil {
		return c.child.foreground()
	}
	return 0
}

// Resize sets the size of a channel's terminal, and reports whether it has one.
func (w *World) Resize(id, rows, columns int) bool {
	c, err := w.find(id)
	return err == nil && c.child != nil && c.child.terminal != nil && resize(c.child.terminal, rows, columns) == nil
}

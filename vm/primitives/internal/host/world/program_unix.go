//go:build linux || darwin

package world

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

const hasTerminals = true

// control runs f on a file's descriptor, which it leaves non-blocking.
func control(file *os.File, f func(fd int) error) (err error) {
	raw, err := file.SyscallConn()
	if err != nil {
		return err
	}
	closed := raw.Control(func(fd uintptr) { err = f(int(fd)) })
	return errors.Join(closed, err)
}

// openTerminal returns a pseudo-terminal that neither echoes nor edits, as Emacs's.
func openTerminal() (ours, theirs *os.File, err error) {
	blocking, theirs, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer blocking.Close()
	// Only a file that is opened non-blocking can be woken from a read.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, theirs, err
	}
	err = unix.SetNonblock(fd, true)
	return os.NewFile(uintptr(fd), blocking.Name()), theirs, errors.Join(err, control(theirs, func(fd int) error {
		modes, err := unix.IoctlGetTermios(fd, getModes)
		if err != nil {
			return err
		}
		modes.Oflag &^= unix.ONLCR
		modes.Lflag &^= unix.ECHO
		modes.Cc[unix.VERASE], modes.Cc[unix.VKILL] = noKey, noKey
		return unix.IoctlSetTermios(fd, setModes, modes)
	}))
}

func resize(terminal *os.File, rows, columns int) error {
	return control(terminal, func(fd int) error {
		return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: uint16(rows), Col: uint16(columns)})
	})
}

func attributes(e *ends) *syscall.SysProcAttr {
	a := tiedToUs()
	a.Setsid = true
	if e.tty != nil {
		a.Setctty, a.Ctty = true, slices.Index(e.theirs[:], e.tty)
	}
	return a
}

type readFunc func([]byte) (int, error)

func (f readFunc) Read(p []byte) (int, error) { return f(p) }

// whatIsLeft reads what a file has ready, without waiting for more.
func whatIsLeft(file *os.File) io.Reader {
	return io.LimitReader(readFunc(func(p []byte) (n int, err error) {
		err = control(file, func(fd int) (err error) {
			for n, err = unix.Read(fd, p); errors.Is(err, unix.EINTR); {
				n, err = unix.Read(fd, p)
			}
			return err
		})
		if n <= 0 {
			return 0, errors.Join(io.EOF, err)
		}
		return n, nil
	}), 2*mostQueued)
}

// wait returns the event of the child's end, and reports its stops on the way.
func (c *child) wait(report func(Event)) Event {
	defer c.process.Release() //nolint:errcheck // It only closes a handle.
	for {
		var status unix.WaitStatus
		switch _, err := unix.Wait4(c.pid, &status, unix.WUNTRACED|unix.WCONTINUED, nil); {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return Event{Kind: Lost}
		case status.Exited():
			return Event{Kind: Exited, Code: status.ExitStatus()}
		case status.Signaled():
			e := Event{Kind: Killed, Code: int(status.Signal()), Text: status.Signal().String()}
			if status.CoreDump() {
				e.Other = 1
			}
			return e
		case status.Stopped():
			report(Event{Kind: Stopped, Code: int(status.StopSignal()), Text: status.StopSignal().String()})
		default:
			report(Event{Kind: Continued})
		}
	}
}

// SignalNumber returns the number of a signal such as "INT", or 0.
func SignalNumber(name string) int { return int(unix.SignalNum("SIG" + name)) }

// SignalNames returns the names of the signals, by number.
func SignalNames() []string {
	names := []string{"EXIT"}
	for number := range syscall.Signal(31) {
		names = append(names, strings.TrimPrefix(unix.SignalName(number+1), "SIG"))
	}
	return otherSignals(names)
}

// SignalOther sends a signal to any process.
func SignalOther(pid, number int) error { return unix.Kill(pid, syscall.Signal(number)) }

func (c *child) foreground() (group int) {
	if c.terminal == nil {
		return 0
	}
	_ = control(c.terminal, func(fd int) error { // A failure leaves 0.
		n, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP)
		group = int(int32(n))
		return err
	})
	return group
}

func (c *child) signal(number int, to Target) error {
	pid := c.pid
	if job := c.foreground(); to >= Foreground && job > 0 {
		if to == Job && job == pid {
			return nil
		}
		pid = job
	}
	if to != Leader {
		pid = -pid
	}
	return SignalOther(pid, number)
}

func (c *child) kill() {
	if c.process != nil && !c.reaped.Load() {
		_ = unix.Kill(-c.pid, unix.SIGKILL) // It may just have ended.
	}
}

// killAll kills all that is left of the child's session.
func (c *child) killAll() {
	_ = unix.Kill(-c.pid, unix.SIGKILL) // Nothing may be left.
	for _, pid := range inSession(c.pid) {
		_ = unix.Kill(pid, unix.SIGKILL)
	}
}

// hasMembers looks through all processes only for a child with a terminal, as job
// control needs one.
func (c *child) hasMembers() bool {
	return unix.Kill(-c.pid, 0) == nil || c.terminal != nil && len(inSession(c.pid)) > 0
}

func inSession(session int) []int {
	return slices.DeleteFunc(allProcesses(), func(pid int) bool {
		found, err := unix.Getsid(pid)
		return err != nil || found != session
	})
}

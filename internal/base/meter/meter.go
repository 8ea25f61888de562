// Package meter shows progress once a job proves long: in place on a terminal, and
// as an occasional line in a log.
package meter

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

// Meter is one line of progress. Any goroutine may use it.
type Meter struct {
	lock     sync.Mutex
	out      io.Writer
	terminal bool
	pause    time.Duration
	next     time.Time
	shown    bool
}

// TakesEscapes reports whether out is a terminal that knows escape sequences. That of
// Emacs's Compilation mode does not.
func TakesEscapes(out io.Writer) bool {
	file, isFile := out.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd())) &&
		os.Getenv("TERM") != "dumb" && !strings.HasSuffix(os.Getenv("INSIDE_EMACS"), ",compile")
}

// New returns a meter that has shown nothing yet. Clear it at the end.
func New(out io.Writer) *Meter {
	m := &Meter{out: out, terminal: TakesEscapes(out), pause: 2 * time.Second}
	if m.terminal {
		m.pause = 100 * time.Millisecond
	}
	m.next = time.Now().Add(m.pause)
	return m
}

// Show says how far the job is, unless that was said a moment ago.
func (m *Meter) Show(format string, args ...any) {
	m.lock.Lock()
	defer m.lock.Unlock()
	if time.Now().Before(m.next) {
		return
	}
	m.clear()
	_, _ = fmt.Fprintf(m.out, format, args...)
	if m.shown = m.terminal; !m.terminal {
		_, _ = fmt.Fprintln(m.out)
		m.pause = min(2*m.pause, time.Minute)
	}
	m.next = time.Now().Add(m.pause)
}

// Clear makes room for other output.
func (m *Meter) Clear() {
	m.lock.Lock()
	defer m.lock.Unlock()
	m.clear()
}

func (m *Meter) clear() {
	if m.shown {
		_, _ = fmt.Fprint(m.out, "\r\x1b[K")
	}
	m.shown = false
}

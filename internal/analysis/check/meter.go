package check

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"
)

// meter shows progress once a job proves long: in place on a terminal, and as an
// occasional line in a log.
type meter struct {
	out      io.Writer
	terminal bool
	next     time.Time
	shown    bool
}

func newMeter(out io.Writer) *meter {
	file, isFile := out.(*os.File)
	m := &meter{out: out, terminal: isFile && term.IsTerminal(int(file.Fd()))}
	m.wait()
	return m
}

func (m *meter) wait() {
	pause := 2 * time.Second
	if m.terminal {
		pause = 100 * time.Millisecond
	}
	m.next = time.Now().Add(pause)
}

func (m *meter) show(doing string, done, total int) {
	if time.Now().Before(m.next) || total == 1 {
		return
	}
	m.clear()
	_, _ = fmt.Fprintf(m.out, "%s: %d of %d files", doing, done, total)
	if m.shown = m.terminal; !m.terminal {
		_, _ = fmt.Fprintln(m.out)
	}
	m.wait()
}

func (m *meter) clear() {
	if m.shown {
		_, _ = fmt.Fprint(m.out, "\r\x1b[K")
	}
	m.shown = false
}

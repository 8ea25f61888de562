//go:build unix

// Package terminal runs a program on a pseudo-terminal, and shows what a user
// would see. The terminal never answers a query.
package terminal

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

const patience = 30 * time.Second

// Terminal is a pseudo-terminal with an emulator behind it.
type Terminal struct {
	// Keyboard takes what the user types.
	Keyboard *os.File
	// Device is the side that programs use.
	Device *os.File

	mutex   sync.Mutex
	screen  *vt.Emulator
	written bytes.Buffer
}

// Open returns a terminal of a size.
func Open(width, height int) (t *Terminal, err error) {
	t = &Terminal{screen: vt.NewEmulator(width, height)}
	if t.Keyboard, t.Device, err = pty.Open(); err != nil {
		return nil, err
	}
	go func() { _, _ = io.Copy(io.Discard, t.screen) }() // its answers
	go func() { _, _ = io.Copy(t, t.Keyboard) }()
	return t, t.Resize(width, height)
}

// Write takes the program's output.
func (t *Terminal) Write(p []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.written.Write(p)
	return t.screen.Write(p)
}

// Start runs a command in a session of its own. Its environment is the one it has
// and a TERM, so that no CI or TMUX variable changes what libraries do.
func (t *Terminal) Start(cmd *exec.Cmd) error {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = t.Device, t.Device, t.Device
	cmd.Env = append([]string{"TERM=xterm-256color", "LANG=C.UTF-8"}, cmd.Env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	return cmd.Start()
}

// Resize changes the size of the window.
func (t *Terminal) Resize(width, height int) error {
	t.Look(func(screen *vt.Emulator) { screen.Resize(width, height) })
	return pty.Setsize(t.Keyboard, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
}

// Look lets f use the screen while nothing is written to it.
func (t *Terminal) Look(f func(screen *vt.Emulator)) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	f(t.screen)
}

// Text returns what is on the screen.
func (t *Terminal) Text() (text string) {
	t.Look(func(screen *vt.Emulator) { text = screen.String() })
	return text
}

// Written returns every byte that programs have written.
func (t *Terminal) Written() (text string) {
	t.Look(func(*vt.Emulator) { text = t.written.String() })
	return text
}

// Await waits until the screen shows some text.
func (t *Terminal) Await(text string) error {
	for deadline := time.Now().Add(patience); !strings.Contains(t.Text(), text); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			return fmt.Errorf("the screen never showed %q:\n%s", text, t.Text())
		}
	}
	return nil
}

// Close hangs up.
func (t *Terminal) Close() {
	t.Device.Close()
	t.Keyboard.Close()
}

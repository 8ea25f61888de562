// Package tui is the debugger's screen.
//
// A worker runs the session and hands over snapshots. Each pane makes a table of
// rows from a snapshot and a width, and only the rows in view are drawn.
package tui

import (
	"cmp"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	tea "github.com/charmbracelet/bubbletea"

	"elcdbg/internal/debug/session"
	_ "elcdbg/tui/internal/noquery" // for its init
)

// Run debugs on the terminal until the user quits, and executes commands first.
// Whatever config.Open leaves in remarks is shown to the user.
func Run(config session.Config, commands []string, remarks io.Reader) error {
	m := newModel(config, commands, remarks, newTheme(os.Getenv("NO_COLOR") == ""))
	defer m.worker.Close()
	if folder, err := os.UserConfigDir(); err == nil {
		m.keepSettingsIn(filepath.Join(folder, "elcdbg", "screen.json"))
	}
	err := show(m)
	return cmp.Or(m.failure, err)
}

// show runs a model on the terminal, and restores the terminal however it ends.
func show(m tea.Model) error {
	const framesPerSecond = 120 // at 60, a frame could wait 16 ms to be written
	program := tea.NewProgram(m, tea.WithAltScreen(), tea.WithMouseCellMotion(),
		tea.WithFPS(framesPerSecond), tea.WithoutSignalHandler())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGABRT)
	defer close(signals)
	defer signal.Stop(signals)
	go func() {
		for s := range signals {
			program.Send(s)
		}
	}()
	_, err := program.Run()
	return err
}

// killedBy is the error that a signal ended the screen.
type killedBy syscall.Signal

func (k killedBy) Error() string { return k.Signal().String() }

// Signal returns which it was.
func (k killedBy) Signal() syscall.Signal { return syscall.Signal(k) }

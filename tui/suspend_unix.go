//go:build unix

package tui

import (
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	tea "github.com/charmbracelet/bubbletea"
)

// suspend gives the terminal back and stops the job. Bubble Tea's own way waits
// for ever where no shell has job control, and forgets the mouse.
func suspend() tea.Cmd {
	return tea.Exec(stopJob{}, func(error) tea.Msg { return tea.EnableMouseCellMotion() })
}

type stopJob struct{}

func (stopJob) SetStdin(io.Reader)  {}
func (stopJob) SetStdout(io.Writer) {}
func (stopJob) SetStderr(io.Writer) {}

func (stopJob) Run() error {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	err := syscall.Kill(0, syscall.SIGTSTP)
	select {
	case <-continued:
	case <-time.After(300 * time.Millisecond): // without job control, the signal is dropped
	}
	return err
}

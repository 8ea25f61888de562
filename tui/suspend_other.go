//go:build !unix

package tui

import tea "github.com/charmbracelet/bubbletea"

// suspend does nothing where there are no jobs to stop.
func suspend() tea.Cmd { return nil }

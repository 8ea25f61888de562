// Package noquery keeps Bubble Tea from asking the terminal for its background
// colour before main. That would cost every subcommand five seconds on a terminal
// that does not answer, and would swallow keys typed ahead.
//
// Of the packages that are ready, Go initialises them in the order of their import
// paths, so this one runs before Bubble Tea's.
package noquery

import "github.com/charmbracelet/lipgloss"

func init() { lipgloss.SetHasDarkBackground(true) }

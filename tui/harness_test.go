package tui

import (
	"context"
	"os"
	"regexp"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"elcdbg/internal/base/demo"
	"elcdbg/internal/debug/session"
	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
)

// A user feeds a model keys and reads its lines, with no terminal between.
type user struct {
	testing.TB
	m       *model
	pending []tea.Cmd
	quit    bool
}

// program is the configuration for some byte-code, run with no Emacs.
func program(name string, data []byte, expr string) session.Config {
	return session.Config{Expr: expr, Open: func() (*loader.Setup, error) {
		file, err := loader.ParseFile(name, data)
		if err != nil {
			return nil, err
		}
		return loader.NewSetup(context.Background(), loader.Options{Emacs: "none", File: file})
	}}
}

func demoConfig(breaks ...string) session.Config {
	config := program(demo.Name, demo.Compiled, demo.Expr)
	config.Breaks = breaks
	return config
}

func motions(t testing.TB, expr string) session.Config {
	data, err := os.ReadFile(oracle.Program(30, "motions"))
	if err != nil {
		t.Fatal(err)
	}
	return program("motions.elc", data, expr)
}

// written is a file with the given forms.
func written(forms, expr string) session.Config {
	return program("written.elc", []byte(";ELC\x17\x00\x00\x00\n;;; Compiled\n;;; in Emacs version 30.2\n"+forms), expr)
}

func open(t testing.TB, config session.Config, commands ...string) *user {
	u := &user{TB: t, m: newModel(config, commands, strings.NewReader(""), newTheme(true))}
	t.Cleanup(u.m.worker.Close)
	u.pending = []tea.Cmd{u.m.Init()}
	return u.resize(80, 24)
}

func (u *user) resize(width, height int) *user {
	u.send(tea.WindowSizeMsg{Width: width, Height: height})
	return u.settle()
}

func (u *user) send(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.BatchMsg:
		u.pending = append(u.pending, msg...)
	case tea.QuitMsg:
		u.quit = true
	default:
		_, cmd := u.m.Update(msg)
		u.pending = append(u.pending, cmd)
	}
}

// until runs the model's commands until done says so, or there are none.
func (u *user) until(done func() bool) *user {
	for len(u.pending) > 0 && !done() && !u.quit {
		cmd := u.pending[0]
		if u.pending = u.pending[1:]; cmd != nil {
			u.send(cmd())
		}
	}
	return u
}

func (u *user) settle() *user { return u.until(func() bool { return false }) }

var namedKeys = map[string]tea.KeyType{
	"\r": tea.KeyEnter, "\t": tea.KeyTab, "\x1b": tea.KeyEsc, "\x03": tea.KeyCtrlC, "\x13": tea.KeyCtrlS,
	"↑": tea.KeyUp, "↓": tea.KeyDown, "←": tea.KeyLeft, "→": tea.KeyRight, "⇤": tea.KeyShiftTab,
}

// press sends keys as a terminal does when they are typed fast: letters come in one message.
func (u *user) press(keys string) *user {
	for _, part := range regexp.MustCompile(`[^\x00-\x1f↑↓←→⇤]+|(?s:.)`).FindAllString(keys, -1) {
		if key, ok := namedKeys[part]; ok {
			u.send(tea.KeyMsg{Type: key})
		} else {
			u.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(part)})
		}
	}
	return u
}

func (u *user) keys(keys string) *user { return u.press(keys).settle() }

func (u *user) text() string { return ansi.Strip(u.m.View()) }

// find returns the cell at which the screen shows some text. A space stands for any number.
func (u *user) find(text string) (x, y int, found bool) {
	wanted := regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(text), " ", " +"))
	for y, line := range strings.Split(u.text(), "\n") {
		if at := wanted.FindStringIndex(line); at != nil {
			return ansi.StringWidth(line[:at[0]]), y, true
		}
	}
	return 0, 0, false
}

func (u *user) sees(texts ...string) *user {
	u.Helper()
	for _, text := range texts {
		if _, _, found := u.find(text); !found {
			u.Fatalf("no %q on the screen:\n%s", text, u.text())
		}
	}
	return u
}

func (u *user) lacks(text string) *user {
	u.Helper()
	if _, _, found := u.find(text); found {
		u.Fatalf("%q is on the screen:\n%s", text, u.text())
	}
	return u
}

func (u *user) mouse(button tea.MouseButton, x, y int) *user {
	u.send(tea.MouseMsg{Button: button, X: x, Y: y})
	return u.settle()
}

func (u *user) click(text string) *user {
	u.Helper()
	x, y, _ := u.sees(text).find(text)
	return u.mouse(tea.MouseButtonLeft, x, y)
}

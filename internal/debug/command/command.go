// Package command is the debugger's one table of commands. It serves the
// prompt, batch runs, the screen's keys, help and the manual.
package command

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"elcdbg/internal/base/near"
	"elcdbg/internal/debug/session"
)

// Command is one row of the table.
type Command struct {
	Name    string
	Aliases []string
	Args    string // as in a synopsis; brackets mean optional
	Help    string // a phrase
	Detail  string // sentences that "help NAME" and the manual add
	Keys    []Key

	complete completer
	run      func(s *session.Session, args string) (Result, error)
}

// Group is a heading in the table.
type Group struct {
	Title    string
	Commands []Command
}

// Result is what a command leaves for the user.
type Result struct {
	Text  string // lines to show, with no final newline; safe for a terminal
	Moved bool   // the position or the selected frame may have changed
	Quit  bool
	// Listing, if set, has the rows of Text, for a front end that can go to them.
	Listing *Listing
}

// Execute runs one command line. After an error the session is still usable.
func Execute(s *session.Session, line string) (Result, error) {
	name, args := cutWord(line)
	if name == "" {
		return Result{}, nil
	}
	c, err := lookup(name)
	if err != nil {
		return Result{}, err
	}
	if missing := args == "" && c.needsArgs(); missing || args != "" && c.Args == "" {
		return Result{}, c.usage()
	}
	result, err := c.run(s, args)
	if errors.Is(err, errUsage) {
		err = c.usage()
	}
	return result, err
}

// Advances reports whether a line is one of the commands that go forwards.
func Advances(line string) bool {
	name, _ := cutWord(line)
	c, _ := lookup(name) // What is no command has no name.
	return slices.ContainsFunc(forwards(), func(other Command) bool { return other.Name == c.Name })
}

var errUsage = errors.New("bad arguments")

func (c Command) needsArgs() bool { return c.Args != "" && c.Args[0] != '[' }

func (c Command) usage() error { return fmt.Errorf("usage: %s", c.synopsis()) }

func (c Command) synopsis() string { return strings.TrimSpace(c.Name + " " + c.Args) }

func all() []Command {
	var commands []Command
	for _, g := range Groups() {
		commands = append(commands, g.Commands...)
	}
	return commands
}

func names() []string {
	var list []string
	for _, c := range all() {
		list = append(list, c.Name)
	}
	return list
}

func lookup(name string) (Command, error) {
	for _, c := range all() {
		if c.Name == name || slices.Contains(c.Aliases, name) {
			return c, nil
		}
	}
	return Command{}, fmt.Errorf("unknown command %q%s", name, near.Suggestion(name, names()))
}

func cutWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

// number reads an argument that must be least or more.
func number(text string, least int) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil {
		return 0, errUsage
	}
	if n < least {
		return 0, fmt.Errorf("%d is too small: the least is %d", n, least)
	}
	return n, nil
}

// Printed returns the expression of a line that is the command print.
func Printed(line string) (expr string, ok bool) {
	name, expr := cutWord(line)
	c, _ := lookup(name) // What is no command is not that one.
	return expr, c.Name == "print" && expr != ""
}

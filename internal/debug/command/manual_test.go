package command

import (
	"fmt"
	"strings"
)

// manual returns the Markdown of docs/commands.md.
func manual() string {
	var b strings.Builder
	b.WriteString("# Debugger commands and keys\n\n" +
		"<!-- Generated from the command table: go test ./internal/debug/command -update -->\n\n" +
		"Type a command after `:` on the screen, or give it to `--batch` with `-c` or in a script (`-x`). " +
		"On the screen, digits before a key are its N.\n")
	for _, g := range Groups() {
		heading(&b, g.Title, "Command", "Short", "Key", "Does")
		for _, c := range g.Commands {
			row(&b, code(c.synopsis()), code(c.Aliases...), c.keyCell(), sentence(c.Help)+when(c.Detail != "", " "+c.Detail))
		}
	}
	heading(&b, "Breakpoint SPEC", "Form", "Stops at")
	for _, spec := range specHelp {
		row(&b, code(spec[0]), spec[1])
	}
	b.WriteString("\nThe three clauses go in that order. " + exprHelp + "\n")
	heading(&b, "Other keys", "Key", "Does")
	for _, k := range ScreenKeys() {
		row(&b, code(k.Labels()...), k.Help)
	}
	return b.String()
}

func (c Command) keyCell() string {
	var cells []string
	for _, k := range c.Keys {
		cells = append(cells, code(k.Labels()...)+when(k.Action != Run, " ("+k.Help+")"))
	}
	return strings.Join(cells, ", ")
}

func heading(b *strings.Builder, title string, names ...string) {
	fmt.Fprintf(b, "\n## %s\n\n", title)
	row(b, names...)
	b.WriteString(strings.Repeat("|---", len(names)) + "|\n")
}

func row(b *strings.Builder, cells ...string) {
	for _, cell := range cells {
		b.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
	}
	b.WriteString("|\n")
}

func code(words ...string) string {
	return when(len(words) > 0, "`"+strings.Join(words, "`, `")+"`")
}

func sentence(phrase string) string { return strings.ToUpper(phrase[:1]) + phrase[1:] + "." }

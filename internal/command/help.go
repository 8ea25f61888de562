package command

import (
	"fmt"
	"strings"
)

// specHelp describes the places that a breakpoint can have.
var specHelp = [][]string{
	{"NAME", "a function's entry; for a primitive, also its opcode"},
	{"fn:NAME", "the same, whatever the name looks like"},
	{"NAME+PC", "one instruction"},
	{"op:MNEMONIC", "an opcode in the file's code, or a glob such as `op:goto*`"},
	{"FILE.el:LINE", "a source line"},
	{"signal[:CONDITION]", "an error, even one that is handled"},
	{"throw[:TAG]", "a throw"},
	{"mutation", "a change to an object that belongs to a constants vector"},
	{"... in FUNCTION", "only in that function and its lambdas; `in *` is all code"},
	{"... hit N", "from the Nth hit on; only those that meet the condition count"},
	{"... if EXPR", "only if EXPR is not nil"},
}

const exprHelp = "In an expression, arguments go by their lower-case names, " +
	"`$N` is stack slot N from the bottom, and `$` is the top."

func help(_ *session, args string) (Result, error) {
	if args == "" {
		return lines(overview()...), nil
	}
	c, err := lookup(args)
	if err != nil {
		return Result{}, err
	}
	text := []string{c.synopsis() + ": " + c.Help}
	if c.Detail != "" {
		text = append(text, c.Detail)
	}
	if len(c.Aliases) > 0 {
		text = append(text, "Short: "+strings.Join(c.Aliases, ", "))
	}
	for _, k := range c.Keys {
		text = append(text, fmt.Sprintf("Key %s: %s", strings.Join(k.Labels(), ", "), k.Help))
	}
	if c.Args == "SPEC" {
		text = append(text, columns(specHelp, "")...)
	}
	if c.Args == "SPEC" || strings.HasSuffix(c.Args, "EXPR") && c.Name != "call" {
		text = append(text, exprHelp)
	}
	return lines(text...), nil
}

func overview() []string {
	var text []string
	for _, g := range Groups() {
		text = append(text, g.Title)
		for _, c := range g.Commands {
			text = append(text, fmt.Sprintf("  %-24s%s", c.synopsis(), c.Help))
		}
	}
	return append(text, `"help COMMAND" says more.`)
}

// Manual returns the Markdown of docs/commands.md.
func Manual() string {
	var b strings.Builder
	b.WriteString("# Debugger commands and keys\n\n" +
		"<!-- Generated from the command table: go test ./internal/command -update -->\n\n" +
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

package command

import (
	"fmt"
	"strings"

	"elcdbg/internal/debug/session"
)

// specHelp describes the places that a breakpoint can have.
var specHelp = [][]string{
	{"NAME", "a function's entry; for a primitive, also its opcode. It may be a glob, such as `evil-*`"},
	{"fn:NAME", "the same, whatever the name looks like"},
	{"NAME+PC", "one instruction"},
	{"op:MNEMONIC", "an opcode in the file's code, or a glob such as `op:goto*`"},
	{"FILE.el:LINE", "a source line"},
	{"signal[:CONDITION]", "an error, even one that is handled"},
	{"throw[:TAG]", "a throw"},
	{"mutation", "a change to an object that belongs to a constants vector"},
	{"change:EXPR", "a change to the value of EXPR, or to a part of that"},
	{"... in FUNCTION", "only in that function and its lambdas; `in *` is all code"},
	{"... hit N", "from the Nth hit on; only those that meet the condition count"},
	{"... if EXPR", "only if EXPR is not nil"},
}

const exprHelp = "In an expression, arguments go by their lower-case names, " +
	"`$N` is stack slot N from the bottom, and `$` is the top."

func help(_ *session.Session, args string) (Result, error) {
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

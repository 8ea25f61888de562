// Package manpage makes one manual page of the help of every subcommand and of
// the debugger's commands.
package manpage

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"elcdbg/internal/debug/command"
)

var environment = [][2]string{
	{"EMACS", "The Emacs to use, unless --emacs names one."},
	{"ELCDBG_CACHE", "The folder for the image of Emacs's library."},
	{"NO_COLOR", "If set, the screen uses no colours."},
	{"GOMEMLIMIT", "The memory that a run may use, such as 8GiB."},
}

var statuses = [][2]string{
	{"0", "All went well."},
	{"1", "A Lisp error, a limit, a difference, or a finding that is an error or a warning."},
	{"2", "Bad usage, or input that cannot be read."},
	{"3", "An unsupported primitive."},
}

type page struct{ strings.Builder }

// Roff returns the page of the root command.
func Roff(root *cobra.Command) string {
	var p page
	p.request("TH", "ELCDBG", "1", "", "elcdbg "+root.Version)
	p.request("SH", "NAME")
	p.text("elcdbg - " + root.Short)
	p.request("SH", "DESCRIPTION")
	p.describe(root, root.LocalNonPersistentFlags())
	p.request("SH", "OPTIONS OF EVERY SUBCOMMAND")
	p.flags(root.PersistentFlags())
	p.request("SH", "SUBCOMMANDS")
	for _, sub := range root.Commands() {
		if sub.IsAvailableCommand() {
			p.request("SS", sub.Name())
			p.describe(sub, sub.LocalFlags())
		}
	}
	p.request("SH", "DEBUGGER COMMANDS")
	for _, group := range command.Groups() {
		p.request("SS", group.Title)
		for _, c := range group.Commands {
			p.debuggerCommand(c)
		}
	}
	p.table("ENVIRONMENT", environment)
	p.table("EXIT STATUS", statuses)
	return p.String()
}

func (p *page) describe(cmd *cobra.Command, flags *pflag.FlagSet) {
	p.request("B", cmd.UseLine())
	for paragraph := range strings.SplitSeq(cmd.Long, "\n\n") {
		p.request("PP")
		p.text(paragraph)
	}
	p.flags(flags)
	if cmd.Example != "" {
		p.request("PP")
		p.request("EX")
		p.text(cmd.Example)
		p.request("EE")
	}
}

func (p *page) flags(flags *pflag.FlagSet) {
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Hidden || f.Name == "help" {
			return
		}
		value, usage := pflag.UnquoteUsage(f)
		term := "--" + f.Name + " " + value
		if f.Shorthand != "" {
			term = "-" + f.Shorthand + ", " + term
		}
		p.entry(term, usage)
	})
}

func (p *page) debuggerCommand(c command.Command) {
	meaning := c.Help
	for _, key := range c.Keys {
		meaning += " (key " + strings.Join(key.Labels(), ", ") + ")"
	}
	p.entry(c.Name+" "+c.Args, meaning)
}

func (p *page) table(title string, entries [][2]string) {
	p.request("SH", title)
	for _, entry := range entries {
		p.entry(entry[0], entry[1])
	}
}

func (p *page) entry(term, meaning string) {
	p.request("TP")
	p.request("B", strings.TrimSpace(term))
	p.text(meaning)
}

// Roff would turn hyphens and quotes into characters that a shell does not take.
var escape = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, `"`, `\(dq`, "`", `\(ga`)

func (p *page) request(name string, args ...string) {
	p.WriteString("." + name)
	for _, arg := range args {
		fmt.Fprintf(p, ` "%s"`, escape.Replace(arg))
	}
	p.WriteString("\n")
}

func (p *page) text(text string) {
	for line := range strings.SplitSeq(text, "\n") {
		if strings.HasPrefix(line, ".") {
			p.WriteString(`\&`)
		}
		p.WriteString(escape.Replace(line) + "\n")
	}
}

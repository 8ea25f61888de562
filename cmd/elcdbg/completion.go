package main

import (
	"strings"

	"github.com/spf13/cobra"

	"elcdbg/internal/base/safetext"
	"elcdbg/loader"
)

// addCompletions tells the shell what the operands and flags of each command take.
func addCompletions(cmd *cobra.Command) {
	switch cmd.Name() {
	case "elcdbg":
		// Without this, a command that has subcommands is offered no files.
		cmd.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	case "disasm":
		cmd.ValidArgsFunction = completeFunctions
		completeFlag(cmd, "format", cobra.FixedCompletions([]string{"text", "emacs", "limple", "dot"}, cobra.ShellCompDirectiveNoFileComp))
	}
	completeFlag(cmd, "break", completeFunctions)
	for _, name := range []string{"directory", "elpa", "allow-write"} {
		completeFlag(cmd, name, cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
	}
	for _, sub := range cmd.Commands() {
		addCompletions(sub)
	}
}

func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	_ = cmd.RegisterFlagCompletionFunc(name, complete) // which fails if cmd lacks the flag, or inherits it
}

// completeFunctions offers the functions of FILE. It never compiles one.
func completeFunctions(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	var names []string
	if file, err := loader.OpenFile(args[0], strings.NewReader("")); err == nil {
		for _, f := range file.Scan().Functions {
			if f.Symbol.IsTrue() && strings.HasPrefix(f.Name, typed) && safetext.Line(f.Name) == f.Name {
				names = append(names, f.Name)
			}
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

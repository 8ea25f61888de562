package main

import (
	"io"

	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/manpage"
)

func newMan() *cobra.Command {
	return &cobra.Command{
		Use:     "man",
		Short:   "Print the manual page, in roff",
		Long:    "Print the manual page, in roff.",
		Example: "  elcdbg man | man -l -\n  elcdbg man > ~/.local/share/man/man1/elcdbg.1",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := io.WriteString(cmd.OutOrStdout(), manpage.Roff(cmd.Root()))
			return err
		},
	}
}

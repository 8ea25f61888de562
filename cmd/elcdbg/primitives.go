package main

import (
	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
)

func newPrimitives(flags *cli.Flags) *cobra.Command {
	var list cli.PrimitiveList
	cmd := &cobra.Command{
		Use:   "primitives",
		Short: "List Emacs's C functions, supported and not",
		Long: `List the functions that your Emacs writes in C, by family.

A program that calls an unsupported one stops, with exit status 3. Those are
grouped by the C file that Emacs has them in.`,
		Example: `  elcdbg primitives --unsupported
  elcdbg primitives --json --emacs emacs-30.2`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			setup, err := flags.Setup(cmd, nil)
			if err != nil {
				return err
			}
			return list.Write(cmd.OutOrStdout(), setup)
		},
	}
	cmd.Flags().BoolVar(&list.OnlyUnsupported, "unsupported", false, "list only the unsupported ones")
	cmd.Flags().BoolVar(&list.JSON, "json", false, "print a JSON object for each primitive")
	return cmd
}

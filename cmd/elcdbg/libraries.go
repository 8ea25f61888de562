package main

import (
	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
	"elcdbg/internal/analysis/libraries"
)

func newLibraries(flags *cli.Flags) *cobra.Command {
	var every uint
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "libraries [NAME...]",
		Short: "Count the libraries of your Emacs that load here",
		Long: `Load each library that comes with your Emacs, or each one named, both here and
in "emacs -Q --batch". List those that differ by cause, and count the rest.

Emacs runs once for each library, in an empty home folder. All of them take
some minutes.`,
		Example: `  elcdbg libraries org calc
  elcdbg libraries --every 20 --emacs emacs-30.2`,
		RunE: func(cmd *cobra.Command, args []string) error {
			outcomes, err := libraries.Survey{Emacs: flags.Emacs, Names: args, Every: int(every)}.Run(cmd.Context())
			if err != nil {
				return err
			}
			if asJSON {
				return libraries.WriteJSON(cmd.OutOrStdout(), outcomes)
			}
			return libraries.WriteSummary(cmd.OutOrStdout(), outcomes)
		},
	}
	cmd.Flags().UintVar(&every, "every", 1, "try only every `N`th library")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON object for each library")
	return cmd
}

package main

import (
	"github.com/spf13/cobra"

	"elcdbg/internal/survey"
)

func newInfo() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "info PATH...",
		Short: "Say what compiled files hold",
		Long: `Say what compiled files hold, without running them: the Emacs that made each,
its features and its definitions. A folder is searched through for .elc files,
which get a line each. Damage, and code that fails verification, are named on
standard error.`,
		Example: `  elcdbg info dash.elc
  elcdbg info --json ~/.emacs.d/elpa`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			return survey.Info(cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr(), paths, asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON object for each file")
	return cmd
}

package main

import (
	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
	"elcdbg/internal/analysis/survey"
	"elcdbg/loader"
)

func newInfo(flags *cli.Flags) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "info PATH...",
		Short: "Say what compiled files hold",
		Long: `Say what compiled files hold, without running them: the Emacs that made each,
its features and its definitions. A folder is searched through for .elc files,
which get a line each. Damage, and code that fails verification, are named on
standard error.

For an .elc, it names the .eln that your Emacs would run instead. For an .eln, which
is read and never loaded, it says whether that suits your Emacs and is current with
its source. A folder with no .elc files is searched for .eln files.

For a capture or a saved run, it lists what you would share by sending the file.` + cli.SourceHelp,
		Example: `  elcdbg info dash.elc
  elcdbg info --json ~/.emacs.d/elpa
  elcdbg info ~/.emacs.d/eln-cache`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			finder, err := flags.Finder(cmd)
			if err != nil {
				return err
			}
			open := func(path string) (*loader.File, error) { return flags.OpenToList(cmd, path) }
			return cli.Conclude(survey.Info(open, cmd.OutOrStdout(), cmd.ErrOrStderr(), finder, paths, asJSON))
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON object for each file")
	return cmd
}

package main

import (
	"errors"

	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
	"elcdbg/internal/analysis/check"
	"elcdbg/loader"
)

func newCheck(flags *cli.Flags) *cobra.Command {
	var (
		c                check.Job
		recompile, rules bool
		asJSON           bool
		format           string
	)
	cmd := &cobra.Command{
		Use:   "check PATH...",
		Short: "Find faults in compiled files",
		Long: `Find the faults that make code work from source and fail once compiled: macros
compiled as calls, special variables bound lexically, stale or damaged files,
missing requires and more. A folder is searched through for .elc files. None of
their code runs. The .el beside each lets more be found, and gives the lines.

An error is certain and a warning very likely; either makes the exit status 1.

A comment "; elcdbg-ignore RULE" on the line of a finding, or above it, silences it.

--recompile compiles and loads each source on elcdbg's own machine, and tells
what happens only while compiling. Where that build is not the compiled file,
your Emacs builds it too, which runs its macros unconfined.

--attach needs no PATH: it checks what a running Emacs has loaded.` + cli.SourceHelp,
		Example: `  elcdbg check my-package.elc
  elcdbg check --recompile ~/.emacs.d/elpa
  elcdbg check --json --disable stale,other-version lisp/
  elcdbg check --format sarif . > elcdbg.sarif
  elcdbg check --attach`,
		RunE: func(cmd *cobra.Command, paths []string) (err error) {
			if rules {
				return check.ListRules(cmd.OutOrStdout())
			} else if len(paths) == 0 && !flags.HasState() {
				return errors.New("check needs a file or a folder; see 'elcdbg check --help'")
			}
			if c.Format, err = check.ParseFormat(format); err != nil {
				return err
			} else if asJSON && c.Format == check.SARIF {
				return errors.New("give --json or --format sarif, not both")
			} else if asJSON {
				c.Format = check.JSON
			}
			if c.Setup, err = flags.Setup(cmd, nil); err != nil {
				return err
			}
			if recompile {
				c.Recompile = new(flags.Compile())
			}
			c.Open = func(path string) (*loader.File, error) { return flags.OpenFile(cmd, path) }
			c.Stdout, c.Stderr = cmd.OutOrStdout(), cmd.ErrOrStderr()
			return cli.Conclude(c.Run(cmd.Context(), paths))
		},
	}
	cmd.Flags().BoolVar(&recompile, "recompile", false, "also build each source afresh, and report what differs in its code or on loading it")
	cmd.Flags().BoolVar(&c.Hints, "hints", false, "also print what is possible, but often intended")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON object for each finding, hints too")
	cmd.Flags().StringVar(&format, "format", "text", "print in `FORMAT`: text, json or sarif")
	cmd.Flags().StringSliceVar(&c.Disabled, "disable", nil, "switch off each `RULE` in a list with commas (repeatable)")
	cmd.Flags().BoolVar(&rules, "rules", false, "list the rules, and exit")
	flags.AddCapture(cmd.Flags())
	cmd.Flag("attach").Usage = "check what the running Emacs whose server has the name or socket `SERVER` has loaded"
	cmd.Flag("capture").Usage = "check what the Emacs that wrote `FILE` with M-x elcdbg-capture had loaded"
	return cmd
}

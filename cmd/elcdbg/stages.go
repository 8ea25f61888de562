package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
	"elcdbg/internal/analysis/lab"
	"elcdbg/internal/analysis/lab/rig"
	"elcdbg/internal/base/safetext"
)

func newStages(flags *cli.Flags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stages FILE.el FUNCTION",
		Short: "Show a function after each stage of the compiler",
		Long: `Show the definition of FUNCTION after each stage of your Emacs's compiler, from macro
expansion to byte-code, with the rewrites that fired. The exit status is 1 if a
stage fails. This runs the macros of FILE in real Emacs, unconfined.`,
		Example: `  elcdbg stages my.el my-parse
  elcdbg stages my.el --json -- -map`,
		Args: cobra.ExactArgs(2),
	}
	l := addLabFlags(cmd, flags, 30*time.Second, "print a JSON object for each stage")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return l.withRig(cmd, args[0], nil, func(r *rig.Rig) error {
			steps, err := lab.Stages(r, args[1])
			if err != nil {
				return err
			}
			if l.json {
				for _, step := range steps {
					err = safetext.JSON(cmd.OutOrStdout()).Encode(step)
				}
			} else {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), strings.Join(lab.Lines(steps), "\n"))
			}
			if err == nil && steps[len(steps)-1].Error != "" {
				return cli.Failed
			}
			return err
		})
	}
	return cmd
}

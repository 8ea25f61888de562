package main

import (
	"io"

	"github.com/spf13/cobra"

	elisp "elcdbg/lisp"
)

func newLisp() *cobra.Command {
	return &cobra.Command{
		Use:     "lisp",
		Short:   "Print elcdbg.el, the package that starts the debugger from inside Emacs",
		Example: "  elcdbg lisp > elcdbg.el    # then, in Emacs: M-x package-install-file",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := io.WriteString(cmd.OutOrStdout(), elisp.Source)
			return err
		},
	}
}

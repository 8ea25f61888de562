package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
	"elcdbg/internal/analysis/listing"
	"elcdbg/internal/analysis/paste"
	"elcdbg/internal/base/problem"
	"elcdbg/loader"
)

func newDisasm(flags *cli.Flags) *cobra.Command {
	var options listing.Options
	var asJSON, withSource bool
	cmd := &cobra.Command{
		Use:   "disasm FILE [FUNCTION...]",
		Short: "List the byte-code of a compiled file",
		Long: `List the byte-code of a compiled file, or of some of its functions with the
lambdas nested in them, without running anything. The column "stack" is the
depth of the stack before each instruction, or "-" where no path leads.

FILE may also be text, such as a backtrace, that has a #[...] or (byte-code ...)
in it. With -L, the compiled files under DIR are searched for that code.
Of an .eln, the byte-code that it still holds is listed.

--source has your Emacs compile the .el beside FILE, to learn the lines.` + cli.SourceHelp,
		Example: `  elcdbg disasm s.elc s-trim
  elcdbg disasm --source s.elc s-trim
  elcdbg disasm --format emacs dash.elc -- -map
  elcdbg disasm --format limple s.elc s-trim
  elcdbg disasm --format dot s.elc s-split-up-to | dot -Tsvg > flow.svg
  elcdbg disasm - -L ~/.emacs.d/elpa < backtrace.txt`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if asJSON {
				options.Format = "json"
			}
			options.Functions, options.Terminal = args[1:], cli.IsTerminal(os.Stdout)
			var file *loader.File
			var err error
			switch {
			case withSource && options.Format != "text" && options.Format != "json":
				err = errors.New("--source goes with the text format or with --json")
			case withSource:
				file, options.Source, err = flags.OpenMapped(cmd, args[0])
			default:
				if file, err = flags.OpenToList(cmd, args[0]); err != nil {
					return listOther(cmd, flags, err, options)
				}
			}
			if err != nil {
				return err
			}
			return cli.Conclude(listing.Write(cmd.OutOrStdout(), cmd.ErrOrStderr(), file.Scan(), options))
		},
	}
	cmd.Flags().StringVar(&options.Format, "format", "text", "the `FORMAT`: text, emacs (as M-x disassemble), limple (as the native compiler sees it) or dot (flow graphs)")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON object for each code object")
	cmd.Flags().BoolVar(&withSource, "source", false, "put source lines among the instructions")
	cmd.MarkFlagsMutuallyExclusive("format", "json")
	return cmd
}

// listOther lists a file that was refused as an .elc: an .eln, or pasted text.
func listOther(cmd *cobra.Command, flags *cli.Flags, refusal error, options listing.Options) error {
	eln, err := loader.AsNative(refusal)
	if text, ok := errors.AsType[*loader.WrongKind](err); ok && !text.Foreign() {
		return listPasted(cmd, flags, text, options)
	} else if err != nil {
		return err
	}
	finder, err := flags.Finder(cmd)
	if err != nil {
		return err
	}
	return cli.Conclude(listing.WriteNative(cmd.OutOrStdout(), cmd.ErrOrStderr(), eln, finder, options))
}

// listPasted lists the byte-code in a text, and looks for its origin in the folders of -L and --elpa.
func listPasted(cmd *cobra.Command, flags *cli.Flags, text *loader.WrongKind, options listing.Options) error {
	folders, err := loader.Options{LoadPath: flags.LoadPath, Elpa: flags.Elpa}.Folders()
	if err != nil {
		return err
	}
	var problems problem.List
	contents, err := paste.Contents(text, folders, &problems)
	if err != nil {
		return err
	}
	pasted := problems.Report(cmd.ErrOrStderr())
	listed, err := listing.Write(cmd.OutOrStdout(), cmd.ErrOrStderr(), contents, options)
	return cli.Conclude(max(pasted, listed), err)
}

package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"elcdbg/internal/base/safetext"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// Open opens the FILE operand among args, if there is one, and returns the setup
// that the flags ask for.
func (f *Flags) Open(cmd *cobra.Command, args []string) (*loader.Setup, error) {
	if len(args) == 0 {
		return f.Setup(cmd, nil)
	}
	args, err := f.Resolve(cmd, args)
	if err != nil {
		return nil, err
	}
	file, err := f.OpenFile(cmd, args[0])
	if err != nil {
		return nil, err
	}
	return f.Setup(cmd, file)
}

// Setup returns the setup that the flags ask for. The file may be nil.
func (f *Flags) Setup(cmd *cobra.Command, file *loader.File) (*loader.Setup, error) {
	if err := f.openCapture(cmd); err != nil {
		return nil, err
	}
	return loader.NewSetup(cmd.Context(), f.Options(cmd, file))
}

// Options returns what Setup gives to the loader.
func (f *Flags) Options(cmd *cobra.Command, file *loader.File) loader.Options {
	return loader.Options{
		Emacs:      f.Emacs,
		File:       file,
		LoadPath:   f.LoadPath,
		Elpa:       f.Elpa,
		Libraries:  f.Libraries,
		Buffer:     f.Buffer,
		Capture:    f.captured,
		Keys:       f.Keys,
		Answers:    f.Answers,
		AllowWrite: f.AllowWrite,
		AllowRun:   f.AllowRun,
		AllowNet:   f.AllowNet,
		Notify:     f.Notify(cmd),
	}
}

// Notify returns the function that tells the user of slow work.
func (f *Flags) Notify(cmd *cobra.Command) func(line string) {
	return func(line string) { fmt.Fprintln(cmp.Or(f.Progress, cmd.ErrOrStderr()), "elcdbg:", safetext.Line(line)) }
}

// CheckExpressions refuses a mistyped expression before any work is done.
func CheckExpressions(texts ...string) error {
	const latestSyntax = 30
	for _, text := range texts {
		if _, err := loader.ReadExpression(lisp.NewHeap(latestSyntax), text); err != nil {
			return err
		}
	}
	return nil
}

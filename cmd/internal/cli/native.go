package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"elcdbg/internal/base/safetext"
	"elcdbg/internal/source/native"
	"elcdbg/loader"
)

// Finder returns what pairs .eln files with their sources and .elc files.
func (f *Flags) Finder(cmd *cobra.Command) (*native.Finder, error) {
	folders, err := loader.Options{LoadPath: f.LoadPath, Elpa: f.Elpa}.Folders()
	return native.NewFinder(cmd.Context(), f.Emacs, folders), err
}

// openCompiled opens an .elc. Given an .eln, it opens the matching .elc, and says so.
func (f *Flags) openCompiled(cmd *cobra.Command, path string) (*loader.File, error) {
	file, err := loader.OpenFile(path, cmd.InOrStdin())
	if err == nil {
		return file, nil
	}
	eln, err := loader.AsNative(err)
	if err != nil {
		return nil, err
	}
	finder, err := f.Finder(cmd)
	if err != nil {
		return nil, err
	}
	elc, notice, err := finder.Substitute(eln)
	if err = cmp.Or(finder.Err(), err); err != nil {
		return nil, err
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "elcdbg:", safetext.Line(notice))
	return loader.OpenFile(elc, nil)
}

package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"elcdbg/internal/source/compile"
	"elcdbg/internal/source/srcmap"
	"elcdbg/loader"
)

// SourceHelp is the paragraph for the help of a subcommand that takes a FILE.
const SourceHelp = `

A FILE that ends in .el or .el.gz is first compiled by your Emacs, in a temporary
folder. That runs its macros and compile-time code in real Emacs, unconfined.`

// Compile returns the options that the flags ask for in a build.
func (f *Flags) Compile() compile.Options {
	return compile.Options{Emacs: f.Emacs, LoadPath: f.LoadPath, Elpa: f.Elpa, Libraries: f.Libraries, CompileWith: f.CompileWith, NoOptimize: f.NoOptimize}
}

// OpenFile opens a FILE operand. It compiles Lisp source, and prints the compiler's
// warnings. An .eln stands for its .elc.
func (f *Flags) OpenFile(cmd *cobra.Command, path string) (*loader.File, error) {
	if !compile.IsSource(path) {
		return f.openCompiled(cmd, path)
	}
	built, err := f.Build(cmd, path, false)
	if err != nil {
		return nil, err
	}
	return built.File, nil
}

// OpenToList is OpenFile for a subcommand that has its own use for an .eln, which it refuses.
func (f *Flags) OpenToList(cmd *cobra.Command, path string) (*loader.File, error) {
	if compile.IsSource(path) {
		return f.OpenFile(cmd, path)
	}
	return loader.OpenFile(path, cmd.InOrStdin())
}

// OpenMapped opens a FILE operand with its source map, for which Emacs compiles the source.
func (f *Flags) OpenMapped(cmd *cobra.Command, path string) (*loader.File, *srcmap.Map, error) {
	if compile.IsSource(path) {
		built, err := f.Build(cmd, path, true)
		if err != nil {
			return nil, nil, err
		}
		return built.File, built.Map, built.MapError
	}
	file, err := f.openCompiled(cmd, path)
	if err != nil {
		return nil, nil, err
	}
	source, err := compile.MapOf(cmd.Context(), file.Name, f.Compile(), f.Notify(cmd))
	return file, source, err
}

// Build compiles Lisp source, with a source map if asked, and prints the compiler's warnings.
func (f *Flags) Build(cmd *cobra.Command, path string, withMap bool) (*compile.Result, error) {
	options := f.Compile()
	options.Map = withMap
	built, err := compile.Build(cmd.Context(), path, options)
	if err != nil {
		return nil, err
	}
	for _, warning := range built.Warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), warning)
	}
	return built, nil
}

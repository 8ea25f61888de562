package compile

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"elcdbg/internal/base/shell"
)

// Flags returns the flags of elcdbg that ask for these options.
func (o Options) Flags() []string {
	words := o.searchFlags()
	for _, name := range o.CompileWith {
		words = append(words, "--compile-with", name)
	}
	for _, name := range o.Libraries {
		words = append(words, "-l", name)
	}
	if o.NoOptimize {
		words = append(words, "--no-optimize")
	}
	return words
}

func (o Options) searchFlags() (words []string) {
	if o.Emacs != "" {
		words = append(words, "--emacs", o.Emacs)
	}
	for _, folder := range o.LoadPath {
		words = append(words, "-L", folder)
	}
	if o.Elpa != "" {
		words = append(words, "--elpa", o.Elpa)
	}
	return words
}

// DebugCommand returns the command that compiles a file on our own machine, and
// stops in the debugger where the compiler signals.
func (o Options) DebugCommand(path string) string {
	words := append([]string{"elcdbg"}, o.searchFlags()...)
	words = append(words, "-L", filepath.Dir(path), "-l", "bytecomp")
	for _, name := range slices.Concat(o.CompileWith, o.Libraries) {
		words = append(words, "-l", name)
	}
	settings := "(byte-compile-debug t)"
	if o.NoOptimize {
		settings += " (byte-optimize nil)"
	}
	name := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(path)
	return shell.Join(append(words, "-e", fmt.Sprintf(`(let (%s) (byte-compile-file "%s"))`, settings, name), "-c", "continue")...)
}

// Callers spells a stack of functions, innermost first, on a line.
func Callers(names []string) string {
	const most = 12
	if names = slices.Compact(slices.Clone(names)); len(names) > most {
		names = append(names[:most], "…")
	}
	return strings.Join(names, " < ")
}

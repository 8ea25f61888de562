package cli

import (
	"io"

	"github.com/spf13/pflag"

	"elcdbg/loader"
)

// Flags holds the flags that several subcommands share.
type Flags struct {
	Emacs    string
	LoadPath []string
	Elpa     string

	NoOptimize  bool
	CompileWith []string

	Libraries  []string
	MaxSteps   uint64
	AllowWrite []string
	AllowRun   []string
	AllowNet   []string
	Buffer     string
	Answers    []string

	Record string

	Capture, Attach, Keys string
	captured              *loader.Capture

	// Progress, if set, takes the lines that say why a start is slow, in place of standard error.
	Progress io.Writer
}

// AddCommon declares the flags that every subcommand takes.
func (f *Flags) AddCommon(set *pflag.FlagSet) {
	set.StringVar(&f.Emacs, "emacs", "", "use the library of the Emacs at `PATH`, or \"none\" (default $EMACS, else emacs)")
	set.StringArrayVarP(&f.LoadPath, "directory", "L", nil, "put `DIR` on the load path (repeatable)")
	set.StringVar(&f.Elpa, "elpa", "", "use the packages under `DIR`, with their autoloads (default: those installed with FILE)")
	set.BoolVar(&f.NoOptimize, "no-optimize", false, "compile a .el file without the optimiser")
	set.StringArrayVar(&f.CompileWith, "compile-with", nil, "load `LIBRARY` into the Emacs that compiles, such as a patched compiler (repeatable)")
}

// AddLibraries declares -l.
func (f *Flags) AddLibraries(set *pflag.FlagSet) {
	set.StringArrayVarP(&f.Libraries, "load", "l", nil, "load `LIBRARY` before FILE (repeatable)")
}

// AddRunning declares the flags of the subcommands that run code.
func (f *Flags) AddRunning(set *pflag.FlagSet) {
	f.AddLibraries(set)
	set.Uint64Var(&f.MaxSteps, "max-steps", 0, "stop after `N` steps (default: no limit)")
	set.StringArrayVar(&f.AllowWrite, "allow-write", nil, "let the program really write under `DIR` (repeatable)")
	set.StringArrayVar(&f.AllowRun, "allow-run", nil, "let the program start `PROGRAM`, or \"all\" (repeatable)")
	set.StringArrayVar(&f.AllowNet, "allow-net", nil, "let the program connect to or listen at `HOST[:PORT]` (repeatable)")
	set.StringVar(&f.Buffer, "buffer", "", "evaluate in a buffer that holds `FILE[:LINE]`")
	set.StringArrayVar(&f.Answers, "answer", nil, "answer one minibuffer prompt with `TEXT` (repeatable)")
}

package main

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
)

// version is set by the linker in a release build.
var version string

func newRoot() *cobra.Command {
	flags := new(cli.Flags)
	root := &cobra.Command{
		Use:           "elcdbg",
		Short:         "Step through Emacs Lisp byte-code, forwards and backwards",
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	flags.AddCommon(root.PersistentFlags())
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	addDebugger(root, flags)
	root.AddCommand(newDemo(flags), newReplay(flags), newTrace(flags), newProfile(flags))
	root.AddCommand(newCheck(flags), newDisasm(flags), newInfo(flags), newRun(flags), newTest(flags), newPrimitives(flags))
	root.AddCommand(newDiff(flags), newCompare(flags))
	root.AddCommand(newBisect(flags), newStages(flags), newReduce(flags), newFuzz(flags))
	root.AddCommand(newLibraries(flags), newDAP(flags), newLisp(), newMan())
	addCompletions(root)
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

package debugger

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"elcdbg/internal/analysis/ert"
	"elcdbg/internal/source/compile"
	"elcdbg/loader"
)

// Failure opens a test that has failed, at its failure. Earlier are the tests that ran before it.
func (d *Debugger) Failure(cmd *cobra.Command, suite *ert.Suite, failed ert.Test, earlier []string) error {
	d.expr = ert.Call(failed.Name, earlier)
	first := []input{{line: "continue"}}
	if failed.ByAssertion {
		first = append(first, input{line: "up"}) // out of ert-fail
	}
	if len(d.breaks) == 0 {
		d.inputs = append(first, d.inputs...)
	}
	d.Flags.LoadPath = slices.Concat(d.Flags.LoadPath, ert.LoadPath(suite.File))
	d.Flags.Libraries = append([]string{"ert"}, d.Flags.Libraries...)
	if compile.IsSource(suite.File) {
		// Compiled, the test has instructions and lines. But not every file of tests compiles.
		if _, err := compile.Build(cmd.Context(), suite.File, d.Flags.Compile()); err != nil {
			d.Flags.Notify(cmd)(fmt.Sprintf("%s does not compile, so its own code is interpreted", suite.File))
			options := d.Flags.Options(cmd, nil)
			options.Beside, options.Libraries = suite.File, append(options.Libraries, suite.Path())
			return d.run(cmd, d.config(func() (*loader.Setup, error) { return loader.NewSetup(context.Background(), options) }))
		}
	}
	return d.File(cmd, []string{suite.File})
}

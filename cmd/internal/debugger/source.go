package debugger

import (
	"context"

	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
	"elcdbg/internal/source/compile"
	"elcdbg/internal/source/srcmap"
	"elcdbg/loader"
)

// A target is the FILE being debugged, which may be source that each start builds anew.
type target struct {
	flags *cli.Flags
	cmd   *cobra.Command
	args  []string
	built *compile.Result
}

func (t *target) isSource() bool { return len(t.args) > 0 && compile.IsSource(t.args[0]) }

func (t *target) open() (*loader.Setup, error) {
	if !t.isSource() {
		return t.flags.Open(t.cmd, t.args)
	}
	built, err := t.flags.Build(t.cmd, t.args[0], true)
	if err != nil {
		return nil, err
	}
	setup, err := t.flags.Setup(t.cmd, built.File)
	if err == nil {
		t.built = built
	}
	return setup, err
}

// mapOf is session.Config.MapOf.
func (t *target) mapOf(ctx context.Context, compiled string, busy func(string)) (*srcmap.Map, error) {
	if t.built != nil && compiled == t.built.File.Name {
		return t.built.Map, t.built.MapError
	}
	options := t.flags.Compile()
	if len(t.args) == 0 || compiled != t.args[0] {
		options.Libraries, options.NoOptimize = nil, false // Those are for FILE.
	}
	return compile.MapOf(ctx, compiled, options, busy)
}

package debugger

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
	"elcdbg/internal/analysis/lab"
	"elcdbg/internal/analysis/lab/rig"
	"elcdbg/internal/base/emacs"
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
	return compile.MapOf(ctx, compiled, t.optionsFor(compiled), busy)
}

func (t *target) optionsFor(compiled string) compile.Options {
	options := t.flags.Compile()
	if len(t.args) == 0 || compiled != t.args[0] {
		options.Libraries, options.CompileWith, options.NoOptimize = nil, nil, false // Those are for FILE.
	}
	return options
}

// stagesOf is session.Config.Stages.
func (t *target) stagesOf(ctx context.Context, compiled, function string) ([]string, error) {
	source := compiled
	if !compile.IsSource(source) {
		if source = compile.SourceOf(compiled); source == "" {
			return nil, fmt.Errorf("there is no .el or .el.gz file beside %s", compiled)
		}
	}
	r, err := rig.New(ctx, rig.Options{Build: t.optionsFor(compiled), File: source, Limit: emacs.DefaultLimit})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	steps, err := lab.Stages(r, function)
	return lab.Lines(steps), err
}

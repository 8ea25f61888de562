package trace

import (
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
	"github.com/spf13/cobra"

	"elcdbg/internal/cli"
	"elcdbg/internal/dev/oracle"
)

func TestPprofHasEachCallChain(t *testing.T) {
	p := Profile{Run: Run{Flags: &cli.Flags{Emacs: "none"}, Expr: "(mo-squares '(1 2 3))"}, Pprof: filepath.Join(t.TempDir(), "out")}
	cmd := new(cobra.Command)
	cmd.SetContext(t.Context())
	cmd.SetOut(io.Discard)
	cmd.SetErr(io.Discard)
	if err := p.Do(cmd, []string{oracle.Program(30, "motions")}); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(p.Pprof)
	if err != nil {
		t.Fatal(err)
	}
	parsed, err := profile.ParseData(data)
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]int64{}
	for _, sample := range parsed.Sample {
		var names []string
		for _, location := range sample.Location {
			names = append(names, location.Line[0].Function.Name)
		}
		got[strings.Join(names, " ")] += sample.Value[0]
	}
	// The three functions have 6, 5 and 4 instructions, and no branch.
	want := map[string]int64{
		"mo-squares":                                      6,
		"mo-squares/lambda-1 mapcar mo-squares":           3 * 5,
		"mo-square mo-squares/lambda-1 mapcar mo-squares": 3 * 4,
	}
	if !maps.Equal(got, want) {
		t.Errorf("counts %v, want %v", got, want)
	}
}

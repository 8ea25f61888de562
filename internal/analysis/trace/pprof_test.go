package trace

import (
	"bufio"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"elcdbg/internal/debug/session"
	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
)

func TestPprofHasEachCallChain(t *testing.T) {
	s := session.New(session.Config{Expr: "(mo-squares '(1 2 3))", Open: func() (*loader.Setup, error) {
		file, err := loader.OpenFile(oracle.Program(30, "motions"), nil)
		if err != nil {
			return nil, err
		}
		return loader.NewSetup(t.Context(), loader.Options{Emacs: "none", File: file})
	}})
	defer s.Close()
	p := Profile{Pprof: filepath.Join(t.TempDir(), "out")}
	if err := p.Do(s, bufio.NewWriter(io.Discard)); err != nil {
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

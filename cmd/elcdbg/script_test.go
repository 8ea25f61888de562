package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"elcdbg": main})
}

// TestScripts runs testdata/script. In a script:
//
//   - $EMACS is "none", and $TESTDATA is the testdata folder;
//   - under the conditions [emacs28] and [emacs30], $EMACS28 and $EMACS30 name
//     those versions; under [emacs], $ANY_EMACS names one of them;
//   - "status N PROGRAM ARGS..." is exec for a program that must exit with N.
func TestScripts(t *testing.T) {
	env := append(oracle.Environment(), "EMACS=none", "TESTDATA="+oracle.Testdata())
	t.Setenv("ELCDBG_CACHE", cmp.Or(os.Getenv("ELCDBG_CACHE"), t.TempDir()))
	env = append(env, "ELCDBG_CACHE="+os.Getenv("ELCDBG_CACHE"))

	conditions := map[string]func() (bool, error){"emacs": never}
	for _, version := range oracle.Versions {
		name := fmt.Sprint("emacs", version)
		conditions[name] = never
		if emacs, ok := oracle.Find(t, version); ok {
			env = append(env, strings.ToUpper(name)+"="+emacs.Path, "ANY_EMACS="+emacs.Path)
			// The image is made here, so that no script sees the progress line.
			conditions[name] = sync.OnceValues(func() (bool, error) {
				_, err := loader.NewSetup(t.Context(), loader.Options{Emacs: emacs.Path, Env: oracle.Environment()})
				return true, err
			})
			conditions["emacs"] = conditions[name]
		}
	}

	testscript.Run(t, testscript.Params{
		Dir: oracle.Testdata("script"),
		Setup: func(e *testscript.Env) error {
			e.Vars = append(e.Vars, env...)
			return nil
		},
		Condition: func(name string) (bool, error) {
			if holds, ok := conditions[name]; ok {
				return holds()
			}
			return false, fmt.Errorf("unknown condition %q", name)
		},
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"status": statusCommand},
		UpdateScripts: os.Getenv("ELCDBG_TEST_UPDATE") != "",
	})
}

func never() (bool, error) { return false, nil }

func statusCommand(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N PROGRAM ARGS...")
	}
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

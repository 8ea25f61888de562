// Package oracle lets tests ask real Emacs what is right: live, when one is
// installed, and through the answers recorded under testdata when not.
package oracle

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// Versions lists the major versions of Emacs that are tested.
var Versions = []int{28, 30}

// Others lists the versions that are harder to come by, and so are never required.
// They have recorded answers to the forms, and are compared with where they are installed.
var Others = []int{27, 29, 31}

// Emacs is an installed Emacs.
type Emacs struct {
	Path    string // of the executable
	Version int    // major version
}

// Installed returns the Emacsen listed in $ELCDBG_TEST_EMACS or, if that is
// empty, the one on the PATH, if any.
func Installed() ([]Emacs, error) { return installed() }

var installed = sync.OnceValues(func() ([]Emacs, error) {
	paths := filepath.SplitList(os.Getenv("ELCDBG_TEST_EMACS"))
	if path, err := exec.LookPath("emacs"); len(paths) == 0 && err == nil {
		paths = []string{path}
	}
	var all []Emacs
	for _, path := range paths {
		e := Emacs{Path: path}
		out, err := exec.Command(path, "--version").Output()
		if err == nil {
			_, err = fmt.Sscanf(string(out), "GNU Emacs %d", &e.Version)
		}
		if err != nil {
			return nil, fmt.Errorf("asking %s for its version: %w", path, err)
		}
		all = append(all, e)
	}
	return all, nil
})

// Find returns the installed Emacs of a major version. A missing one fails the
// test if ELCDBG_TEST_LIVE is its version, or is 1 and it is 28 or 30.
func Find(t testing.TB, version int) (Emacs, bool) {
	t.Helper()
	all, err := Installed()
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range all {
		if e.Version == version {
			return e, true
		}
	}
	if live := os.Getenv("ELCDBG_TEST_LIVE"); live == strconv.Itoa(version) || live == "1" && !slices.Contains(Others, version) {
		t.Fatalf("ELCDBG_TEST_LIVE is set, but ELCDBG_TEST_EMACS lists no Emacs %d", version)
	}
	return Emacs{}, false
}

// Require is like [Find], but skips the test if that Emacs is missing.
func Require(t testing.TB, version int) Emacs {
	t.Helper()
	e, ok := Find(t, version)
	if !ok {
		t.Skipf("no Emacs %d; list one in ELCDBG_TEST_EMACS", version)
	}
	return e
}

// Each runs test as a subtest for each of [Versions], under [Require].
func Each(t *testing.T, test func(*testing.T, Emacs)) {
	t.Helper()
	each(t, Versions, test)
}

// Every is [Each] for the [Others] too.
func Every(t *testing.T, test func(*testing.T, Emacs)) {
	t.Helper()
	each(t, slices.Concat(Versions, Others), test)
}

func each(t *testing.T, versions []int, test func(*testing.T, Emacs)) {
	t.Helper()
	for _, version := range versions {
		t.Run(strconv.Itoa(version), func(t *testing.T) { test(t, Require(t, version)) })
	}
}

// Environment returns the settings, as NAME=VALUE, under which Emacs answers.
// They keep the host's locale and time zone out of the answers.
func Environment() []string {
	return []string{"LC_ALL=C.UTF-8", "LANG=C.UTF-8", "TZ=UTC"}
}

// Command returns the command "emacs -Q --batch ARGS...".
func (e Emacs) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(e.Path, append([]string{"-Q", "--batch"}, args...)...)
	cmd.Env = append(os.Environ(), Environment()...)
	return cmd
}

// Output runs [Emacs.Command] and returns its standard output. If Emacs
// fails, so does the test.
func (e Emacs) Output(t testing.TB, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := e.Command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("Emacs %d: %v\n%s", e.Version, err, &stderr)
	}
	return string(out)
}

// Testdata returns the absolute name of a file under the project's testdata.
func Testdata(elem ...string) string {
	return filepath.Join(root, "testdata", filepath.Join(elem...))
}

// root is the module's folder, found before any test can change directory.
var root = func() string {
	dir, _ := os.Getwd()
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}()

// Program returns the name of the .elc file that an Emacs version made of
// testdata/programs/NAME.el.
func Program(version int, name string) string {
	return Source{Dir: "programs", Name: name}.Compiled(version)
}

package check

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"elcdbg/internal/base/problem"
	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
)

// Each folder of testdata/cases and testdata/packages holds sources, whose comments
// say what is to be found on their lines:
//
//	; want SEVERITY RULE: REGEXP
//
// One on a line of its own is about the whole file, want-emacs marks what takes
// an Emacs to find, and want-28 or want-30 what only that version's code shows. Nothing else may
// be found but hints. In the folder, old/ has earlier sources, mended/ those that
// replace the faulty ones, and compiled/ what each Emacs made of them.

var recordAll = flag.Bool("record", false, "compile the cases whose sources have changed")

// mishaps are what happens to the files of some cases, and not to their mended ones.
var mishaps = map[string]struct {
	builtEarlier string // this file was compiled when the old sources were there
	damage       func(compiled []byte) []byte
	editedLater  bool
	upgraded     string // this source is newer than the other files
	remains      Rule   // its hints hold for the mended case too
}{
	"option-set-in-same-file": {remains: frozenOption},
	"stale-macro":             {builtEarlier: "lunch.el", upgraded: "tray.el"},
	"stale-vector-struct":     {builtEarlier: "flight.el"},
	"stale-elc":               {builtEarlier: "fare.el", editedLater: true},
	"stale-struct-layout":     {builtEarlier: "postage.el"},
	"drifted":                 {builtEarlier: "drawing.el"},
	"edited":                  {builtEarlier: "notes.el"},
	"crlf-converted-elc":      {damage: func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("\n"), []byte("\r\n")) }},
	"docstring-offsets-shifted": {damage: func(b []byte) []byte {
		return bytes.Replace(b, []byte(";;; in Emacs"), []byte(";;; Repackaged.\n;;; in Emacs"), 1)
	}},
}

// files holds contents by their names in a folder.
type files map[string][]byte

func filesIn(t *testing.T, root, suffix string) files {
	t.Helper()
	found := files{}
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, _ fs.DirEntry, err error) error {
		if path == "old" || path == "mended" {
			return fs.SkipDir
		}
		if err == nil && strings.HasSuffix(path, suffix) {
			found[path], err = os.ReadFile(filepath.Join(root, path))
		}
		return err
	})
	if err != nil && !os.IsNotExist(err) {
		t.Fatal(err)
	}
	return found
}

func (f files) with(more files) files {
	both := maps.Clone(f)
	maps.Copy(both, more)
	return both
}

func (f files) writeTo(t *testing.T, root string, when time.Time) {
	t.Helper()
	for name, content := range f {
		path := filepath.Join(root, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		must(t, os.WriteFile(path, content, 0o666))
		must(t, os.Chtimes(path, when, when))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// variant is the faulty or the mended version of a case.
type variant struct {
	folder string
	mended bool
}

func (v variant) sources(t *testing.T) files {
	if v.mended {
		return filesIn(t, v.folder, ".el").with(filesIn(t, filepath.Join(v.folder, "mended"), ".el"))
	}
	return filesIn(t, v.folder, ".el")
}

// compiled returns the recording of an Emacs version, and makes it first if asked to.
func (v variant) compiled(t *testing.T, version int) files {
	sources, old := v.sources(t), filesIn(t, filepath.Join(v.folder, "old"), ".el")
	folder := filepath.Join(v.folder, "compiled", strconv.Itoa(version))
	if v.mended && (len(old) > 0 || len(filesIn(t, filepath.Join(v.folder, "mended"), ".el")) > 0) {
		folder, old = folder+"-mended", nil
	}
	// Comments do not count, so that a want can change with no Emacs at hand.
	text := regexp.MustCompile(`(?m) *;.*$`).ReplaceAll(fmt.Appendf(nil, "%s%s", sources, old), nil)
	stamp := fmt.Appendf(nil, "%x\n", sha256.Sum256(text))
	if recorded, _ := os.ReadFile(filepath.Join(folder, "stamp")); !bytes.Equal(recorded, stamp) {
		if !*recordAll {
			t.Fatalf("%s is out of date; run go test ./internal/analysis/check -record", folder)
		}
		made := files{"stamp": stamp}
		for name := range sources {
			around := sources
			if name == mishaps[filepath.Base(v.folder)].builtEarlier {
				around = sources.with(old)
			}
			made = made.with(build(t, oracle.Require(t, version), around, name))
		}
		must(t, os.RemoveAll(folder))
		made.writeTo(t, folder, time.Now())
	}
	return filesIn(t, folder, ".elc")
}

// build compiles one of the sources in an Emacs and a folder of its own.
func build(t *testing.T, emacs oracle.Emacs, sources files, name string) files {
	root, err := os.MkdirTemp("", "build")
	must(t, err)
	defer os.RemoveAll(root)
	sources.writeTo(t, root, time.Now())
	var args []string
	for source := range sources {
		args = append(args, "-L", filepath.Join(root, filepath.Dir(source)))
	}
	emacs.Output(t, append(args, "--chdir", root, "-f", "batch-byte-compile", name)...)
	return filesIn(t, root, ".elc")
}

// install lays a variant out in a new folder, as a user would have it.
func (v variant) install(t *testing.T, version int) string {
	name, then := filepath.Base(v.folder), time.Now().Add(-time.Hour)
	root, compiled, mishap := filepath.Join(t.TempDir(), name), v.compiled(t, version), mishaps[name]
	for file, content := range compiled {
		if mishap.damage != nil && !v.mended {
			compiled[file] = mishap.damage(content)
		}
	}
	compiled.writeTo(t, root, then)
	if mishap.editedLater && !v.mended {
		then = time.Now()
	}
	v.sources(t).writeTo(t, root, then)
	if mishap.upgraded != "" && !v.mended {
		for _, file := range []string{mishap.upgraded, mishap.upgraded + "c"} {
			must(t, os.Chtimes(filepath.Join(root, file), time.Now(), time.Now()))
		}
	}
	return root
}

var setups sync.Map

// run checks a folder or a file, with the Emacs at a path or with "none".
func run(t *testing.T, c Job, emacs, path string) (findings []jsonFinding, status problem.Level) {
	t.Helper()
	once, _ := setups.LoadOrStore(emacs, sync.OnceValues(func() (*loader.Setup, error) {
		return loader.NewSetup(t.Context(), loader.Options{Emacs: emacs, Env: oracle.Environment()})
	}))
	var err error
	c.Setup, err = once.(func() (*loader.Setup, error))()
	must(t, err)
	var out, messages bytes.Buffer
	c.Open = func(path string) (*loader.File, error) { return loader.OpenFile(path, nil) }
	c.Format, c.Stdout, c.Stderr = JSON, &out, &messages
	if status, err = c.Run(t.Context(), []string{path}); err != nil || status > problem.Fault {
		t.Fatal(err, messages.String())
	}
	for decoder := json.NewDecoder(&out); ; {
		var f jsonFinding
		if err := decoder.Decode(&f); err == io.EOF {
			return findings, status
		} else {
			must(t, err)
		}
		findings = append(findings, f)
		for _, other := range f.Also {
			f.Line = other.Line
			findings = append(findings, f)
		}
	}
}

var wantComment = regexp.MustCompile(`^(-emacs|-28|-30)? (\w+) ([a-z-]+): (.*)$`)

// expect holds findings against the comments in the sources.
func expect(t *testing.T, sources files, findings []jsonFinding, version int, withEmacs bool) {
	t.Helper()
	for name, text := range sources {
		for i, line := range strings.Split(string(text), "\n") {
			code, wants, found := strings.Cut(line, "; want")
			if !found {
				continue
			}
			for comment := range strings.SplitSeq(wants, " ; want") {
				want := wantComment.FindStringSubmatch(comment)
				optional := want[1] == "-emacs" && !withEmacs || want[1] == "-30" && version != 30 || want[1] == "-28" && version != 28
				at := slices.IndexFunc(findings, func(f jsonFinding) bool {
					return strings.HasSuffix(filepath.ToSlash(f.Source), "/"+name) && (f.Line == i+1 || code == "" && f.Line == 0) &&
						f.Severity == Severity(want[2]) && f.Rule == Rule(want[3]) && regexp.MustCompile(want[4]).MatchString(f.Message)
				})
				if at >= 0 {
					findings = slices.Delete(findings, at, at+1)
				} else if !optional {
					t.Errorf("%s:%d: not found:%s", name, i+1, comment)
				}
			}
		}
	}
	expectNone(t, slices.DeleteFunc(findings, func(f jsonFinding) bool { return f.Severity == Hint }))
}

func expectNone(t *testing.T, findings []jsonFinding) {
	t.Helper()
	for _, f := range findings {
		t.Errorf("%s:%d: unexpected %s %s: %s", filepath.Base(f.File), f.Line, f.Severity, f.Rule, f.Message)
	}
}

// eachBuild runs a test on each folder under testdata/kind, as each Emacs compiled
// it: with no Emacs, and with that one if it is there.
func eachBuild(t *testing.T, kind string, test func(t *testing.T, folder string, version int, emacs string)) {
	folders, err := filepath.Glob(oracle.Testdata(kind, "*"))
	must(t, err)
	for _, folder := range folders {
		for _, version := range oracle.Versions {
			t.Run(fmt.Sprint(filepath.Base(folder), "/", version), func(t *testing.T) {
				t.Run("none", func(t *testing.T) { test(t, folder, version, "none") })
				t.Run("emacs", func(t *testing.T) { test(t, folder, version, oracle.Require(t, version).Path) })
			})
		}
	}
}

func findsFaults(t *testing.T, folder string, version int, emacs string) {
	faulty := variant{folder: folder}
	findings, status := run(t, Job{}, emacs, faulty.install(t, version))
	if serious := slices.ContainsFunc(findings, func(f jsonFinding) bool { return f.Severity != Hint }); serious != (status == problem.Fault) {
		t.Errorf("exit status %d", status)
	}
	expect(t, faulty.sources(t), findings, version, emacs != "none")
}

func TestCases(t *testing.T)    { eachBuild(t, "cases", findsFaults) }
func TestPackages(t *testing.T) { eachBuild(t, "packages", findsFaults) }

func TestMendedCasesAreClean(t *testing.T) {
	eachBuild(t, "cases", func(t *testing.T, folder string, version int, emacs string) {
		findings, _ := run(t, Job{}, emacs, variant{folder, true}.install(t, version))
		// Without an Emacs, each name from its library is a hint.
		expectNone(t, slices.DeleteFunc(findings, func(f jsonFinding) bool {
			return f.Severity == Hint && (emacs == "none" || f.Rule == mishaps[filepath.Base(folder)].remains)
		}))
	})
}

func TestOtherVersion(t *testing.T) {
	area := variant{folder: oracle.Testdata("cases", "other-emacs-version")}
	for _, c := range []struct {
		compiler, runner int
		want             Severity
	}{{30, 28, Warning}, {28, 30, Hint}} {
		findings, _ := run(t, Job{}, oracle.Require(t, c.runner).Path, area.install(t, c.compiler))
		if len(findings) == 0 || findings[0].Rule != otherVersion || findings[0].Severity != c.want {
			t.Errorf("compiled by %d and run by %d: %+v", c.compiler, c.runner, findings)
		}
	}
}

func TestMixedVersionsWithoutEmacs(t *testing.T) {
	root := variant{folder: oracle.Testdata("cases", "other-emacs-version")}.install(t, 30)
	variant{folder: oracle.Testdata("cases", "stale-elc")}.compiled(t, 28).writeTo(t, root, time.Now())
	findings, _ := run(t, Job{}, "none", root)
	if !slices.ContainsFunc(findings, func(f jsonFinding) bool { return f.Rule == otherVersion && strings.HasSuffix(f.File, "fare.elc") }) {
		t.Errorf("got %+v", findings)
	}
}

func TestRunOfBundledFile(t *testing.T) {
	oracle.Each(t, func(t *testing.T, emacs oracle.Emacs) {
		file, err := loader.OpenFile(emacs.Output(t, "--eval", `(princ (expand-file-name "../lisp/emacs-lisp/cl-seq.elc" data-directory))`), nil)
		must(t, err)
		setup, err := loader.NewSetup(t.Context(), loader.Options{Emacs: emacs.Path, File: file, Env: oracle.Environment()})
		must(t, err)
		if _, findings, err := ForRun(setup); len(findings) > 0 || err != nil {
			t.Errorf("got %+v, %v", findings, err)
		}
	})
}

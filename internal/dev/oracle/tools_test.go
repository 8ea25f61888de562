package oracle_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// messages is a host that keeps standard error.
type messages struct{ strings.Builder }

func (h *messages) Write(stream vm.Stream, text []byte) {
	if stream == vm.Stderr {
		h.Builder.Write(text)
	}
}
func (*messages) Notice(string)             {}
func (*messages) Ask(string) (string, bool) { return "", false }

// messagesHere returns what an expression says on a machine that may write in dir.
func messagesHere(t *testing.T, emacs oracle.Emacs, dir, expression string) string {
	t.Helper()
	var host messages
	options := loader.Options{Emacs: emacs.Path, Dir: dir, AllowWrite: []string{dir}, Env: oracle.Environment()}
	m := must(must(loader.NewSetup(t.Context(), options))(t).Machine(&host, nil))(t)
	form := must(loader.ReadExpression(m.Heap, expression))(t)
	must(m.Run(func() (lisp.Value, error) { return m.Eval(form, lisp.T) }))(t)
	return host.String()
}

func messagesOfEmacs(t *testing.T, emacs oracle.Emacs, dir, expression string) string {
	t.Helper()
	var said strings.Builder
	cmd := emacs.Command("--eval", "(setq gc-cons-threshold 64000000)", "--eval", expression)
	cmd.Dir, cmd.Stderr = dir, &said
	if err := cmd.Run(); err != nil {
		t.Fatalf("%v\n%s", err, &said)
	}
	return said.String()
}

// incidental matches what two runs of ERT need not share: times, addresses, and
// the frames of ERT itself, whose functions Emacs has native and prints otherwise.
var incidental = regexp.MustCompile(`\d{4}-\d\d-\d\d [\d:+]+|[\d.]+ sec|#<bytecode[^\n]*|(?s:\n  ert--run-test-internal.*?\nTest )`)

func TestERT(t *testing.T) {
	oracle.Each(t, func(t *testing.T, emacs oracle.Emacs) {
		run := fmt.Sprintf("(progn (load %q nil t) (ert-run-tests-batch))", oracle.Program(emacs.Version, "suite"))
		dir := t.TempDir()
		want := incidental.ReplaceAllString(messagesOfEmacs(t, emacs, dir, run), "~")
		got := incidental.ReplaceAllString(messagesHere(t, emacs, dir, run), "~")
		if !strings.Contains(want, "Ran 8 tests, 3 results as expected, 4 unexpected, 1 skipped") || got != want {
			t.Error(contrast(want, got))
		}
	})
}

// compiled names the libraries that TestByteCompiler builds: by default only the
// first few. Those from Emacs's tree give no warnings, so "careless" is there to.
var compiled = strings.Fields(`careless s ring dash
	rx pcase seq map cl-seq cl-extra cl-generic eieio generator json pp ert
	byte-opt cconv fill sort rect align xml ucs-normalize`)

// TestByteCompiler runs Emacs's compiler here, and wants Emacs's bytes and warnings.
func TestByteCompiler(t *testing.T) {
	names := compiled
	if !*everything {
		names = names[:3]
	}
	oracle.Every(t, func(t *testing.T, emacs oracle.Emacs) {
		for _, name := range names {
			t.Run(name, func(t *testing.T) {
				dir := t.TempDir()
				source := filepath.Join(dir, name+".el")
				if err := os.WriteFile(source, sourceOf(t, emacs, name), 0o600); err != nil {
					t.Fatal(err)
				}
				build := fmt.Sprintf("(byte-compile-file %q)", source)
				wantSaid := messagesOfEmacs(t, emacs, dir, build)
				want := must(os.ReadFile(source + "c"))(t)
				if err := os.Remove(source + "c"); err != nil {
					t.Fatal(err)
				}
				if said := messagesHere(t, emacs, dir, build); said != wantSaid {
					t.Errorf("the warnings differ\n%s", contrast(wantSaid, said))
				}
				if got := must(os.ReadFile(source + "c"))(t); !bytes.Equal(got, want) {
					t.Errorf("the bytes differ\n%s", contrast(string(want), string(got)))
				}
			})
		}
	})
}

// sourceOf returns the text of a library: ours, a package's or Emacs's own.
func sourceOf(t *testing.T, emacs oracle.Emacs, name string) []byte {
	switch name {
	case "careless":
		return must(os.ReadFile(oracle.Testdata("live", "careless.el")))(t)
	case "s", "dash":
		found := must(filepath.Glob(filepath.Join(debianPackages(t, "elpa-src"), name+"-[0-9]*", name+".el")))(t)
		return must(os.ReadFile(found[0]))(t)
	}
	path := emacs.Output(t, "--eval", fmt.Sprintf(`(princ (locate-file %q load-path '(".el.gz" ".el")))`, name))
	if path == "nil" {
		t.Skip("the sources of this Emacs are not installed")
	}
	text := must(os.ReadFile(path))(t)
	if !strings.HasSuffix(path, ".gz") {
		return text
	}
	return must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(text)))(t)))(t)
}

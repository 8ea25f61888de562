package oracle_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var everything = flag.Bool("all", false, "also run the slow files of TestRealWork, and compile all files in TestByteCompiler")

// answerAll is the Lisp that has Emacs print its answer to each form of a file.
const answerAll = `(dolist (form (with-temp-buffer (insert-file-contents %q) (read (concat "(" (buffer-string) ")"))))
	(princ (concat "\nanswer:" (funcall %s #'eval form t) "\n")))`

var printedAnswer = regexp.MustCompile(`(?m)^answer:(.*)`)

// TestRealWork puts libraries and packages to work, here and in live Emacs. The
// answers are not recorded, since they change with each release of those.
func TestRealWork(t *testing.T) {
	oracle.Every(t, func(t *testing.T, emacs oracle.Emacs) {
		for _, source := range oracle.Sources("live/work") {
			t.Run(source.Name, func(t *testing.T) { compareWork(t, emacs, source.Path()) })
		}
	})
}

func compareWork(t *testing.T, emacs oracle.Emacs, path string) {
	f := file{t: t, text: must(os.ReadFile(path))(t)}
	if f.declares("slow: t") && !*everything {
		t.Skip("slow; run with -all")
	}
	home := t.TempDir()
	options := loader.Options{Emacs: emacs.Path, Dir: home, Env: append(oracle.Environment(), "HOME="+home)}
	args := []string{"--eval", "(setq gc-cons-threshold 64000000 comp-enable-subr-trampolines nil native-comp-enable-subr-trampolines nil)"}
	if f.declares("needs-elpa: t") {
		if emacs.Version < oracle.Versions[0] {
			t.Skip("Debian's packages were compiled by a later Emacs")
		}
		options.Elpa = debianPackages(t, "elpa")
		args = append(args, "--eval", fmt.Sprintf("(setq package-user-dir %q package-directory-list nil)", options.Elpa), "-f", "package-initialize")
	}
	if f.declares("allowed: t") {
		options.AllowRun, options.AllowNet, options.AllowWrite = []string{vm.AllPrograms}, []string{"localhost"}, []string{home}
	}
	setup := must(loader.NewSetup(t.Context(), options))(t)
	m := must(setup.Machine(nil, nil))(t)
	if err := setup.Prepare(m); err != nil {
		t.Fatal(err)
	}
	var forms, got []string
	for reader := lisp.NewReader(m.Heap, lisp.AppendDecoded(nil, f.text)); reader.More(); {
		form := must(reader.Read())(t)
		forms = append(forms, m.Preview(form, 100))
		answer, _ := f.answer(m, m.Intern("eval"), form, lisp.T)
		got = append(got, answer)
	}
	m.Close()
	// Emacs gets the same folder, empty again.
	if err := errors.Join(os.RemoveAll(home), os.Mkdir(home, 0o700)); err != nil {
		t.Fatal(err)
	}

	cmd := emacs.Command(append(args, "--eval", fmt.Sprintf(answerAll, path, oracle.Answerer))...)
	cmd.Dir, cmd.Env = home, append(cmd.Env, "HOME="+home)
	want := printedAnswer.FindAllSubmatch(must(cmd.Output())(t), -1)
	if len(want) != len(got) {
		t.Fatalf("Emacs answered %d forms of %d", len(want), len(got))
	}
	for i, match := range want {
		if fails := bytes.HasPrefix(match[1], []byte("!!")); fails && slices.Contains(oracle.Others, emacs.Version) {
			t.Logf("%s is not for this Emacs: %s", forms[i], match[1]) // The forms were written for Versions.
		} else if fails {
			t.Errorf("%s does no work, even in Emacs: %s", forms[i], match[1])
		} else if answer := oracle.Normalize(string(match[1])); answer != got[i] {
			t.Errorf("%s\n%s", forms[i], contrast(answer, got[i]))
		}
	}
}

// debianPackages returns the folder in which Debian's elpa-* packages put their
// compiled files ("elpa") or their sources ("elpa-src").
func debianPackages(t *testing.T, kind string) string {
	t.Helper()
	folder := filepath.Join("/usr/share/emacs/site-lisp", kind)
	for name := range strings.FieldsSeq("avy buttercup company compat dash f flycheck ht magit markdown-mode paredit projectile s yaml-mode") {
		if found, _ := filepath.Glob(filepath.Join(folder, name+"-[0-9]*")); found == nil {
			if os.Getenv("ELCDBG_TEST_LIVE") != "" {
				t.Fatalf("ELCDBG_TEST_LIVE is set, but elpa-%s is not installed", name)
			}
			t.Skipf("Debian's elpa-%s is not installed", name)
		}
	}
	return folder
}

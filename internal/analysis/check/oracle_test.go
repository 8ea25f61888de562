package check

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"elcdbg/internal/dev/oracle"
)

var tryComment = regexp.MustCompile(`(?m)^; try (.*) => (.*)$`)

// A source's comment "; try EXPR => VALUE" says what its author meant. In Emacs, the
// compiled file must fail to give that, and give it once the advice is followed.
func TestCuresWork(t *testing.T) {
	folders, err := filepath.Glob(oracle.Testdata("cases", "*"))
	must(t, err)
	oracle.Each(t, func(t *testing.T, emacs oracle.Emacs) {
		t.Parallel()
		for _, folder := range folders {
			for name, text := range (variant{folder: folder}).sources(t) {
				try := tryComment.FindSubmatch(text)
				if try == nil {
					continue
				}
				for _, mended := range []bool{false, true} {
					root := variant{folder, mended}.install(t, emacs.Version)
					got := emacs.Output(t, "--chdir", root, "-L", root, "-l", name+"c", "--eval", fmt.Sprintf("(prin1 (condition-case e %s (error (car e))))", try[1]))
					if (got == string(try[2])) != mended {
						t.Errorf("%s, mended %v: got %s", name, mended, got)
					}
				}
			}
		}
	})
}

// Emacs says which functions its compiler gets wrong, and check must warn of just those.
func TestKnownFaultsOfCompilers(t *testing.T) {
	source, err := os.ReadFile(oracle.Testdata("compiler", "known.el"))
	must(t, err)
	const callAll = `(mapatoms (lambda (f) (when (and (fboundp f) (string-prefix-p "known-" (symbol-name f)))
		(princ (format "%s %S\n" f (condition-case e (funcall f 3 7) (error (car e))))))))`
	oracle.Each(t, func(t *testing.T, emacs oracle.Emacs) {
		root, sources := t.TempDir(), files{"known.el": source}
		sources.with(build(t, emacs, sources, "known.el")).writeTo(t, root, time.Now())
		meant := strings.Split(emacs.Output(t, "-l", filepath.Join(root, "known.el"), "--eval", callAll), "\n")
		var wrong, warned []string
		for line := range strings.SplitSeq(emacs.Output(t, "-l", filepath.Join(root, "known.elc"), "--eval", callAll), "\n") {
			if !slices.Contains(meant, line) {
				wrong = append(wrong, strings.Fields(line)[0])
			}
		}
		findings, _ := run(t, Job{}, emacs.Path, root)
		for _, f := range findings {
			if f.Rule == compilerFault {
				warned = append(warned, *f.Function)
			}
		}
		slices.Sort(wrong)
		if slices.Sort(warned); len(wrong) == 0 || !slices.Equal(wrong, warned) {
			t.Errorf("miscompiled: %v\nwarned of:   %v", wrong, warned)
		}
	})
}

package native

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
)

// listTwins prints each bundled .elc, and the .eln that Emacs has for its source, if any.
const listTwins = `(when (and (featurep 'native-compile) (require 'seq))
  (let ((folder (expand-file-name comp-native-version-dir (car (last native-comp-eln-load-path)))))
    (princ folder) (terpri)
    (dolist (elc (directory-files-recursively (file-name-directory (locate-library "simple")) "\\.elc\\'"))
      (let* ((source (seq-find #'file-exists-p (list (substring elc 0 -1) (concat (substring elc 0 -1) ".gz"))))
             (name (and source (comp-el-to-eln-rel-filename source)))
             (places (and name (list (concat folder "/" name) (concat folder "/preloaded/" name)))))
        (princ (format "%s\t%s\n" elc (seq-find #'file-exists-p places "")))))))`

func TestBundledFiles(t *testing.T) {
	oracle.Each(t, func(t *testing.T, emacs oracle.Emacs) {
		t.Setenv("HOME", t.TempDir())
		folder, pairs, _ := strings.Cut(emacs.Output(t, "--eval", listTwins), "\n")
		if folder == "" {
			t.Skip("this Emacs has no native compiler")
		}
		finder, compiledOf := NewFinder(t.Context(), emacs.Path, nil), map[string]string{}
		for line := range strings.Lines(pairs) {
			elc, want, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
			if twin := finder.TwinOf(elc); !sameFile(twin.Path, want) {
				t.Errorf("%s: found %+v; Emacs has %q", elc, twin, want)
			}
			compiledOf[filepath.Base(want)] = elc
		}
		read := 0
		err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			if filepath.Ext(path) != ".eln" {
				return err
			}
			_, refusal := loader.OpenFile(path, nil)
			eln, err := loader.AsNative(refusal)
			if err != nil {
				return err
			}
			if read++; eln.ABI != finder.Host().ABI {
				t.Errorf("%s has the ABI hash %s", path, eln.ABI)
			}
			if want := compiledOf[filepath.Base(path)]; want != "" && !sameFile(finder.OriginOf(eln).Compiled, want) {
				t.Errorf("%s is from %+v, not from %s", path, finder.OriginOf(eln), want)
			}
			return nil
		})
		if t.Logf("%d .eln files, %d of them for an .elc", read, len(compiledOf)-1); err != nil || read == 0 {
			t.Error(read, err)
		}
	})
}

func sameFile(a, b string) bool {
	a, _ = filepath.EvalSymlinks(a)
	b, _ = filepath.EvalSymlinks(b)
	return a == b
}

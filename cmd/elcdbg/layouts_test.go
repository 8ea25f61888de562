//go:build unix

package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"elcdbg/internal/dev/oracle"
)

const (
	// The app needs its dependency's autoloads to be compiled, and its file to be run.
	appSource = ";;; -*- lexical-binding: t -*-\n(defun app-main (n)\n  (dep-twice (dep-inc n)))\n(provide 'app)\n"
	depSource = ";;; -*- lexical-binding: t -*-\n(defmacro dep-twice (x) `(* 2 ,x))\n(defun dep-inc (n) (1+ n))\n(provide 'dep)\n"
	depLoads  = ";;; -*- lexical-binding: t -*-\n(autoload 'dep-twice \"dep\" nil nil t)\n(autoload 'dep-inc \"dep\")\n"

	nixApp = "nix/store/0123456789abcdfghijklmnpqrsvwxyz-emacs-app-1.0"
	nixDep = "nix/store/zyxwvsrqpnmlkjihgfdcba9876543210-emacs-dep-1.0"
)

// layouts gives the folders of the two packages, and of the app's source if that is only
// linked to. The rest are further files, in which ROOT stands for the root.
var layouts = map[string]struct {
	app, dep, source string
	files            map[string]string
}{
	"package.el": {app: "my émacs/elpa/app-1.0", dep: "my émacs/elpa/dep", files: map[string]string{
		"my émacs/elpa/dep/dep-pkg.el":        `(define-package "dep" "2.0")`,
		"my émacs/elpa/dep-9.9/dep-pkg.el":    `(define-package "dep" "2.0beta1")`,
		"my émacs/elpa/dep-9.9/dep.el":        `(error "An older version")`,
		"my émacs/elpa/dep-1.10/dep.el":       `(error "An older version")`,
		"my émacs/elpa/archives/gnu/contents": "",
	}},
	"straight":  {app: "straight/build/app", dep: "straight/build/dep", source: "straight/repos/app.el/lisp"},
	"Doom":      {app: ".local/straight/build-30.2/app", dep: ".local/straight/build-30.2/dep", source: ".local/straight/repos/app"},
	"elpaca":    {app: "elpaca/builds/app", dep: "elpaca/builds/dep", source: "elpaca/repos/app"},
	"Spacemacs": {app: "elpa/30.2/develop/app-20240101.1", dep: "elpa/30.2/develop/dep-20230101.2"},
	"Nix": {app: nixApp + "/share/emacs/site-lisp/elpa/app-1.0", dep: nixDep + "/share/emacs/site-lisp/elpa/dep-1.0", files: map[string]string{
		nixApp + "/nix-support/propagated-build-inputs": "ROOT/" + nixDep + " ",
	}},
	"Guix":         {app: ".guix-profile/share/emacs/site-lisp/app-1.0", dep: ".guix-profile/share/emacs/site-lisp/dep-1.0"},
	"Debian":       {app: "share/emacs/site-lisp/elpa/app-1.0", dep: "share/emacs/site-lisp/elpa/dep-1.0", source: "share/emacs/site-lisp/elpa-src/app-1.0"},
	"older Debian": {app: "share/emacs/site-lisp/app", dep: "share/emacs/site-lisp/elpa/dep-1.0"},
}

func put(t *testing.T, name, text string) {
	t.Helper()
	if os.MkdirAll(filepath.Dir(name), 0o700) != nil || os.WriteFile(name, []byte(text), 0o700) != nil {
		t.Fatal("cannot write", name)
	}
}

func succeeds(t *testing.T, want string, args ...string) {
	t.Helper()
	if out, err := exec.Command("elcdbg", args...).CombinedOutput(); err != nil || !strings.Contains(string(out), want) {
		t.Errorf("elcdbg %q: %v, and no %q in:\n%s", args, err, want, out)
	}
}

func anyEmacs(t *testing.T) oracle.Emacs {
	for _, version := range oracle.Versions {
		if emacs, ok := oracle.Find(t, version); ok {
			return emacs
		}
	}
	t.Skip("no Emacs")
	return oracle.Emacs{}
}

func TestPackagesAreFoundInEachLayout(t *testing.T) {
	emacs, built := anyEmacs(t), t.TempDir()
	t.Setenv("EMACS", emacs.Path)
	t.Setenv("ELCDBG_CACHE", cmp.Or(os.Getenv("ELCDBG_CACHE"), t.TempDir()))
	files := map[string]string{"app.el": appSource, "dep.el": depSource, "dep-autoloads.el": depLoads}
	for name, text := range files {
		put(t, filepath.Join(built, name), text)
	}
	emacs.Output(t, "--chdir", built, "-L", ".", "-l", "dep-autoloads", "-f", "batch-byte-compile", "dep.el", "app.el")
	for _, name := range []string{"app.elc", "dep.elc"} {
		data, _ := os.ReadFile(filepath.Join(built, name))
		files[name] = string(data)
	}
	for name, l := range layouts {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			source, compiled := filepath.Join(root, l.app, "app.el"), filepath.Join(root, l.app, "app.elc")
			if link := source; l.source != "" {
				source = filepath.Join(root, l.source, "app.el")
				if os.MkdirAll(filepath.Dir(link), 0o700) != nil || os.Symlink(source, link) != nil {
					t.Fatal("cannot make", link)
				}
			}
			put(t, source, appSource)
			put(t, compiled, files["app.elc"])
			for _, name := range []string{"dep.el", "dep.elc", "dep-autoloads.el"} {
				put(t, filepath.Join(root, l.dep, name), files[name])
			}
			for name, text := range l.files {
				put(t, filepath.Join(root, name), strings.ReplaceAll(text, "ROOT", root))
			}
			succeeds(t, "finished: 42", compiled, "-e", "(app-main 20)", "--batch", "-c", "continue")
			succeeds(t, "(dep-twice (dep-inc n))", compiled, "-e", "(app-main 20)", "--source", "--batch", "-b", source+":3")
			succeeds(t, "0 errors, 0 warnings", "check", compiled)
			if l.source != "" {
				succeeds(t, "42", "run", source, "-e", "(app-main 20)")
			}
		})
	}
}

func TestTheImageFollowsWhatAWrapperStarts(t *testing.T) {
	emacs, dir := anyEmacs(t), t.TempDir()
	t.Setenv("ELCDBG_CACHE", t.TempDir())
	t.Setenv("EMACS", filepath.Join(dir, "wrapper"))
	put(t, filepath.Join(dir, "wrapper"), "#!/bin/sh\nexec $(dirname $0)/chosen \"$@\"\n")
	for _, name := range []string{"one", "two"} {
		put(t, filepath.Join(dir, "chosen"), "#!/bin/sh\nEMACSLOADPATH="+dir+"/"+name+": exec "+emacs.Path+" \"$@\"\n")
		put(t, filepath.Join(dir, name, "empty.el"), "")
		succeeds(t, "/"+name, "run", "-e", "(car load-path)")
	}
	t.Setenv("EMACS", emacs.Path)
	t.Setenv("EMACSLOADPATH", dir+"/one:")
	for _, added := range []string{"/first", "/the second"} {
		put(t, filepath.Join(dir, "one", "subdirs.el"), `(push "`+added+`" load-path)`)
		succeeds(t, added, "run", "-e", "(car load-path)")
	}
}

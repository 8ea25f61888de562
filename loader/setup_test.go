package loader_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

func newSetup(t testing.TB, options loader.Options) *loader.Setup {
	t.Helper()
	setup, err := loader.NewSetup(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return setup
}

func newMachine(t testing.TB, setup *loader.Setup) *vm.Machine {
	t.Helper()
	m, err := setup.Machine(nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func evaluate(t *testing.T, m *vm.Machine, text string) string {
	t.Helper()
	v, err := m.Run(func() (lisp.Value, error) {
		form, err := loader.ReadExpression(m.Heap, text)
		if err != nil {
			return lisp.Nil, err
		}
		return m.Eval(form, lisp.T)
	})
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return m.Prin1(v)
}

func TestImage(t *testing.T) {
	oracle.Each(t, func(t *testing.T, emacs oracle.Emacs) {
		cache, secret := t.TempDir(), "never-to-be-stored"
		t.Setenv("ELCDBG_CACHE", cache)
		t.Setenv("SOME_TOKEN", secret)
		setup := newSetup(t, loader.Options{Emacs: emacs.Path})

		t.Run("keeps no secret", func(t *testing.T) {
			files, _ := filepath.Glob(filepath.Join(cache, "*"))
			if len(files) != 1 {
				t.Fatalf("the cache holds %q, want one image", files)
			}
			if data, _ := os.ReadFile(files[0]); bytes.Contains(data, []byte(secret)) {
				t.Error("the image holds the environment")
			}
		})

		t.Run("starts each machine alike", func(t *testing.T) {
			const state = `(list (car auto-mode-alist) process-environment before-init-time (symbol-function 'cadr))`
			first := newMachine(t, setup)
			want := evaluate(t, first, state)
			evaluate(t, first, `(progn (aset (caar auto-mode-alist) 0 ?x) (aset (aref (symbol-function 'cadr) 1) 0 0))`)
			t.Setenv("SOME_TOKEN", "changed")
			if got := evaluate(t, newMachine(t, setup), state); got != want {
				t.Errorf("got %s\nwant %s", got, want)
			}
		})

		t.Run("takes back a look at a cell not yet decoded", func(t *testing.T) {
			m := newMachine(t, setup)
			_ = m.Look(0, func() error {
				evaluate(t, m, `(setcar ctl-x-map 'changed)`)
				return nil
			})
			if got := evaluate(t, m, `(car (symbol-function 'Control-X-prefix))`); got != "keymap" {
				t.Errorf("got %s, want keymap", got)
			}
		})

		t.Run("decodes whole, with byte-code for each native function", func(t *testing.T) {
			m := newMachine(t, setup)
			subrs := map[*lisp.Subr]bool{}
			for _, s := range m.Obarray().Symbols() {
				m.Cell(s, lisp.ValueCell)
				m.Cell(s, lisp.PlistCell)
				if subr := m.Cell(s, lisp.FunctionCell).Subr(); subr != nil {
					subrs[subr] = true
				}
			}
			want := emacs.Output(t, "--eval", `(let (subrs)
				(mapatoms (lambda (s)
				  (let ((f (symbol-function s)))
				    (and (subrp f) (not (subr-native-elisp-p f)) (not (memq f subrs)) (push f subrs)))))
				(princ (length subrs)))`)
			if got := strconv.Itoa(len(subrs)); got != want {
				t.Errorf("%s primitives, want %s", got, want)
			}
		})
	})
}

func TestObserverSkipsAFailingForm(t *testing.T) {
	file, err := loader.ParseFile("forms.elc", []byte(";ELC\n;;; in Emacs version 30.2\n(setq a 1)\n(car 5)\n(setq b 2)"))
	if err != nil {
		t.Fatal(err)
	}
	setup := newSetup(t, loader.Options{Emacs: "none", File: file})
	m := newMachine(t, setup)
	var failed []string
	loader.Observe(m, func(form loader.LoadedForm, evaluate func() error) error {
		if _, err := m.Run(func() (lisp.Value, error) { return lisp.Nil, evaluate() }); err != nil {
			failed = append(failed, string(form.Text[form.Offset:][:7]))
		}
		return nil
	})
	if err := setup.Prepare(m); err != nil {
		t.Fatal(err)
	}
	if got := evaluate(t, m, "(list a b)"); got != "(1 2)" || !slices.Equal(failed, []string{"(car 5)"}) {
		t.Errorf("got %s, with the failures %q", got, failed)
	}
}

// BenchmarkStart measures a start with the image cached, and then the further
// machines that stepping back makes.
func BenchmarkStart(b *testing.B) {
	for name, path := range map[string]string{"prelude": "none", "image": oracle.Require(b, 30).Path} {
		setup := newSetup(b, loader.Options{Emacs: path})
		b.Run(name+"/setup", func(b *testing.B) {
			for b.Loop() {
				newSetup(b, loader.Options{Emacs: path})
			}
		})
		b.Run(name+"/machine", func(b *testing.B) {
			for b.Loop() {
				newMachine(b, setup)
			}
		})
	}
}

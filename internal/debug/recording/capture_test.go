package recording_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"elcdbg/internal/debug/recording"
	"elcdbg/internal/debug/session"
	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
)

const privateState = `(progn
  (setq unread-variable "hidden-1" read-variable "shown-1")
  (kill-new "hidden-2")
  (put 'unread-variable 'note "hidden-3")
  (with-current-buffer (get-buffer-create "diary")
    (buffer-enable-undo)
    (insert "hidden-4" (propertize "." 'note "hidden-5"))
    (delete-region 1 9)
    (insert "hidden-6")
    (overlay-put (make-overlay 1 2) 'note "hidden-7")
    (setq-local own-variable "hidden-8"))
  (with-current-buffer (get-buffer-create "letter") (insert "shown-2"))
  (setq command-line-args nil)
  (elcdbg-capture (car command-line-args-left))
  (kill-emacs))`

func TestRunFromACaptureHoldsOnlyWhatItRead(t *testing.T) {
	emacs, dir := oracle.Require(t, 30), t.TempDir()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	path, saved := filepath.Join(dir, "capture"), filepath.Join(dir, "a.elcrun")
	cmd := exec.Command(emacs.Path, "-Q", "--batch", "-l", oracle.Testdata("..", "lisp", "elcdbg.el"), "--eval", privateState, path)
	cmd.Env = slices.Concat(os.Environ(), oracle.Environment(), []string{"UNREAD=hidden-9", "READ=shown-3"})
	check(cmd.Run())
	capture, err := loader.OpenCapture(path)
	check(err)
	s := session.New(session.Config{
		Expr: `(concat read-variable (with-current-buffer "letter" (buffer-string)) (getenv "READ") (format "%d" (buffer-size (get-buffer "diary"))))`,
		Open: func() (*loader.Setup, error) {
			return loader.NewSetup(t.Context(), loader.Options{Emacs: emacs.Path, Capture: capture, Env: append(oracle.Environment(), "OURS=hidden-0")})
		},
	})
	defer s.Close()
	check(s.Start())
	check(s.Continue())
	_, err = s.Display("unread-variable")
	check(err)
	_, err = s.Save(saved)
	check(err)
	run, err := recording.Open(saved)
	check(err)
	if got := end(run); got != `finished: "shown-1shown-2shown-39"` || !slices.Equal(run.Captured.Buffers, []string{"letter"}) {
		t.Errorf("the replay gives %s, and keeps the buffers %q", got, run.Captured.Buffers)
	}
	data, err := os.ReadFile(saved)
	check(err)
	repacked(t, data, func(name string, content []byte) []byte {
		for digit := range byte(10) {
			if secret := append([]byte("hidden-"), '0'+digit); bytes.Contains(content, secret) {
				t.Errorf("%s holds %s", name, secret)
			}
		}
		return content
	})
}

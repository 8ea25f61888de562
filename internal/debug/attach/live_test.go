//go:build unix

package attach

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// used is an Emacs on a terminal, in the state that testdata/attach/init.el gives it.
type used struct {
	testing.TB
	Server
	home     string
	keyboard *os.File
}

func (u used) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func startEmacs(t testing.TB, emacs oracle.Emacs) used {
	// The name of a socket must be short.
	home, err := os.MkdirTemp("", "used")
	u := used{TB: t, home: home, Server: Server{Name: filepath.Join(home, "server"), Emacs: emacs.Path, Patience: time.Minute}}
	u.must(err)
	cmd := exec.Command(emacs.Path, "-Q", "-nw", "-l", oracle.Testdata("attach", "init.el"))
	cmd.Dir, cmd.Env = home, append(append(os.Environ(), oracle.Environment()...), "HOME="+home, "TERM=vt100")
	u.keyboard, err = pty.StartWithSize(cmd, &pty.Winsize{Rows: 30, Cols: 100})
	u.must(err)
	go func() { _, _ = io.Copy(io.Discard, u.keyboard) }()
	t.Cleanup(func() { _, _, _, _ = cmd.Process.Kill(), cmd.Wait(), u.keyboard.Close(), os.RemoveAll(home) })
	u.await("its server", func() bool { _, err := os.Stat(u.Server.Name); return err == nil })
	return u
}

func (u used) await(what string, done func() bool) {
	u.Helper()
	for end := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(end) {
			u.Fatalf("waited in vain for %q", what)
		}
	}
}

// ask returns the string that an expression gives in Emacs.
func (u used) ask(expression string) string {
	u.Helper()
	_, err := u.eval(u.Context(), time.Minute, "(used-tell "+expression+")")
	u.must(err)
	told, err := os.ReadFile(filepath.Join(u.home, "told"))
	u.must(err)
	return string(told)
}

// press types keys one by one, each when Emacs has read the last.
func (u used) press(keys string) {
	u.Helper()
	named := map[string]string{"RET": "\r", "SPC": " ", "TAB": "\t", "DEL": "\x7f", "C-SPC": "\x00", "C-_": "\x1f"}
	for key := range strings.FieldsSeq(keys) {
		meta := ""
		if before, after, ok := strings.Cut(key, "M-"); ok {
			meta, key = "\x1b", before+after
		}
		if sent, ok := named[key]; ok {
			key = sent
		} else if strings.HasPrefix(key, "C-") {
			key = string(key[2] & 0x1f)
		}
		before := u.ask("(number-to-string num-nonmacro-input-events)")
		_, err := u.keyboard.WriteString(meta + key)
		u.must(err)
		u.await(key, func() bool {
			now := u.ask(`(if (input-pending-p) "" (number-to-string num-nonmacro-input-events))`)
			return now != "" && now != before
		})
	}
	u.await("the command to end", func() bool { return u.ask("(used-print used-in-command)") == "nil" })
}

// copyOf attaches, and returns a function that gives the value of an expression in the copy.
func (u used) copyOf() func(expression string) string {
	capture, _, err := u.Capture(u.Context())
	u.must(err)
	return u.enter(capture)
}

func (u used) enter(capture *loader.Capture) func(expression string) string {
	setup, err := loader.NewSetup(u.Context(), loader.Options{Emacs: u.Emacs, Capture: capture, Env: oracle.Environment()})
	u.must(err)
	m, err := setup.Machine(nil, nil)
	u.must(err)
	return func(expression string) string {
		form, err := loader.ReadExpression(m.Heap, expression)
		u.must(err)
		v, err := m.Run(func() (lisp.Value, error) { return m.Eval(form, lisp.T) })
		if err != nil {
			return describe(m, err)
		}
		return m.Princ(v)
	}
}

func describe(m *vm.Machine, err error) string {
	if signal, ok := err.(*lisp.Signal); ok { //nolint:errorlint // Run returns it bare
		return "failed: " + m.Prin1(signal.Condition())
	}
	return "failed: " + err.Error()
}

// Each sequence goes on from where the last one ended.
var sequences = []string{
	"n e w SPC", "M-f M-f M-DEL", "C-a C-k C-y C-y", "C-u 3 x", "C-SPC C-n C-n M-w", "M-> C-y M-y", "C-_ C-_",
	"M-< C-s b e t a RET", "M-x u p c a s e - w o r d RET", "M-< M-% a RET A RET !", "C-c t b C-c t a C-c t c",
	"C-x ( - C-f C-x ) C-x e", "C-x h C-x C-x C-g", "C-x o M-< C-M-q C-n C-e", "C-p M-; n o t e",
	"C-x o C-c C-t", "TAB C-n", "M-> C-p C-f TAB 3 3 3 TAB", "M-< C-e M-RET M o r e", "C-x b n o t e s . t x t RET M-q",
}

var evilSequences = []string{"C-z g g d w", "v e y $ p", "2 x u j . C-z"}

func TestCopyIsLikeEmacs(t *testing.T) {
	oracle.Each(t, func(t *testing.T, emacs oracle.Emacs) {
		t.Parallel()
		u := startEmacs(t, emacs)
		const fingerprint = "(used-print (used-fingerprint))"
		u.press("C-l") // It has drawn its screen, and run the hooks for that.
		u.ask(`(progn (setq timer-idle-list nil) (used-print (used-fingerprint)))`)
		before := u.ask(fingerprint)
		inCopy := u.copyOf()
		if after := u.ask(fingerprint); after != before {
			t.Errorf("Emacs was\n%s\nand is now\n%s", before, after)
		}

		want, got := strings.Split(u.ask("(used-answers)"), "\n"), strings.Split(inCopy("(used-answers)"), "\n")
		if len(want) < 100 || len(got) != len(want) {
			t.Fatalf("%d answers, and Emacs gave %d: %.300s", len(got), len(want), got)
		}
		for i := range want {
			if got[i] != want[i] {
				t.Errorf(" got %s\nwant %s", got[i], want[i])
			}
		}

		all := sequences
		if u.ask("(used-print used-packages)") == "t" {
			all = append(all, evilSequences...)
		}
		for _, keys := range all {
			u.press(keys)
			got := inCopy("(progn " + loader.KeysExpression(keys) + " (used-scene))")
			if want := u.ask("(used-scene)"); got != want {
				t.Fatalf("after %s:\n got %s\nwant %s", keys, got, want)
			}
		}
		t.Run("frame", func(t *testing.T) { debugFrame(t, u) })
		t.Run("refusals", func(t *testing.T) { refusals(t, u) })
	})
}

// debugFrame holds that a frame of Emacs's debugger is called as it was then.
func debugFrame(t *testing.T, u used) {
	u.TB = t
	u.ask(fmt.Sprintf(`(progn (load %s) "")`, fileName(oracle.Testdata("attach", "frame.el"))))
	u.press("C-c f C-s i n n e r ( RET M-x e l c d b g - d e b u g - f r a m e RET")
	capture, err := loader.OpenCapture(filepath.Join(u.home, "frame.capture"))
	u.must(err)
	if got, want := u.enter(capture)("(apply elcdbg-call)"), `failed: (error t (inner caller) "bytes")`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func refusals(t *testing.T, u used) {
	fails := func(s Server, want string) {
		t.Helper()
		if _, _, err := s.Capture(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	fails(Server{Name: filepath.Join(u.home, "absent"), Emacs: u.Emacs}, "M-x server-start")

	u.ask(`(progn (run-at-time 0 nil (lambda () (used-tell "busy") (with-local-quit (while t)))) "")`)
	u.await("the loop", func() bool { told, _ := os.ReadFile(filepath.Join(u.home, "told")); return string(told) == "busy" })
	fails(Server{Name: u.Server.Name, Emacs: u.Emacs, Patience: 200 * time.Millisecond}, "is busy")
}

// BenchmarkAttach times how long Emacs is held, and all of attaching up to a machine
// that has run something, with so many megabytes more of fontified text. Emacs's
// processor time tells how much of the wait was for other programs.
func BenchmarkAttach(b *testing.B) {
	for _, version := range oracle.Versions {
		u := startEmacs(b, oracle.Require(b, version))
		for _, megabytes := range []int{0, 3, 30} {
			u.ask(fmt.Sprintf(`(with-current-buffer (get-buffer-create "bulk")
				(buffer-disable-undo)
				(setq-local inhibit-modification-hooks t)
				(while (< (buffer-size) %d000000) (insert (propertize "Keyword" 'face 'bold) (make-string 200 ?x) "é\n"))
				"")`, megabytes))
			b.Run(fmt.Sprintf("emacs-%d/text-%dMB", version, megabytes), func(b *testing.B) {
				writer, err := bundle(context.Background(), u.Emacs, b.TempDir())
				u.must(err)
				busy := func() float64 {
					seconds, err := strconv.ParseFloat(u.ask("(number-to-string (float-time (get-internal-run-time)))"), 64)
					u.must(err)
					return seconds
				}
				before, start := busy(), time.Now()
				_, err = u.eval(b.Context(), time.Minute, fmt.Sprintf("(funcall %s %s t)", writer, fileName(filepath.Join(u.home, "capture"))))
				u.must(err)
				held, worked := time.Since(start), busy()-before
				u.copyOf() // The image of this Emacs is now in the cache.
				for b.Loop() {
					u.copyOf()("(point)")
				}
				b.ReportMetric(held.Seconds(), "s-held")
				b.ReportMetric(worked, "s-held-cpu")
			})
		}
	}
}

package tui

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"elcdbg/internal/debug/session"
	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
)

// BenchmarkKeyToScreen times a key through the worker to a drawn view of 160×45,
// in Emacs's org.elc.
func BenchmarkKeyToScreen(b *testing.B) {
	emacs := oracle.Require(b, 30)
	path, err := exec.Command(emacs.Path, "-Q", "--batch", "--eval", `(princ (locate-library "org.elc" t))`).Output()
	if err != nil {
		b.Fatal(err)
	}
	config := session.Config{Open: func() (*loader.Setup, error) {
		file, err := loader.OpenFile(string(path), nil)
		if err != nil {
			return nil, err
		}
		return loader.NewSetup(b.Context(), loader.Options{Emacs: emacs.Path, File: file})
	}}
	const mode = `(progn (insert (make-string 2000 ?\n) "* TODO a heading\n") (org-mode))`
	for _, c := range []struct{ name, expr, first, keys string }{
		{"picker", "", "", strings.Repeat("j", 500) + strings.Repeat("k", 500)},
		{"step", mode, "", "s"},
		{"back", mode, "20000s", strings.Repeat("S", 200) + strings.Repeat("s", 200)},
		{"long-function", `(progn (org-mode) (insert "* a") (org-todo))`, ":break org-todo\rc", "ssSsjk"},
		{"million-on-stack", "(org-uniquify-alist (make-list 1000000 '(a 1)))", "", "s"},
	} {
		b.Run(c.name, func(b *testing.B) {
			config.Expr = c.expr
			u := open(b, config).resize(160, 45).keys(c.first).lacks("while loading")
			var times []time.Duration
			for i := 0; b.Loop(); i++ {
				began := time.Now()
				u.press(string(c.keys[i%len(c.keys)])).m.View() // as Bubble Tea draws after each message
				u.settle().m.View()
				times = append(times, time.Since(began))
			}
			u.lacks("the run is over")
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
			b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
		})
	}
}

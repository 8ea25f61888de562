package check

import (
	"io"
	"strings"
	"testing"

	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
)

// BenchmarkEmacsTree checks every compiled file of Emacs 30.
func BenchmarkEmacsTree(b *testing.B) {
	emacs := oracle.Require(b, 30)
	tree := strings.TrimSpace(emacs.Output(b, "--eval", `(princ (file-name-directory (locate-library "subr")))`))
	setup, err := loader.NewSetup(b.Context(), loader.Options{Emacs: emacs.Path})
	if err != nil {
		b.Fatal(err)
	}
	open := func(path string) (*loader.File, error) { return loader.OpenFile(path, nil) }
	for b.Loop() {
		c := Job{Setup: setup, Open: open, Stdout: io.Discard, Stderr: io.Discard}
		_, _ = c.Run(b.Context(), []string{tree}) // it has findings
	}
}

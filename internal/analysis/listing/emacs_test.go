package listing

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"elcdbg/internal/dev/oracle"
)

func TestEmacsFormatEqualsDisassemble(t *testing.T) {
	oracle.Each(t, func(t *testing.T, emacs oracle.Emacs) {
		t.Parallel()
		for _, library := range []string{"subr.elc", "bytecomp.elc", "cl-seq.elc", oracle.Program(emacs.Version, "definitions")} {
			lines := strings.Split(emacs.Output(t, "-l", "testdata/disassemble.el", library), "\n")
			if len(lines) < 5 {
				t.Fatalf("Emacs listed only %q", lines)
			}
			contents := scan(t, lines[0])
			for _, line := range lines[1:] {
				encoded, name, _ := strings.Cut(line, " ")
				want, err := base64.StdEncoding.DecodeString(encoded)
				if err != nil {
					t.Fatal(err)
				}
				if got := list(t, contents, "emacs", name); got != string(want) {
					t.Errorf("%s: %s:\n%s", library, name, udiff.Unified("Emacs", "elcdbg", string(want), got))
				}
			}
		}
	})
}

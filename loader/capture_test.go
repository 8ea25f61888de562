package loader_test

import (
	"bytes"
	"crypto/md5" //nolint:gosec
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"

	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

func sampleCapture(t testing.TB) []byte {
	data, err := os.ReadFile(oracle.Testdata("attach", "sample-1.capture"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestCaptureIsWrittenAsEmacsWroteIt(t *testing.T) {
	var c loader.Capture
	if err := c.UnmarshalBinary(sampleCapture(t)); err != nil {
		t.Fatal(err)
	}
	if again, _ := c.MarshalBinary(); !bytes.Equal(again, sampleCapture(t)) {
		t.Errorf("got\n%q, want\n%q", again, sampleCapture(t))
	}
}

func TestDamageToCaptureIsSeen(t *testing.T) {
	data := sampleCapture(t)
	for i := range data {
		damaged := bytes.Clone(data)
		damaged[i] ^= 0x41
		if new(loader.Capture).UnmarshalBinary(damaged) == nil || new(loader.Capture).UnmarshalBinary(data[:i]) == nil {
			t.Fatalf("damage at byte %d went unseen", i)
		}
	}
}

// FuzzCapture checks that a capture with a sound checksum is refused, or else gives a
// machine in which all can be looked at.
func FuzzCapture(f *testing.F) {
	header, body, _ := bytes.Cut(sampleCapture(f), []byte("\n"))
	var size int
	if _, err := fmt.Sscanf(string(header), "elcdbg capture 1 %d", &size); err != nil {
		f.Fatal(err)
	}
	f.Add(body[:size], body[size:])
	f.Fuzz(func(t *testing.T, numbers, texts []byte) {
		body := append(bytes.Clone(numbers), texts...)
		data := fmt.Appendf(nil, "elcdbg capture 1 %d %d %x\n%s", len(numbers), len(texts), md5.Sum(body), body) //nolint:gosec
		var c loader.Capture
		if c.UnmarshalBinary(data) != nil {
			return
		}
		c.Info()
		c.Notices()
		setup, err := loader.NewSetup(t.Context(), loader.Options{Emacs: "none", Capture: &c})
		if err != nil {
			t.Fatal(err)
		}
		m, err := setup.Machine(nil, nil)
		if err != nil {
			return
		}
		for _, s := range m.Obarray().Symbols() {
			for _, cell := range []lisp.Cell{lisp.ValueCell, lisp.FunctionCell, lisp.PlistCell} {
				if s.IsDeferred(cell) {
					m.Preview(m.Cell(s, cell), 200)
				}
			}
		}
		form, _ := loader.ReadExpression(m.Heap, `(mapc (lambda (b) (set-buffer b) (insert "x") (buffer-string) (window-list)) (buffer-list))`)
		m.SetLimit(10_000)
		_, _ = m.Run(func() (lisp.Value, error) { return m.Eval(form, lisp.T) })
	})
}

func TestCaptureMayBeLargerThanOtherFiles(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(256 << 20)) // for files of 8 MiB
	path := filepath.Join(t.TempDir(), "large")
	for start, fits := range map[string]bool{"elcdbg capture 1 ": true, ";ELC": false} {
		if err := os.WriteFile(path, append([]byte(start), make([]byte, 9<<20)...), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := loader.ReadFile(path); (err == nil) != fits {
			t.Errorf("after %q: %v", start, err)
		}
	}
}

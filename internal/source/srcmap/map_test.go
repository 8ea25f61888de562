package srcmap_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"elcdbg/disasm"
	"elcdbg/internal/dev/oracle"
	"elcdbg/internal/source/compile"
	"elcdbg/internal/source/srcmap"
	"elcdbg/loader"
)

func TestLibraries(t *testing.T) {
	oracle.Each(t, func(t *testing.T, emacs oracle.Emacs) {
		paths := strings.Split(emacs.Output(t, "--eval", `(dolist (name '("cl-seq" "json" "pcase" "rect" "rx"))
			(princ (locate-file name load-path '(".el" ".el.gz"))) (terpri))`), "\n")
		dash, _ := filepath.Glob("/usr/share/emacs/site-lisp/elpa-src/dash-[0-9]*/dash.el")
		if dash == nil && os.Getenv("ELCDBG_TEST_LIVE") != "" {
			t.Error("ELCDBG_TEST_LIVE is set, but elpa-dash is not installed")
		}
		for _, path := range append(paths[:len(paths)-1], dash...) {
			t.Run(filepath.Base(path), func(t *testing.T) {
				if t.Parallel(); path == "nil" {
					t.Skip("this Emacs lacks the source")
				}
				checkLibrary(t, emacs, path)
			})
		}
	})
}

func checkLibrary(t *testing.T, emacs oracle.Emacs, path string) {
	mapped, err := compile.Build(t.Context(), path, compile.Options{Emacs: emacs.Path, Map: true})
	if err != nil || mapped.MapError != nil {
		t.Fatal(err, mapped)
	}
	plain, err := compile.Build(t.Context(), path, compile.Options{Emacs: emacs.Path})
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(mapped.File.Data, plain.File.Data) {
		t.Error("making the map changed the compiled file")
	}
	contents := plain.File.Scan()
	var all, placed, unplaced, calls, misplaced int
	for _, f := range contents.Functions {
		lines := disasm.List(f.Code, contents.Version).Lines
		code, err := mapped.Map.For(contents.Heap, f)
		if all += len(lines); errors.Is(err, srcmap.ErrForeign) {
			continue
		} else if err != nil {
			t.Fatalf("%s: %v", f.Name, err)
		}
		for i := range lines {
			if span := code.Span(i); span.Line == 0 {
				unplaced++
			} else if span.Column > 0 || f.IsForm() { // A definition starts at the margin, as a top-level form does.
				placed++
			}
		}
		checked, wrong := checkCalls(t, f, code, lines)
		calls, misplaced = calls+checked, misplaced+wrong
	}
	share := 100 * float64(placed) / float64(all)
	t.Logf("%.1f%% of %d instructions are placed more closely than by their function; %d calls checked", share, all, calls)
	if share < 90 || unplaced > 0 || misplaced > 0 || calls < 20 {
		t.Errorf("%.1f%% placed, %d with no line, %d of %d calls misplaced", share, unplaced, misplaced, calls)
	}
}

// checkCalls holds the map against the text. If a function both writes and compiles
// just one call of a name, the instruction's form must hold that call.
func checkCalls(t *testing.T, f *loader.Function, code *srcmap.Code, lines []disasm.Line) (checked, wrong int) {
	if f.Kind != loader.Defun {
		return 0, 0
	}
	first, last, callers := len(code.Lines), 0, map[string][]int{}
	for i, line := range lines {
		first, last = min(first, code.Span(i).Line), max(last, code.Span(i).EndLine)
		if line.Callee.IsSymbol() && line.Callee.IsTrue() {
			callers[line.Callee.Name()] = append(callers[line.Callee.Name()], i)
		}
	}
	for name, at := range callers {
		call := regexp.MustCompile(`\(` + regexp.QuoteMeta(name) + `(\s|\)|$)`)
		written := func(from, to int) int { return len(call.FindAllString(strings.Join(code.Lines[from-1:to], "\n"), -1)) }
		// Macros and backquotes make calls of these, while a lambda takes the written one.
		if len(at) > 1 || written(first, last) != 1 || strings.Contains(" append apply error signal funcall ", " "+name+" ") {
			continue
		}
		span := code.Span(at[0])
		if checked++; written(span.Line, span.EndLine) == 0 {
			wrong++
			t.Logf("%s: the call of %s is placed at %v", f.Name, name, span)
		}
	}
	return checked, wrong
}

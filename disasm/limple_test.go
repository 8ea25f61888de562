package disasm_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"elcdbg/disasm"
	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

var libraries = flag.String("libraries", "rx,ring,json", "the bundled `LIBRARIES` whose LIMPLE is compared with Emacs's")

func TestLimpleOfTestdata(t *testing.T) {
	for _, version := range oracle.Versions {
		total := 0
		for _, source := range oracle.Sources("forms", "programs") {
			t.Run(fmt.Sprint(version, "/", source.Name), func(t *testing.T) {
				recording, err := source.Limple(version)
				if err != nil {
					t.Fatalf("%v; run: go run ./internal/dev/oracle/record", err)
				}
				compared := compareLimple(t, version, recording)
				file, err := loader.OpenFile(source.Compiled(version), nil)
				if err != nil {
					t.Fatal(err)
				}
				for _, f := range file.Scan().Functions {
					if total++; compared[string(f.Bytes())] == 0 {
						t.Errorf("%s is not in the recording", f.Name)
					}
				}
			})
		}
		t.Logf("Emacs %d: %d code objects", version, total)
	}
}

// Here the native compiler starts from the source, as it does for users.
func TestLimpleOfLibraries(t *testing.T) {
	oracle.Each(t, func(t *testing.T, e oracle.Emacs) {
		paths := e.Output(t, "--eval", fmt.Sprintf(`(when (featurep 'native-compile)
		  (dolist (name (split-string %q ",")) (princ (locate-file name load-path '(".el" ".el.gz"))) (terpri)))`, *libraries))
		if paths == "" {
			t.Skip("this Emacs has no native compiler")
		}
		for path := range strings.Lines(paths + oracle.Testdata("programs", "lowering.el")) {
			path = strings.TrimSpace(path)
			t.Run(filepath.Base(path), func(t *testing.T) {
				if _, err := os.Stat(path); err != nil {
					t.Skip("this Emacs lacks the source")
				}
				text, err := e.Limple(path)
				if err != nil {
					t.Fatal(err)
				}
				functions := 0
				for _, copies := range compareLimple(t, e.Version, text) {
					functions += copies
				}
				if t.Logf("%d functions", functions); functions == 0 {
					t.Error("Emacs printed no function")
				}
			})
		}
	})
}

// compareLimple derives the LIMPLE of each function that Emacs printed, and
// counts the functions by their code.
func compareLimple(t *testing.T, version int, text []byte) map[string]int {
	h, compared := lisp.NewHeap(version), map[string]int{}
	for reader := lisp.NewReader(h, text); reader.More(); {
		printed, err := reader.Read()
		if err != nil {
			t.Fatal(err)
		}
		code, _ := disasm.CodeOf(printed.Car())
		compared[string(code.Bytes())]++
		blocks, err := disasm.List(code, version).Limple(h.Prin1)
		if refused := printed.Cdr().IsNil(); refused != (err != nil) {
			t.Errorf("%s: our error is %v; Emacs refuses it: %v", h.Preview(code.Object, 200), err, refused)
			continue
		}
		ours, theirs := map[string]string{}, map[string]string{}
		for _, block := range blocks {
			for _, in := range block.Instructions {
				ours[block.Name] += in.Text + "\n"
				if edges := " " + strings.Join(in.Targets, " ") + ")"; in.Targets != nil && !strings.HasSuffix(in.Text, edges) {
					t.Errorf("%s has the targets %v", in.Text, in.Targets)
				}
			}
		}
		for block := range printed.Cdr().Items {
			for in := range block.Cdr().Items {
				theirs[block.Car().Name()] += respell(h, in) + "\n"
			}
		}
		for _, name := range slices.Concat(slices.Sorted(maps.Keys(ours)), slices.Sorted(maps.Keys(theirs))) {
			if ours[name] != theirs[name] {
				t.Errorf("%s\nhas in %s\n%swhere Emacs has\n%s", h.Preview(code.Object, 200), name, ours[name], theirs[name])
				break
			}
		}
	}
	return compared
}

// respell writes the slots and immediates of an instruction as we do.
func respell(h *lisp.Heap, v lisp.Value) string {
	switch value := v.Nth(1); {
	case v.Is(lisp.KindVector):
		return "$" + h.Prin1(v.Slots()[0])
	case !v.IsCons():
		return h.Princ(v)
	case v.Car().Name() != "quote":
		var words []string
		for item := range v.Items {
			words = append(words, respell(h, item))
		}
		return "(" + strings.Join(words, " ") + ")"
	case value.IsNil(), value == lisp.T, strings.HasPrefix(value.Name(), ":"), !value.IsCons() && !value.IsSymbol():
		return h.Prin1(value)
	default:
		return "'" + h.Prin1(value)
	}
}

func listOf(t *testing.T, h *lisp.Heap, function string) *disasm.Listing {
	t.Helper()
	v, err := lisp.NewReader(h, []byte(function)).Read()
	if err != nil {
		t.Fatal(err)
	}
	code, _ := disasm.CodeOf(v)
	return disasm.List(code, h.Version)
}

func TestLimpleFollowsThePC(t *testing.T) {
	h := lisp.NewHeap(30)
	// 0 dup, 1 goto-if-nil 8, 4 cdr, 5 goto 0, 8 dup, 9 discard, 10 return
	blocks, err := listOf(t, h, `#[257 "\211\203\10\0A\202\0\0\211\210\207" [] 2]`).Limple(h.Prin1)
	var got []string
	for _, block := range blocks {
		for _, in := range block.Instructions {
			got = append(got, fmt.Sprint(block.Name, "@", in.PC))
		}
	}
	want := "entry@-1 entry@-1 bb_0@0 bb_0@1 bb_1@4 bb_1@5 bb_3_latch@5 bb_3_latch@5 bb_2@8 bb_2@10"
	if strings.Join(got, " ") != want || err != nil {
		t.Errorf("got %v, %v; want %s", got, err, want)
	}
}

func TestNoLimple(t *testing.T) {
	// Each of 400 branches calls a function with 60,000 arguments.
	var wide strings.Builder
	for pc := 8; pc <= 8*400; pc += 8 {
		fmt.Fprintf(&wide, `\211\203\%03o\%03o\047\140\352\207`, pc&255, pc>>8)
	}
	for function, want := range map[string]string{
		`#[0 "\207" [] 1]`:    "fails verification: pc 0",
		`#[0 "\63\207" [] 1]`: "fails verification: pc 0",
		`#[0 "t\207" [] 1]`:   "pc 0: the native compiler does not know opcode 116",

		fmt.Sprintf(`#[%d "%s\207" [] 60002]`, 60001<<8, &wide): "larger than the limit",
	} {
		h := lisp.NewHeap(30)
		if _, err := listOf(t, h, function).Limple(h.Prin1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", function, err, want)
		}
	}
}

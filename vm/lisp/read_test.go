package lisp

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// Syntax and error data are held against Emacs by testdata/forms/reader.el.
// These tests cover what Lisp cannot see.

func readText(t testing.TB, r *Reader) Value {
	t.Helper()
	v, err := r.Read()
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestReadGivesByteOffsets(t *testing.T) {
	r := NewReader(NewHeap(30), []byte("é ; note\n(a \"λ\") 12 ;end"))
	var offsets []int
	for r.More() {
		offsets = append(offsets, r.Offset())
		readText(t, r)
		offsets = append(offsets, r.Offset())
	}
	if want := []int{0, 2, 10, 18, 19, 21}; !slices.Equal(offsets, want) {
		t.Errorf("got %v, want %v", offsets, want)
	}
}

func TestReadFile(t *testing.T) {
	file := []byte("#[0 #@21 (\"\\300\\207\x010\" . [a])\x1f(#$ . 9) nil 1] \"\xffé\"")
	r := NewReader(NewHeap(28), file)
	r.Source, r.FileName = FileSource, Str("f.elc")
	slots := readText(t, r).Slots()
	if code := slots[FuncCode].Str().String(); code != "\xc0\x87\x00" || len(slots[FuncConstants].Slots()) != 1 {
		t.Errorf("lazy code is %q", code)
	}
	if s := readText(t, r).Str(); s.At(0) != MaxChar || s.At(1) != 'é' {
		t.Errorf("a stray byte gave %q", s)
	}
	if _, ok := LazyText(file, 10); ok {
		t.Error("an offset inside a block was accepted")
	}
}

func TestReadOptions(t *testing.T) {
	h := NewHeap(30)
	r := NewReader(h, []byte("(s-a #_s-b ?( #s(c))"))
	r.Shorthands, r.Obarray = List(Cons(Str("s-"), Str("str-"))), NewObarray()
	var seen []string
	r.OnSymbol = func(symbol Value, offset int) Value {
		seen = append(seen, fmt.Sprint(symbol.Name(), "@", offset))
		return symbol
	}
	readText(t, r)
	if want := []string{"str-a@1", "s-b@7"}; !slices.Equal(seen, want) {
		t.Errorf("got %v, want %v", seen, want)
	}
	if h.Obarray().Find([]byte("str-a")) != nil || string(r.Unescaped) != "(" {
		t.Errorf("wrong obarray, or unescaped %q", string(r.Unescaped))
	}
}

func TestReadRefusesDeepNesting(t *testing.T) {
	for _, opener := range []string{"(", "[", "'", "#1=", "#s("} {
		_, err := NewReader(NewHeap(30), []byte(strings.Repeat(opener, 2*MaxReadDepth))).Read()
		if err == nil || !strings.Contains(err.Error(), "levels deep") {
			t.Errorf("%s: got %v", opener, err)
		}
	}
}

func cyclicLabels(n int) []byte {
	text := []byte("(progn #0=(a)")
	for i := 1; i <= n; i += 2 {
		text = fmt.Appendf(text, " #%d=[#%[1]d# #%d#] #%d=(#%[1]d# . #%[3]d#)", i, i-1, i+1)
	}
	return append(text, ')')
}

func TestReadManyCyclicLabels(t *testing.T) {
	form := readText(t, NewReader(NewHeap(30), cyclicLabels(200_000)))
	vector, cons := form.Nth(200_000), form.Nth(200_001)
	if vector.Slots()[0] != vector || cons.Car() != vector || cons.Cdr() != cons {
		t.Error("the last labels are not cycles")
	}
}

func BenchmarkReadLabels(b *testing.B) {
	r := NewReader(NewHeap(30), cyclicLabels(200_000))
	for b.Loop() {
		r.Seek(0)
		readText(b, r)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`#1=(a ?\C-x "\N{U+41}" 1.5e3 #x1f [#1#] #&3"a" #("ab" 0 1 (p v)) . #s(hash-table data (1 2)))`)
	f.Add("#@3 a\x1f#2=#[0 \"\" [#2#] 0 (#$ . 4)] `(,@#:a)")
	heaps := []*Heap{NewHeap(28), NewHeap(30)}
	f.Fuzz(func(t *testing.T, text string) {
		for _, h := range heaps {
			r := NewReader(h, []byte(text))
			r.Source, r.Obarray = FileSource, NewObarray()
			_, err := r.Read()
			if _, signal := errors.AsType[*Signal](err); err != nil && !signal || err == nil && r.Offset() == 0 {
				t.Fatalf("got %v at offset %d", err, r.Offset())
			}
		}
	})
}

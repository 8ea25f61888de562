package lisp

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func readForPrint(t *testing.T, h *Heap, text string) Value {
	t.Helper()
	v, err := NewReader(h, []byte(text)).Read()
	if err != nil {
		t.Fatalf("reading %s: %v", text, err)
	}
	return v
}

func TestInspectUpTo(t *testing.T) {
	h, calm := NewHeap(30), func() error { return nil }
	long := readForPrint(t, h, `("`+strings.Repeat("é", 2<<20)+`")`)
	if text, cut, err := h.InspectUpTo(long, 100, calm); !cut || err != nil || len(text) > 120 || !strings.HasSuffix(text, "é…") {
		t.Errorf("got %.200s, %v, %v", text, cut, err)
	}
	if text, cut, _ := h.InspectUpTo(readForPrint(t, h, "#1=(a . #1#)"), 100, calm); cut || text != "#1=(a . #1#)" {
		t.Errorf("got %s, %v", text, cut)
	}
	if _, _, err := h.InspectUpTo(long, 0, func() error { return errors.ErrUnsupported }); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("the printing was not stopped: %v", err)
	}
}

func TestViews(t *testing.T) {
	for _, c := range []struct{ source, prin1, inspect, preview string }{
		{`(a "b")`, `(a "b")`, `(a "b")`, `(a "b")`},
		{`"a\n\e\377"`, "\"a\n\x1b\\377\"", `"a\n\33\377"`, `"a\n\33\37…`},
		{"a\\\x1bb", "a\\\x1bb", `a\\033b`, `a\\033b`},
		{`"\x110000\u202e"`, "\"\\x110000\u202e\"", `"\x110000\x202e"`, `"\x110000\…`},
		{`"éééééé"`, `"éééééé"`, `"éééééé"`, `"éééé…`},
		{`#1=(1 . #1#)`, `#1=(1 . #1#)`, `#1=(1 . #1#)`, `(1 . #0)`},
		{`#1=[#1#]`, `#1=[#1#]`, `#1=[#1#]`, `[#0]`},
		{`#1='#1#`, `#1='#1#`, `#1='#1#`, `''''''''''…`},
		{`(#1=(a) #1#)`, `((a) (a))`, `((a) (a))`, `((a) (a))`},
	} {
		h := NewHeap(30)
		v := readForPrint(t, h, c.source)
		got := [...]string{h.Prin1(v), h.Inspect(v), h.Preview(v, 10)}
		if want := [...]string{c.prin1, c.inspect, c.preview}; got != want {
			t.Errorf("%s: got %q, want %q", c.source, got, want)
		}
	}
}

func TestPreviewStopsEarly(t *testing.T) {
	h := NewHeap(30)
	doubling := Nil
	for range 100 {
		doubling = Cons(doubling, doubling)
	}
	long := make([]Value, 1_000_000)
	for _, v := range []Value{doubling, List(long...), Vector(long...), Str(strings.Repeat("é", 1_000_000))} {
		p := printer{PrintOptions: screenOptions(), heap: h, limit: 40, lenient: true}
		if p.print(v); len(p.out) > 100 || p.objects > 100 {
			t.Errorf("kind %d: printed %d bytes of %d objects", v.Kind(), len(p.out), p.objects)
		}
		if text := h.Preview(v, 40); !utf8.ValidString(text) || !strings.HasSuffix(text, "…") {
			t.Errorf("kind %d: preview is %q", v.Kind(), text)
		}
	}
}

func TestVeryDeepData(t *testing.T) {
	h := NewHeap(30)
	v := Nil
	for range 2 * labelledDepth {
		v = List(v)
	}
	want := strings.Repeat("(", labelledDepth) + "..." + strings.Repeat(")", labelledDepth)
	if got := h.Prin1(v); got != want {
		t.Errorf("Prin1 gave %d bytes, want %d", len(got), len(want))
	}
	options := DefaultPrintOptions()
	if _, err := h.Print(nil, v, &options); err == nil {
		t.Error("Print did not fail")
	}
}

func TestFloatsReadBack(t *testing.T) {
	h, random := NewHeap(30), rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		f := math.Float64frombits(random.Uint64() | 1<<51)
		text := string(AppendFloat(nil, f, ""))
		if back := readForPrint(t, h, text); !h.Eql(back, h.Float(f)) {
			t.Fatalf("%x printed as %s", math.Float64bits(f), text)
		}
	}
}

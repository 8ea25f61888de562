package text_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

// A world is a buffer under random edits, beside a naive model of it.
type world struct {
	*rand.Rand
	h         *lisp.Heap
	b, twin   *text.Buffer
	markers   []*text.Marker
	overlays  []*text.Overlay
	chars     []rune
	plists    []lisp.Value
	positions []int      // of the markers
	bounds    [20][2]int // of the overlays
}

func newWorld(seed uint64, version int) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, 0)), h: lisp.NewHeap(version), b: text.NewBuffer(lisp.Str("base"))}
	w.twin = text.NewIndirect(w.h, w.b, lisp.Str("twin"))
	for i := range 20 {
		w.markers, w.positions = append(w.markers, w.b.MarkerAt(w.h, 1, i%2 == 0)), append(w.positions, 1)
		w.overlays = append(w.overlays, text.NewOverlay(i%2 == 0, i%3 == 0))
	}
	return w
}

func (w *world) someChars(n int) []rune {
	chars := make([]rune, n)
	for i := range chars {
		chars[i] = []rune("ab\né日😀")[w.IntN(6)]
	}
	return chars
}

func (w *world) insert(pos int) {
	chars, beforeMarkers := w.someChars([]int{1, 3, 400}[w.IntN(3)]), w.IntN(4) == 0
	w.b.SetPoint(w.h, pos)
	w.b.Insert(w.h, []byte(string(chars)), len(chars), beforeMarkers)
	w.chars = slices.Insert(w.chars, pos-1, chars...)
	w.plists = slices.Insert(w.plists, pos-1, make([]lisp.Value, len(chars))...)
	for i, at := range w.positions {
		if at > pos || at == pos && (beforeMarkers || w.markers[i].Advances()) {
			w.positions[i] += len(chars)
		}
	}
	for i, o := range w.overlays {
		front, rear := o.Advances()
		for j, advances := range [...]bool{front, rear} {
			if at := w.bounds[i][j]; at > pos || at == pos && (beforeMarkers || advances) {
				w.bounds[i][j] += len(chars)
			}
		}
		w.bounds[i][0] = min(w.bounds[i][0], w.bounds[i][1])
	}
}

func (w *world) delete(from, to int) {
	w.b.Delete(w.h, from, to)
	w.chars, w.plists = slices.Delete(w.chars, from-1, to-1), slices.Delete(w.plists, from-1, to-1)
	for i, at := range w.positions {
		w.positions[i] = max(min(at, from), at-(to-from))
	}
	for i, bounds := range w.bounds {
		for j, at := range bounds {
			w.bounds[i][j] = max(min(at, from), at-(to-from))
		}
	}
}

func (w *world) edit() {
	i, from := w.IntN(len(w.markers)), 1+w.IntN(w.b.End())
	if w.IntN(2) == 0 {
		from = w.positions[w.IntN(len(w.positions))]
	}
	to := min(from+w.IntN(1<<w.IntN(10)), w.b.End())
	switch w.IntN(9) {
	case 0, 1:
		w.insert(from)
	case 2:
		w.delete(from, to)
	case 3:
		copy(w.chars[from-1:], w.someChars(to-from))
		w.b.Overwrite(w.h, from, to, []byte(string(w.chars[from-1:to-1])))
	case 4:
		w.markers[i].Set(w.h, w.b, to)
		w.markers[i].SetAdvances(w.h, w.IntN(2) == 0)
		w.positions[i] = to
	case 5:
		if from < to {
			w.b.SetSpans(w.h, lisp.Span{Start: from, End: to, Plist: lisp.Int(i)})
			copy(w.plists[from-1:], slices.Repeat([]lisp.Value{lisp.Int(i)}, to-from))
		}
	case 6, 7:
		w.overlays[i].Move(w.h, w.b, from, to)
		w.bounds[i] = [2]int{from, to}
	case 8:
		w.twin.Narrow(w.h, from, to)
		w.b.RecenterOverlays(w.h, to)
	}
}

func (w *world) describe() string {
	var out strings.Builder
	for _, b := range []*text.Buffer{w.b, w.twin} {
		fmt.Fprintln(&out, b, b.Point(), b.PointOffset(), b.Min(), b.MinOffset(), b.Max(), b.MaxOffset(), b.Multibyte())
	}
	fmt.Fprintln(&out, string(w.b.Bytes(1, w.b.End())), w.markers, w.overlays, slices.Collect(w.b.Overlays))
	fmt.Fprintln(&out, w.b.OverlaysTouching(w.b.Point(), w.b.Point()))
	for _, span := range w.b.Spans(1, w.b.End(), 1) {
		fmt.Fprintln(&out, span.Start, span.End, w.h.Prin1(span.Plist))
	}
	return out.String()
}

func (w *world) check(t *testing.T) {
	t.Helper()
	for i, marker := range w.markers {
		if marker.Position() != w.positions[i] {
			t.Fatalf("marker %d is at %d, want %d", i, marker.Position(), w.positions[i])
		}
	}
	all, at := slices.Collect(w.b.Overlays), 1+w.IntN(w.b.End())
	want := slices.DeleteFunc(all, func(o *text.Overlay) bool { return o.Start() > at || o.End() < at })
	if got := w.b.OverlaysTouching(at, at); !slices.Equal(got, want) {
		t.Fatalf("the overlays at %d are %v, want %v", at, got, want)
	}
	for i, o := range w.overlays {
		if o.Buffer() != nil && [2]int{o.Start(), o.End()} != w.bounds[i] {
			t.Fatalf("%v should be at %v", o, w.bounds[i])
		}
	}
	for range min(len(w.chars), 8) {
		pos := 1 + w.IntN(len(w.chars))
		before, after := len(string(w.chars[:pos-1])), string(w.chars[pos-1:])
		if got := w.b.Position(before); got != pos {
			t.Fatalf("Position(%d) = %d, want %d", before, got, pos)
		}
		if got := string(w.b.View(before, w.b.MaxOffset())[before:]); got != after {
			t.Fatalf("View from %d = %q, want %q", before, got, after)
		}
		pos = 1 + w.IntN(len(w.chars))
		if w.b.CharAt(pos) != w.chars[pos-1] || w.b.SpanAt(pos).Plist != w.plists[pos-1] {
			t.Fatalf("wrong character or properties at %d", pos)
		}
	}
}

func TestEditsAgreeWithModel(t *testing.T) {
	for seed := range uint64(10) {
		w := newWorld(seed, 28+int(seed%2)*2)
		for range 200 {
			w.edit()
			w.check(t)
		}
	}
}

func TestJournalRestoresEveryState(t *testing.T) {
	for seed := range uint64(4) {
		w, journal := newWorld(seed, 28+int(seed%2)*2), &lisp.Journal{}
		w.h.SetJournal(journal)
		var marks []int
		var states []string
		note := func() { marks, states = append(marks, journal.Mark()), append(states, w.describe()) }
		for range 150 {
			note()
			w.edit()
		}
		w.b.Recode(w.h, make([]byte, len(w.chars)), false, func(pos int) int { return pos })
		note()
		w.twin.Kill(w.h)
		w.b.SwapText(w.h, text.NewBuffer(lisp.Str("other")))
		note()
		w.b.Kill(w.h)
		note()
		for _, i := range w.Perm(len(marks)) {
			if journal.Seek(marks[i]); w.describe() != states[i] {
				t.Fatalf("seed %d: state %d is\n%s\nwant\n%s", seed, i, w.describe(), states[i])
			}
		}
	}
}

// Programs leave markers behind all the time, and edits must not slow down for that.
func BenchmarkInsertAmidMarkers(b *testing.B) {
	h, buffer := lisp.NewHeap(30), text.NewBuffer(lisp.Str("markers"))
	for b.Loop() {
		buffer.MarkerAt(h, 1+buffer.End()/2, false)
		buffer.Insert(h, []byte("é"), 1, false)
	}
}

func BenchmarkEditAmidOverlays(b *testing.B) {
	h, buffer := lisp.NewHeap(30), text.NewBuffer(lisp.Str("overlays"))
	for b.Loop() {
		middle := 1 + buffer.End()/2
		buffer.SetPoint(h, middle/2+1)
		buffer.Insert(h, []byte("abcd"), 4, false)
		text.NewOverlay(false, false).Move(h, buffer, middle, middle+1)
		buffer.OverlaysTouching(middle, middle)
	}
}

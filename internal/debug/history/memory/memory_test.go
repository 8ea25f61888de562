package memory

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	"elcdbg/vm/lisp"
)

type world struct {
	list   lisp.Value
	rows   [][]int
	byName map[string]*world
	text   []byte
	boxed  any
	name   string
	cache  int `checkpoint:"-"`
}

func (w *world) describe(h *lisp.Heap) string {
	text := fmt.Sprint(h.Prin1(w.list), w.rows, string(w.text), w.name)
	for _, name := range []string{"a", "b", "c"} {
		if other := w.byName[name]; other != nil {
			text += name + "{" + other.describe(h) + "}"
		}
	}
	if boxed, ok := w.boxed.(struct{ *world }); ok {
		text += boxed.describe(h)
	}
	return text
}

func (w *world) meddle(h *lisp.Heap, random *rand.Rand) {
	n := random.IntN(1000)
	name := string(rune('a' + n%3))
	switch random.IntN(10) {
	case 0:
		w.list = lisp.Cons(lisp.Vector(lisp.Str(fmt.Sprint(n)), h.Float(0.5)), w.list)
	case 1:
		if w.list.IsCons() {
			h.SetSlot(w.list.Car(), 1, lisp.List(lisp.Int(n)))
			h.SetChar(w.list.Car().Slots()[0].Str(), 0, 'x')
		}
	case 2:
		w.list, w.name = w.list.Cdr(), fmt.Sprint(n)
	case 3:
		w.rows = append(w.rows[:min(len(w.rows), n%5)], []int{n})
	case 4:
		w.text = append(w.text, make([]byte, 7*n)...)[:min(len(w.text)+7*n, 9000)]
		if len(w.text) > 0 {
			w.text[n*9%len(w.text)]++
		}
	case 5:
		w.byName[name] = &world{byName: map[string]*world{}}
	case 6:
		delete(w.byName, name)
	case 7:
		w.boxed = struct{ *world }{&world{byName: map[string]*world{}}}
	default:
		if boxed, ok := w.boxed.(struct{ *world }); ok {
			boxed.meddle(h, random)
		}
		if other := w.byName[name]; other != nil {
			other.meddle(h, random)
		}
	}
}

func TestEachImageComesBackInAnyOrder(t *testing.T) {
	random, h := rand.New(rand.NewPCG(3, 4)), lisp.NewHeap(30)
	w := &world{byName: map[string]*world{}}
	k := NewKeeper(w)
	var images []Image
	var wanted []string
	for round := range 120 {
		for range random.IntN(12) {
			w.meddle(h, random)
		}
		images, wanted = append(images, k.Take()), append(wanted, w.describe(h))
		if round%10 == 0 {
			runtime.GC()
		}
		if i := random.IntN(len(images)); round%3 == 0 {
			w.cache = round
			if images[i].Restore(); w.describe(h) != wanted[i] || w.cache != round {
				t.Fatalf("round %d: image %d came back otherwise", round, i)
			}
		}
	}
}

func TestAnImageHoldsOnlyWhatChanged(t *testing.T) {
	w := &world{text: make([]byte, 1<<22)}
	k := NewKeeper(w)
	first := k.Take()
	w.text[1<<20]++
	if _, own := Sizes([]Image{first, k.Take()}); own[1] > 1<<14 {
		t.Errorf("one changed byte took %d", own[1])
	}
}

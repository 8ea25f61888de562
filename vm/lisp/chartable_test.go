package lisp

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// TestCharTableRanges checks random ranges, which favour the edges of blocks,
// against a plain list of them; and that the journal takes them all back.
func TestCharTableRanges(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	char := func() rune {
		edge := random.Int32N(4) << levelShift[random.IntN(len(levelShift))]
		return min(max(edge+random.Int32N(3)-1, 0), MaxChar)
	}
	h, journal := NewHeap(30), new(Journal)
	table := NewCharTable(Nil, 0, Nil)
	h.SetJournal(journal)
	var history []CharRange
	want := func(c rune) Value {
		for _, r := range slices.Backward(history) {
			if r.From <= c && c <= r.To {
				return r.Value
			}
		}
		return Nil
	}
	for range 200 {
		r := CharRange{char(), char(), []Value{Nil, T, Int(1)}[random.IntN(3)]}
		h.SetRange(table, r.From, r.To, r.Value)
		history = append(history, r)
		if random.IntN(10) == 0 {
			h.Compact(table, h.Eq)
		}
		for range 20 {
			if c := char(); table.Get(c) != want(c) {
				t.Fatalf("after %d ranges, character %#x is wrong", len(history), c)
			}
		}
		for r := range table.Copy().Ranges {
			if want(r.From) != r.Value || want(r.To) != r.Value || want(r.From-1) == r.Value || want(r.To+1) == r.Value {
				t.Fatalf("after %d ranges, %#x-%#x is no whole run", len(history), r.From, r.To)
			}
		}
	}
	journal.Seek(0)
	if same, _ := h.Equal(table.Value(), NewCharTable(Nil, 0, Nil).Value()); !same {
		t.Error("the journal did not restore the empty table")
	}
}

package image

import (
	"bytes"
	"testing"

	"elcdbg/vm/lisp"
)

// everyKind is an image with a record of each kind.
const everyKind = `S [1 0 0 0] [110 105 108]
S [3 16 8 18] [101 113]
S [7 20 22 2] [120]
S [1 24 26 28] [121]
c [30 32] []
s [] [57 57]
v [] []
v [10 34] []
P [1 3 0 10] [102]
m [1 3 8] [233 97]
f [1 10 12 1] []
h [2 0 3 10 36] []
C [2 0 0 3 5 195 245 38] []
o [7 30] []
O [-1] []
u [0 0 3] [117]
r [2 8] []
p [] [49 46 53]
x [2] []
y [] [122]
R [61 10 0 12 14 38] []
`

type plainMaker struct{}

func (plainMaker) Subr(name string, least, most int) *lisp.Subr {
	return &lisp.Subr{Name: name, Min: least, Max: most}
}

func (plainMaker) Opaque(typ lisp.Value, _ string) lisp.Value { return typ }

// FuzzImage checks that whatever a program posing as Emacs writes is refused or
// decodes whole, and that damage to its copy in the cache is seen.
func FuzzImage(f *testing.F) {
	if _, err := pack([]byte(everyKind)); err != nil {
		f.Fatal(err)
	}
	f.Add([]byte(everyKind), uint(40), []byte{0xff})
	f.Fuzz(func(t *testing.T, lines []byte, at uint, damage []byte) {
		img, err := pack(lines)
		if err != nil {
			return
		}
		cached := img.marshal()
		damaged := bytes.Clone(cached)
		at %= uint(len(cached))
		copy(damaged[at:], damage)
		if unmarshal(damaged[:at]) != nil || unmarshal(damaged) != nil && !bytes.Equal(damaged, cached) {
			t.Fatalf("damage at byte %d went unseen", at)
		}

		img = unmarshal(cached)
		img.Release()
		img.Primitives()
		heap := lisp.NewHeap(img.Version())
		decoder := img.Attach(heap, plainMaker{})
		for i := range img.len() - 1 {
			heap.Preview(decoder.decode(ref(2*i)), 200)
		}
		for _, s := range decoder.symbols {
			heap.Cell(s.Base(), lisp.ValueCell)
		}
	})
}

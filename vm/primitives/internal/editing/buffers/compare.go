package buffers

import (
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"

	"elcdbg/vm"
)

// compareTexts returns the edits, in order, that turn one text into another. The
// library gives up in the middle of texts that differ much, so what it leaves in
// one piece is compared again.
func compareTexts(m *vm.Machine, old, new []rune) (edits []lcs.Diff, err error) {
	todo := []lcs.Diff{{End: len(old), ReplEnd: len(new)}}
	for len(todo) > 0 && err == nil {
		whole := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		for _, part := range slices.Backward(lcs.DiffRunes(old[whole.Start:whole.End], new[whole.ReplStart:whole.ReplEnd])) {
			part = lcs.Diff{
				Start: whole.Start + part.Start, End: whole.Start + part.End,
				ReplStart: whole.ReplStart + part.ReplStart, ReplEnd: whole.ReplStart + part.ReplEnd,
			}
			if part == whole {
				edits = append(edits, part)
			} else {
				todo = append(todo, part)
			}
		}
		err = m.Poll()
	}
	return edits, err
}

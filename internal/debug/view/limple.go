package view

import (
	"slices"

	"elcdbg/disasm"
	"elcdbg/internal/base/phrase"
)

// Limple is a code object as the native compiler first sees it.
type Limple struct {
	Lines []LimpleLine // in pc order
	// Current is the index in Lines of what runs next, or -1. A discard has no
	// line, so there it is that of the instruction after.
	Current int
	Problem string // why there are no Lines
}

// LimpleLine is one instruction of LIMPLE.
type LimpleLine struct {
	Block   string // set on the first line of a block
	PC      int    // of the byte-code that it comes from; -1 where arguments are taken in
	Text    string
	Targets []string // the blocks that it leads to
}

// viewLimple returns nil unless LIMPLE is switched on.
func (w Viewer) viewLimple(listing *disasm.Listing) *Limple {
	if !w.Limple {
		return nil
	}
	view := &Limple{Current: -1}
	blocks, err := listing.Limple(w.Preview)
	if err != nil {
		view.Problem = err.Error()
	}
	for _, block := range blocks {
		for i, in := range block.Instructions {
			view.Lines = append(view.Lines, LimpleLine{phrase.Unless(i > 0, block.Name), in.PC, in.Text, in.Targets})
		}
	}
	return view
}

// LineAt returns the index of the first line from a pc on, or -1.
func (l *Limple) LineAt(pc int) int {
	return slices.IndexFunc(l.Lines, func(line LimpleLine) bool { return line.PC >= pc })
}

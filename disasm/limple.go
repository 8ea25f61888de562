package disasm

import (
	"fmt"

	"elcdbg/disasm/internal/limple"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

type (
	// LimpleBlock is a basic block of LIMPLE, under the name that Emacs gives it.
	LimpleBlock = limple.Block
	// LimpleInstruction is one step of LIMPLE, with the pc that it comes from.
	LimpleInstruction = limple.Instruction
)

// Limple returns the code as Emacs's native compiler first sees it, with the
// blocks in pc order and each constant printed by spell. Code with a Fault or an
// obsolete instruction has no such form, and the error says why.
func (l *Listing) Limple(spell func(lisp.Value) string) ([]LimpleBlock, error) {
	if l.Fault != nil {
		return nil, fmt.Errorf("no LIMPLE, as the code fails verification: %w", l.Fault)
	}
	s, count := l.shape(), len(l.Lines)
	f := &limple.Function{
		Instructions: make([]bytecode.Instruction, count), Depths: make([]int, count), IsTarget: make([]bool, count),
		Version: l.version, Constants: l.Constants, Spell: spell,
		Required: s.required, Positional: s.positional, Rest: s.rest,
	}
	for i, line := range l.Lines {
		f.Instructions[i], f.Depths[i], f.IsTarget[i] = line.Instruction, line.Depth, line.Label > 0
	}
	blocks, err := limple.Translate(f)
	if err != nil {
		return nil, fmt.Errorf("no LIMPLE: %w", err)
	}
	return blocks, nil
}

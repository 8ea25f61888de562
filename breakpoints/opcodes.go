package breakpoints

import (
	"cmp"
	"fmt"

	"elcdbg/internal/base/near"
	"elcdbg/vm/bytecode"
)

// Opcodes returns the operations whose mnemonics match a glob. That there are
// none is an error, which offers what may have been meant.
func Opcodes(glob string) (ops []bytecode.Op, err error) {
	var mnemonics []string
	suggestion := ""
	for _, op := range bytecode.Ops() {
		if (Spec{Kind: Opcode, Name: glob}).MatchesOpcode(op.String()) {
			ops = append(ops, op)
		} else if (op.Function() == glob || op.String() == glob+"-OBSOLETE") && suggestion == "" {
			suggestion = "; did you mean " + op.String() + "?"
		}
		mnemonics = append(mnemonics, op.String())
	}
	if ops == nil {
		return nil, fmt.Errorf("no opcode is called %s%s", glob, cmp.Or(suggestion, near.Suggestion(glob, mnemonics)))
	}
	return ops, nil
}

package oracle_test

import (
	"slices"
	"strings"
	"testing"

	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// neverFail are the opcodes that stand for a function which takes any arguments.
var neverFail = strings.Fields(`symbolp consp stringp listp eq not cons list1 list2 list3 list4 listN
	car-safe cdr-safe numberp integerp point point-max point-min following-char preceding-char
	current-column eolp eobp bolp bobp current-buffer widen interactive-p-OBSOLETE`)

// TestEveryOpcodeHasCases checks each encoding of each opcode, and that the opcodes
// which stand for functions are also in cases that fail.
func TestEveryOpcodeHasCases(t *testing.T) {
	for _, version := range oracle.Versions {
		var used [256]bool
		failing := map[bytecode.Op]bool{}
		for _, source := range oracle.Sources("forms") {
			if !strings.HasPrefix(source.Name, "opcodes") {
				continue
			}
			reader := must(loader.OpenFile(source.Compiled(version), nil))(t).Reader(lisp.NewHeap(version))
			for _, c := range must(source.Cases(version))(t) {
				for _, in := range instructions(must(reader.Read())(t).Nth(2)) {
					used[in.Raw] = true
					failing[in.Op] = failing[in.Op] || strings.HasPrefix(c.Compiled, "!!")
				}
			}
		}
		for raw := range used {
			code, _ := bytecode.Decode([]byte{byte(raw), 0, 0})
			switch in := code[0]; {
			case !in.ValidIn(version):
			case !used[raw]:
				t.Errorf("Emacs %d: opcode %d (%s) is in no case", version, raw, in.Op)
			case in.Op.Function() != "" && !failing[in.Op] && !slices.Contains(neverFail, in.Op.String()):
				t.Errorf("Emacs %d: opcode %d (%s) is in no failing case", version, raw, in.Op)
			}
		}
	}
}

// instructions returns the code of a function and of those among its constants.
func instructions(v lisp.Value) []bytecode.Instruction {
	if v.Func() == nil {
		return nil
	}
	all, _ := bytecode.Decode(v.Slots()[lisp.FuncCode].Str().Bytes())
	for _, constant := range v.Slots()[lisp.FuncConstants].Slots() {
		all = append(all, instructions(constant)...)
	}
	return all
}

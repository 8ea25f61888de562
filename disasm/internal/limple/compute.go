package limple

import (
	"strconv"

	"elcdbg/vm/bytecode"
)

// helpers names the C functions that operations on the binding stack call.
var helpers = map[bytecode.Op]string{
	bytecode.SaveExcursion:     "record_unwind_protect_excursion",
	bytecode.SaveCurrentBuffer: "record_unwind_current_buffer",
	bytecode.SaveRestriction:   "helper_save_restriction",
}

// variadic holds the functions with an opcode that take any number of arguments,
// and so get them by reference.
var variadic = map[string]bool{
	"+": true, "-": true, "*": true, "/": true, "max": true, "min": true,
	"=": true, "<": true, ">": true, "<=": true, ">=": true,
	"concat": true, "insert": true, "list": true, "nconc": true,
}

// compute rewrites an instruction after which the next one runs.
func (t *translator) compute(in bytecode.Instruction) {
	n, depth := int(in.Operand), t.Depths[t.index]
	base := depth - in.Pops()
	result := slot(base)
	switch in.Op {
	case bytecode.Discard, bytecode.DiscardN:
	case bytecode.Constant:
		t.emit("setimm", result, t.immediate(t.Constants[n]))
	case bytecode.Dup, bytecode.StackRef:
		t.emit("set", result, t.down(n))
	case bytecode.StackSet, bytecode.DiscardNPreserveTOS:
		t.emit("set", t.down(n), t.down(0))
	case bytecode.VarRef:
		t.emit("set", result, form("call", "symbol-value", t.immediate(t.Constants[n])))
	case bytecode.VarSet:
		t.emit("call", "set_internal", t.immediate(t.Constants[n]), t.down(0))
	case bytecode.VarBind:
		t.emit("call", "specbind", t.immediate(t.Constants[n]), t.down(0))
	case bytecode.Unbind:
		t.emit("call", "helper_unbind_n", strconv.Itoa(n))
	case bytecode.UnwindProtect:
		t.emit("call", "helper_unwind_protect", t.down(0))
	case bytecode.SaveExcursion, bytecode.SaveCurrentBuffer, bytecode.SaveRestriction:
		t.emit("call", helpers[in.Op])
	case bytecode.PopHandler:
		t.emit("pop-handler")
	case bytecode.List1, bytecode.List2, bytecode.List3, bytecode.List4:
		for item, tail := depth-1, "nil"; item >= base; item, tail = item-1, slot(item) {
			t.emit("set", slot(item), form("call", "cons", slot(item), tail))
		}
	default:
		t.emit("set", result, call(in.Op, base, depth))
	}
}

// call spells the call that op makes of the slots from base up to depth.
func call(op bytecode.Op, base, depth int) string {
	words := []string{"call", op.Function()}
	for n := base; n < depth; n++ {
		words = append(words, slot(n))
	}
	switch {
	case op == bytecode.Call:
		words[0], words[1] = "callref", "funcall"
	case op == bytecode.Negate:
		words[1] = "negate"
	case op == bytecode.Not:
		words = []string{"call", "eq", slot(base), "nil"}
	case op == bytecode.IndentTo:
		words = append(words, "nil")
	case variadic[op.Function()]:
		words[0] = "callref"
	}
	return form(words...)
}

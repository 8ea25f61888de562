package limple

import (
	"elcdbg/internal/base/since"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// leave rewrites an instruction that ends a block, and reports whether it is one.
func (t *translator) leave(in bytecode.Instruction) bool {
	switch in.Op {
	case bytecode.Return:
		t.emit("return", t.down(0))
	case bytecode.Goto:
		t.branch("jump", t.destination(in))
	case bytecode.GotoIfNil, bytecode.GotoIfNilElsePop:
		next := t.next()
		t.ifEq(t.down(0), "nil", t.destination(in), next)
	case bytecode.GotoIfNotNil, bytecode.GotoIfNotNilElsePop:
		next := t.next()
		t.ifEq(t.down(0), "nil", next, t.destination(in))
	case bytecode.PushCatch:
		t.pushHandler("catcher", in)
	case bytecode.PushConditionCase:
		t.pushHandler("condition-case", in)
	case bytecode.Switch:
		t.cases(t.Constants[t.Instructions[t.index-1].Operand].HashTable())
	default:
		return false
	}
	return true
}

func (t *translator) ifEq(a, b string, same, different *block) {
	t.branch("cond-jump "+a+" "+b, same, different)
}

// destination returns the block that a goto leads to. A way backwards passes
// through a latch, where a loop lets Emacs collect garbage or quit.
func (t *translator) destination(in bytecode.Instruction) *block {
	target := t.blockAt(t.indexOf(int(in.Operand)))
	if in.Operand > in.PC {
		return target
	}
	latch := t.numbered("_latch")
	t.within(latch, func() {
		t.emit("call", "comp-maybe-gc-or-quit")
		t.branch("jump", target)
	})
	return latch
}

// pushHandler leads to the guarded code, and to the handler through a block that
// fetches what was thrown.
func (t *translator) pushHandler(kind string, in bytecode.Instruction) {
	body := t.next()
	handler := t.blockAt(t.indexOf(int(in.Operand)))
	fetch := t.numbered("")
	t.branch("push-handler "+kind+" "+t.down(0), fetch, body)
	t.within(fetch, func() {
		t.emit("fetch-handler", t.down(0))
		t.branch("jump", handler)
	})
}

// cases rewrites a switch as a chain of comparisons, a block for each.
func (t *translator) cases(table *lisp.HashTable) {
	if !t.dropsSwitch(table) {
		test, left := table.Test().Name(), table.Count()
		for key, pc := range table.All {
			match := t.blockAt(t.indexOf(pc.Int()))
			if left--; left == 0 {
				t.compare(test, key, match, t.next())
				break
			}
			link := t.numbered("")
			t.compare(test, key, match, link)
			t.current = link
		}
	}
	// Before a label, Emacs adds this even after a comparison, where nothing gets to it.
	if t.IsTarget[t.index+1] || table.Count() == 0 {
		t.branch("jump", t.next())
	}
}

// dropsSwitch reports whether Emacs leaves a switch out, because every key leads
// where a miss does. Emacs 28 does so, wrongly, whenever all lead to one place.
func (t *translator) dropsSwitch(table *lisp.HashTable) bool {
	targets := map[int]bool{}
	for _, pc := range table.All {
		targets[t.indexOf(pc.Int())] = true
	}
	return len(targets) <= 1 && (targets[t.index+1] || t.Version < since.SwitchKeptInLimple)
}

func (t *translator) compare(test string, key lisp.Value, match, miss *block) {
	if test == "eq" {
		t.ifEq(t.down(1), t.immediate(key), match, miss)
		return
	}
	t.emit("set", "$scratch", form("call", test, t.down(1), t.immediate(key)))
	t.ifEq("$scratch", "nil", miss, match)
}

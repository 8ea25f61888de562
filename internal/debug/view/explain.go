package view

import (
	"fmt"
	"slices"
	"strings"

	"elcdbg/internal/base/phrase"
	"elcdbg/internal/debug/inspect"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// operandRoles names the slots that a frame's instruction uses.
func operandRoles(f vm.Frame) map[int]string {
	in, top := f.Code.Instructions()[f.Index], len(f.Stack)-1
	first := len(f.Stack) - in.Pops()
	roles := map[int]string{}
	before, _, _ := strings.Cut(in.Op.Picture(), "→")
	words := strings.Fields(before)
	for slot := first; slot <= top; slot++ {
		switch {
		case in.Op == bytecode.Call && slot == first:
			roles[slot] = "function"
		case in.Op == bytecode.Call:
			roles[slot] = fmt.Sprintf("arg %d", slot-first)
		case in.Op == bytecode.DiscardN || in.Op == bytecode.Discard || in.Op == bytecode.DiscardNPreserveTOS && slot < top:
			roles[slot] = "dropped"
		case len(words) == in.Pops() && len(words[slot-first]) > 1 && !strings.Contains(before, "…"):
			roles[slot] = words[slot-first]
		default:
			roles[slot] = "operand"
		}
	}
	switch in.Op {
	case bytecode.StackRef, bytecode.Dup:
		roles[top-int(in.Operand)] = "copied"
	case bytecode.StackSet:
		roles[top-int(in.Operand)] = "replaced"
	}
	return roles
}

// nextJump returns the pc that a frame's instruction is about to jump to, if it is.
func (w Viewer) nextJump(f vm.Frame) (pc int, jumps bool) {
	in, top := f.Code.Instructions()[f.Index], len(f.Stack)-1
	switch in.Op {
	case bytecode.Goto:
		jumps = true
	case bytecode.GotoIfNil, bytecode.GotoIfNilElsePop:
		jumps = f.Stack[top].IsNil()
	case bytecode.GotoIfNotNil, bytecode.GotoIfNotNilElsePop:
		jumps = f.Stack[top].IsTrue()
	case bytecode.Switch:
		// A table with a test of its own runs Lisp. If that fails, so will the switch.
		_ = w.Look(func() (err error) {
			var target lisp.Value
			if table := f.Stack[top].HashTable(); table != nil {
				target, jumps, err = w.M.GetHash(table, f.Stack[top-1])
			}
			pc = target.Int()
			return err
		})
		return pc, jumps
	}
	return int(in.Operand), jumps
}

// explain says what the frame at an index does next, with the real values.
func (w Viewer) explain(frame int) string {
	f := w.M.Frame(frame)
	if f.Kind != vm.CodeFrame {
		kind := map[vm.FrameKind]string{vm.PrimitiveFrame: "primitive ", vm.InterpretedFrame: "interpreted "}[f.Kind]
		return kind + "call " + w.spellCall(w.FrameName(f), f.Args)
	}
	in := f.Code.Instructions()[f.Index]
	e := explainer{w, f, in, f.Stack[len(f.Stack)-in.Pops():]}
	for _, explain := range []func() string{e.stack, e.variable, e.flow, e.arithmetic, e.slot} {
		if text := explain(); text != "" {
			return in.Op.String() + ": " + text
		}
	}
	if in.Op.Function() != "" {
		return in.Op.String() + ": " + w.spellCall(in.Op.Function(), e.operands) + e.result()
	}
	return in.Op.String() + ": " + in.Op.Help()
}

func (w Viewer) spellCall(function string, args []lisp.Value) string {
	const most = 12
	words := []string{function}
	for _, v := range args[:min(most, len(args))] {
		word := w.PreviewUpTo(v, inspect.BriefPreview)
		if v.IsCons() || v.IsSymbol() && !w.M.Symbol(v).Has(lisp.Constant) {
			word = "'" + word
		}
		words = append(words, word)
	}
	return "(" + strings.Join(words, " ") + phrase.Unless(len(args) <= most, " …") + ")"
}

// An explainer's methods each know some instructions, and give "" for the rest.
type explainer struct {
	Viewer
	f        vm.Frame
	in       bytecode.Instruction
	operands []lisp.Value
}

// say is Sprintf that prints Lisp values.
func (e explainer) say(format string, args ...any) string {
	printed := slices.Clone(args)
	for i, arg := range args {
		if v, ok := arg.(lisp.Value); ok {
			printed[i] = e.PreviewUpTo(v, inspect.BriefPreview)
		}
	}
	return fmt.Sprintf(format, printed...)
}

func (e explainer) slotName(slot int) string {
	for _, l := range e.Locals(e.f) {
		if l.Slot == slot {
			return l.Name
		}
	}
	return fmt.Sprintf("$%d", slot)
}

func (e explainer) stack() string {
	top := len(e.f.Stack) - 1
	slot := top - int(e.in.Operand)
	switch e.in.Op {
	case bytecode.StackRef, bytecode.Dup:
		return e.say("pushes a copy of %s, %s", e.slotName(slot), e.f.Stack[slot])
	case bytecode.StackSet:
		return e.say("sets %s to %s (was %s)", e.slotName(slot), e.f.Stack[top], e.f.Stack[slot])
	case bytecode.Discard:
		return e.say("drops %s", e.f.Stack[top])
	case bytecode.DiscardN:
		return e.say("drops %d items", e.in.Operand)
	case bytecode.DiscardNPreserveTOS:
		return e.say("keeps %s and drops the %d under it", e.f.Stack[top], e.in.Operand)
	case bytecode.Constant:
		return e.say("pushes %s", inspect.ConstantsOf(e.f)[e.in.Operand])
	}
	return ""
}

func (e explainer) variable() string {
	if e.in.Op == bytecode.Unbind {
		var undone []string
		for _, b := range e.Bindings() {
			if b.Frame < e.M.Depth() && e.M.Frame(b.Frame).Bindings <= e.f.Bindings && len(undone) < int(e.in.Operand) {
				view := e.viewBinding(b)
				undone = append(undone, view.Name+phrase.Unless(view.Kind != Variable, " (back to "+view.Shadows+")"))
			}
		}
		return phrase.Unless(len(undone) == 0, "undoes "+strings.Join(undone, ", "))
	}
	if e.in.Op.Operand() != bytecode.VariableOperand {
		return ""
	}
	name := inspect.ConstantsOf(e.f)[e.in.Operand]
	symbol := e.M.AsSymbol(name)
	if symbol == nil {
		return ""
	}
	now := e.M.ValueIn(symbol, e.M.Buffer())
	switch {
	case e.in.Op == bytecode.VarSet:
		return e.say("sets %s to %s (was %s)", name, e.operands[0], now)
	case e.in.Op == bytecode.VarBind:
		return e.say("binds %s to %s, shadowing %s", name, e.operands[0], now)
	case now == lisp.Unbound:
		return e.say("will fail, as %s has no value", name)
	}
	return e.say("pushes %s, %s", now, e.WhichValue(symbol)) + phrase.Unless(e.M.IsLetBound(symbol.Base()), ", which nothing binds")
}

func (e explainer) flow() string {
	switch e.in.Op {
	case bytecode.Call:
		return "calls " + e.spellCall(e.PreviewUpTo(e.operands[0], inspect.BriefPreview), e.operands[1:])
	case bytecode.Return:
		return e.say("returns %s", e.operands[0])
	case bytecode.Goto:
		return e.say("jumps to pc %d", e.in.Operand)
	case bytecode.GotoIfNil, bytecode.GotoIfNotNil, bytecode.GotoIfNilElsePop, bytecode.GotoIfNotNilElsePop:
		test := e.say("%s is not nil", e.operands[0])
		if e.operands[0].IsNil() {
			test = "the value is nil"
		}
		if pc, jumps := e.nextJump(e.f); jumps {
			return e.say("%s, so jumps to pc %d", test, pc)
		}
		return test + ", so does not jump"
	case bytecode.Switch:
		if pc, jumps := e.nextJump(e.f); jumps {
			return e.say("the key %s matches, so jumps to pc %d", e.operands[0], pc)
		}
		return e.say("no key matches %s, so does not jump", e.operands[0])
	case bytecode.PushCatch:
		return e.say("a throw to %s will land at pc %d", e.operands[0], e.in.Operand)
	case bytecode.PushConditionCase:
		return e.say("an error of %s will land at pc %d", e.operands[0], e.in.Operand)
	case bytecode.UnwindProtect:
		return e.say("%s will run on the way out", e.operands[0])
	}
	return ""
}

func (e explainer) arithmetic() string {
	words := map[bytecode.Op]string{
		bytecode.Plus: "adds %s and %s", bytecode.Diff: "subtracts %[2]s from %[1]s",
		bytecode.Mult: "multiplies %s by %s", bytecode.Quo: "divides %s by %s",
	}[e.in.Op]
	if words == "" {
		return ""
	}
	return e.say(words, e.operands[0], e.operands[1]) + e.result()
}

// slot names the slot of a record that aref or aset uses.
func (e explainer) slot() string {
	if e.in.Op != bytecode.Aref && e.in.Op != bytecode.Aset {
		return ""
	}
	record, index := e.operands[0], e.operands[1]
	typeName, slots := e.SlotNames(record)
	if !index.IsNatural() || index.Int() == 0 || index.Int() >= len(slots) {
		return ""
	}
	what := e.say("%s slot %d, %s", typeName, index.Int(), slots[index.Int()])
	if e.in.Op == bytecode.Aset {
		return e.say("sets %s, to %s", what, e.operands[2])
	}
	return e.say("reads %s → %s", what, record.Slots()[index.Int()])
}

// result tries an instruction whose function is sure to be quick and to run no Lisp.
func (e explainer) result() (text string) {
	op := e.in.Op
	switch {
	case op >= bytecode.Symbolp && op <= bytecode.Eq, op >= bytecode.Not && op <= bytecode.Cdr, op == bytecode.Aref,
		op >= bytecode.Sub1 && op <= bytecode.Point, op >= bytecode.PointMax && op <= bytecode.PrecedingChar,
		op >= bytecode.Eolp && op <= bytecode.Bobp, op == bytecode.CarSafe || op == bytecode.CdrSafe,
		op >= bytecode.Quo && op <= bytecode.Integerp:
	default:
		return ""
	}
	err := e.Look(func() error {
		v, err := e.M.CallPrimitive(op.Function(), e.operands...)
		text = e.say(" → %s", v)
		return err
	})
	if err != nil {
		return " signals " + err.Error()
	}
	return text
}

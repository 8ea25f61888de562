package vm

import (
	"math/bits"

	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// sprint runs fused runs, from the top frame down to the one at entry, for as long
// as they meet only common cases. It stops before any other, and before the clock
// that schedule chose, so that step alone has to know about errors, the journal and
// the debugger. It leaves the same state and clock as step would.
//
// The inner loop keeps its state in registers. A case that calls out saves that
// state first and starts the outer loop again.
//
//nolint:gocyclo,cyclop,funlen,gocognit,maintidx // one switch, for speed
func (m *Machine) sprint(entry int) error {
resume:
	for {
		f := m.topFrame()
		if f.code.runs == nil || m.Noting() || m.interrupt.Load() {
			return nil
		}
		stack := lisp.WindowOn(m.stack[f.base:])
		from := sources{stack, f.constants}
		run, fuel := &f.code.runs[f.ip], m.nextClock-m.clock
		for {
			var holds bool
			if fuel -= int64(run.cost); fuel < 0 {
				goto giveUp
			}
			switch run.op {
			case opMove:
				*stack.At(run.dst) = from.get(run.a)
			case opMove2:
				*stack.At(run.dst), *stack.At(run.dst + 1) = from.get(run.a), from.get(run.b)
			case opSkip:
			case bytecode.Goto:
				*run.taken++
				run = run.target
				continue

			case opTest:
				holds = from.get(run.a).IsTrue()
				goto tested
			case bytecode.Not:
				holds = from.get(run.a).IsNil()
				goto tested
			case bytecode.Consp:
				holds = from.get(run.a).IsCons()
				goto tested
			case bytecode.Listp:
				holds = from.get(run.a).IsList()
				goto tested
			case bytecode.Stringp:
				holds = from.get(run.a).IsString()
				goto tested
			case bytecode.Integerp:
				holds = from.get(run.a).IsInteger()
				goto tested
			case bytecode.Numberp:
				holds = from.get(run.a).IsNumber()
				goto tested
			case bytecode.Symbolp:
				holds = m.Bare(from.get(run.a)).IsSymbol()
				goto tested
			case bytecode.Eq:
				holds = m.Bare(from.get(run.a)) == m.Bare(from.get(run.b))
				goto tested
			case bytecode.Lss:
				if a, b := from.get(run.a), from.get(run.b); a.IsFixnum() && b.IsFixnum() {
					holds = a.Int64() < b.Int64()
					goto tested
				}
				goto floats
			case bytecode.Gtr:
				if a, b := from.get(run.a), from.get(run.b); a.IsFixnum() && b.IsFixnum() {
					holds = a.Int64() > b.Int64()
					goto tested
				}
				goto floats
			case bytecode.Leq:
				if a, b := from.get(run.a), from.get(run.b); a.IsFixnum() && b.IsFixnum() {
					holds = a.Int64() <= b.Int64()
					goto tested
				}
				goto floats
			case bytecode.Geq:
				if a, b := from.get(run.a), from.get(run.b); a.IsFixnum() && b.IsFixnum() {
					holds = a.Int64() >= b.Int64()
					goto tested
				}
				goto floats
			case bytecode.Eqlsign:
				if a, b := from.get(run.a), from.get(run.b); a.IsFixnum() && b.IsFixnum() {
					holds = a == b
					goto tested
				}
				goto floats

			case bytecode.Add1:
				a := from.get(run.a)
				if !a.IsFixnum() || a.Int64() == lisp.MaxFixnum {
					goto giveUp
				}
				*stack.At(run.dst) = lisp.Int(a.Int64() + 1)
			case bytecode.Sub1:
				a := from.get(run.a)
				if !a.IsFixnum() || a.Int64() == lisp.MinFixnum {
					goto giveUp
				}
				*stack.At(run.dst) = lisp.Int(a.Int64() - 1)
			case bytecode.Negate:
				a := from.get(run.a)
				if !a.IsFixnum() || a.Int64() == lisp.MinFixnum {
					goto giveUp
				}
				*stack.At(run.dst) = lisp.Int(-a.Int64())
			case bytecode.Plus:
				a, b := from.get(run.a), from.get(run.b)
				if !a.IsFixnum() || !b.IsFixnum() || !lisp.FitsFixnum(a.Int64()+b.Int64()) {
					goto floats
				}
				*stack.At(run.dst) = lisp.Int(a.Int64() + b.Int64())
			case bytecode.Diff:
				a, b := from.get(run.a), from.get(run.b)
				if !a.IsFixnum() || !b.IsFixnum() || !lisp.FitsFixnum(a.Int64()-b.Int64()) {
					goto floats
				}
				*stack.At(run.dst) = lisp.Int(a.Int64() - b.Int64())
			case bytecode.Mult:
				a, b := from.get(run.a), from.get(run.b)
				if !a.IsFixnum() || !b.IsFixnum() || !productFits(a.Int64(), b.Int64()) {
					goto floats
				}
				*stack.At(run.dst) = lisp.Int(a.Int64() * b.Int64())
			case bytecode.Quo:
				a, b := from.get(run.a), from.get(run.b)
				if !a.IsFixnum() || !b.IsFixnum() || b.Int64() <= 0 {
					goto floats
				}
				*stack.At(run.dst) = lisp.Int(a.Int64() / b.Int64())
			case bytecode.Rem:
				a, b := from.get(run.a), from.get(run.b)
				if !a.IsFixnum() || !b.IsFixnum() || b.Int64() <= 0 {
					goto giveUp
				}
				*stack.At(run.dst) = lisp.Int(a.Int64() % b.Int64())
			case bytecode.Max, bytecode.Min:
				a, b := from.get(run.a), from.get(run.b)
				if !a.IsFixnum() || !b.IsFixnum() {
					goto giveUp
				}
				if (b.Int64() > a.Int64()) == (run.op == bytecode.Max) {
					a = b
				}
				*stack.At(run.dst) = a

			case bytecode.Car:
				a := from.get(run.a)
				if !a.IsList() {
					goto giveUp
				}
				*stack.At(run.dst) = a.Car()
			case bytecode.Cdr:
				a := from.get(run.a)
				if !a.IsList() {
					goto giveUp
				}
				*stack.At(run.dst) = a.Cdr()
			case bytecode.CarSafe:
				*stack.At(run.dst) = from.get(run.a).Car()
			case bytecode.CdrSafe:
				*stack.At(run.dst) = from.get(run.a).Cdr()
			case bytecode.Nth:
				n, list := from.get(run.a), from.get(run.b)
				if !isShortIndex(n) {
					goto giveUp
				}
				if list = shortTail(n.Int(), list); !list.IsList() {
					goto giveUp
				}
				*stack.At(run.dst) = list.Car()
			case bytecode.Cons:
				*stack.At(run.dst) = lisp.Cons(from.get(run.a), from.get(run.b))
			case bytecode.List1:
				*stack.At(run.dst) = lisp.Cons(from.get(run.a), lisp.Nil)
			case bytecode.Setcar:
				a, v := from.get(run.a), from.get(run.b)
				if !a.IsCons() {
					goto giveUp
				}
				lisp.InitCar(a, v)
				*stack.At(run.dst) = v
			case bytecode.Setcdr:
				a, v := from.get(run.a), from.get(run.b)
				if !a.IsCons() {
					goto giveUp
				}
				lisp.InitCdr(a, v)
				*stack.At(run.dst) = v
			case bytecode.Aref:
				array, i := from.get(run.a), from.get(run.b)
				if slot := element(array, i); slot != nil {
					*stack.At(run.dst) = *slot
				} else if s := array.Str(); s != nil && i.IsNatural() && i.Int() < s.Len() {
					*stack.At(run.dst) = lisp.Int(s.At(i.Int()))
				} else {
					goto giveUp
				}
			case bytecode.Aset:
				slot, v := element(from.get(run.a), from.get(run.b)), from.get(run.c)
				if slot == nil {
					goto giveUp
				}
				*slot, *stack.At(run.dst) = v, v

			case bytecode.VarRef:
				s := m.Symbol(*from[1].At(int32(run.b)))
				if s == nil {
					goto giveUp
				}
				v := *s.Raw(lisp.ValueCell)
				if s.Has(lisp.Indirect) {
					v = m.ValueIn(s, m.buffer)
				}
				if v.IsMissing() {
					goto giveUp
				}
				*stack.At(run.dst) = v
			case bytecode.VarSet:
				s := m.Symbol(*from[1].At(int32(run.b)))
				if s == nil || s.Has(lisp.Guarded) {
					goto giveUp
				}
				*s.Raw(lisp.ValueCell) = from.get(run.a)
			case bytecode.VarBind:
				if s := m.Symbol(*from[1].At(int32(run.b))); s == nil || !m.bindPlain(s, from.get(run.a)) {
					goto giveUp
				}
			case bytecode.Unbind:
				if !m.unbindPlain(int(run.b)) {
					goto giveUp
				}

			case bytecode.Switch:
				target := m.switchTarget(f, run.last, from.get(run.a), from.get(run.b))
				if target < 0 {
					goto giveUp
				}
				run = &f.code.runs[target]
				continue
			case bytecode.Call:
				f.ip, m.clock = run.last, m.nextClock-fuel
				args, count := int(f.base+run.dst)+1, int(run.b)
				def := *stack.At(run.dst)
				if s := m.Symbol(def); s != nil {
					def = *s.Raw(lisp.FunctionCell)
				}
				if callee := m.pushPlainCall(def, args, count); callee != nil {
					f, stack = callee, lisp.WindowOn(m.stack[callee.base:])
					from, run = sources{stack, f.constants}, &f.code.runs[0]
					continue
				}
				if err := m.callFromCode(def, args, count); err != nil {
					return err
				}
				continue resume
			case bytecode.Return:
				index := len(m.frames) - 1
				if index <= entry || index < m.leaveDepth || int(f.bindings) != len(m.bindings) {
					goto giveUp
				}
				m.stack[f.args-1] = from.get(run.a)
				m.frames = m.frames[:index]
				f = &m.frames[index-1]
				if f.ip++; f.code.runs == nil {
					m.clock = m.nextClock - fuel
					return nil
				}
				stack = lisp.WindowOn(m.stack[f.base:])
				from, run = sources{stack, f.constants}, &f.code.runs[f.ip]
				continue
			case opOther:
				f.ip, m.clock = run.last, m.nextClock-fuel
				first := int(f.base + run.dst)
				v, err := m.runPrimitive(bytecode.Op(run.a), first, int(run.b))
				if err != nil {
					return err
				}
				m.stack[first] = v
				m.topFrame().ip++
				continue resume
			default:
				goto giveUp
			}
			run = run.next
			continue

		floats:
			{
				x, y, ok := asFloats(from.get(run.a), from.get(run.b))
				if !ok {
					goto giveUp
				}
				switch run.op {
				case bytecode.Plus:
					x += y
				case bytecode.Diff:
					x -= y
				case bytecode.Mult:
					x *= y
				case bytecode.Quo:
					x /= y
				default:
					holds = compareFloats(run.op, x, y)
					goto tested
				}
				*stack.At(run.dst) = m.Float(x)
				run = run.next
				continue
			}

		tested:
			if run.keeps {
				*stack.At(run.dst) = lisp.Bool(holds)
			}
			*run.via++
			if holds == run.sense && run.target != nil {
				*run.taken++
				run = run.target
			} else {
				run = run.next
			}
			continue

		giveUp:
			f.ip, m.clock = run.first, m.nextClock-fuel-int64(run.cost)
			return nil
		}
	}
}

func productFits(a, b int64) bool {
	return bits.Len64(uint64(a^a>>63))+bits.Len64(uint64(b^b>>63)) <= 60
}

// asFloats converts two numbers of which one is a float, if no digit is lost.
func asFloats(a, b lisp.Value) (x, y float64, ok bool) {
	switch {
	case !a.IsFloat():
		return float64(a.Int64()), b.Float(), b.IsFloat() && isExact(a)
	case b.IsFloat():
		return a.Float(), b.Float(), true
	}
	return a.Float(), float64(b.Int64()), isExact(b)
}

func isExact(v lisp.Value) bool { return v.IsFixnum() && v.Int64()<<10>>10 == v.Int64() }

func compareFloats(op bytecode.Op, x, y float64) bool {
	switch op {
	case bytecode.Lss:
		return x < y
	case bytecode.Gtr:
		return x > y
	case bytecode.Leq:
		return x <= y
	case bytecode.Geq:
		return x >= y
	}
	return x == y
}

// element returns the place of an element of a vector or record, or nil.
func element(array, index lisp.Value) *lisp.Value {
	if index.IsFixnum() && (array.Is(lisp.KindVector) || array.Is(lisp.KindRecord)) {
		if slots := array.Slots(); uint(index.Int()) < uint(len(slots)) {
			return &slots[index.Int()]
		}
	}
	return nil
}

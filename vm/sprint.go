package vm

import (
	"math/bits"

	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// sprint runs fused runs, from the top frame down to the one at entry, for as long
// as they meet only common cases. It stops before any other, and before the clock
// that schedule chose, so that step alone has to know about errors, the journal and
// the debugger. It leaves the same state and clock as step would. There is a result
// only if the frame at entry has returned.
//
// Go keeps run and fuel in registers only if no call comes between their uses. So
// whatever needs a call is in detour, or starts the outer loop again.
//
//nolint:gocyclo,cyclop,funlen,gocognit,maintidx // one switch, for speed
func (m *Machine) sprint(entry int) (result lisp.Value, err error) {
	var r runner
resume:
	for {
		r.enter(m, m.topFrame())
		run, fuel := r.frame.code.runAt(r.frame.ip), m.nextClock-m.clock
		if run == nil || m.Journaling() || m.interrupt.Load() {
			return result, nil
		}
		for {
			var holds bool
			if fuel -= int64(run.cost); fuel < 0 {
				goto giveUp
			}
			switch run.op {
			case opMove:
				*r.at(run.dst) = r.get(run.a)
			case opMove2:
				*r.at(run.dst), *r.at(run.dst + lisp.Slot) = r.get(run.a), r.get(run.b)
			case opSkip:
			case bytecode.Goto:
				*run.taken++
				run = run.target
				continue

			case opTest:
				holds = r.get(run.a).IsTrue()
				goto tested
			case bytecode.Not:
				holds = r.get(run.a).IsNil()
				goto tested
			case bytecode.Consp:
				holds = r.get(run.a).IsCons()
				goto tested
			case bytecode.Listp:
				holds = r.get(run.a).IsList()
				goto tested
			case bytecode.Stringp:
				holds = r.get(run.a).IsString()
				goto tested
			case bytecode.Integerp:
				holds = r.get(run.a).IsInteger()
				goto tested
			case bytecode.Numberp:
				holds = r.get(run.a).IsNumber()
				goto tested
			case bytecode.Symbolp:
				holds = m.Bare(r.get(run.a)).IsSymbol()
				goto tested
			case bytecode.Eq:
				holds = m.Bare(r.get(run.a)) == m.Bare(r.get(run.b))
				goto tested
			case bytecode.Lss:
				if a, b := r.get(run.a), r.get(run.b); a.IsFixnum() && b.IsFixnum() {
					holds = a.Int64() < b.Int64()
					goto tested
				}
				goto floats
			case bytecode.Gtr:
				if a, b := r.get(run.a), r.get(run.b); a.IsFixnum() && b.IsFixnum() {
					holds = a.Int64() > b.Int64()
					goto tested
				}
				goto floats
			case bytecode.Leq:
				if a, b := r.get(run.a), r.get(run.b); a.IsFixnum() && b.IsFixnum() {
					holds = a.Int64() <= b.Int64()
					goto tested
				}
				goto floats
			case bytecode.Geq:
				if a, b := r.get(run.a), r.get(run.b); a.IsFixnum() && b.IsFixnum() {
					holds = a.Int64() >= b.Int64()
					goto tested
				}
				goto floats
			case bytecode.Eqlsign:
				if a, b := r.get(run.a), r.get(run.b); a.IsFixnum() && b.IsFixnum() {
					holds = a == b
					goto tested
				}
				goto floats

			case bytecode.Add1:
				a := r.get(run.a)
				if !a.IsFixnum() || a.Int64() == lisp.MaxFixnum {
					goto giveUp
				}
				*r.at(run.dst) = lisp.Int(a.Int64() + 1)
			case bytecode.Sub1:
				a := r.get(run.a)
				if !a.IsFixnum() || a.Int64() == lisp.MinFixnum {
					goto giveUp
				}
				*r.at(run.dst) = lisp.Int(a.Int64() - 1)
			case bytecode.Negate:
				a := r.get(run.a)
				if !a.IsFixnum() || a.Int64() == lisp.MinFixnum {
					goto giveUp
				}
				*r.at(run.dst) = lisp.Int(-a.Int64())
			case bytecode.Plus:
				a, b := r.get(run.a), r.get(run.b)
				if !a.IsFixnum() || !b.IsFixnum() || !lisp.FitsFixnum(a.Int64()+b.Int64()) {
					goto floats
				}
				*r.at(run.dst) = lisp.Int(a.Int64() + b.Int64())
			case bytecode.Diff:
				a, b := r.get(run.a), r.get(run.b)
				if !a.IsFixnum() || !b.IsFixnum() || !lisp.FitsFixnum(a.Int64()-b.Int64()) {
					goto floats
				}
				*r.at(run.dst) = lisp.Int(a.Int64() - b.Int64())
			case bytecode.Mult:
				a, b := r.get(run.a), r.get(run.b)
				if !a.IsFixnum() || !b.IsFixnum() || !productFits(a.Int64(), b.Int64()) {
					goto floats
				}
				*r.at(run.dst) = lisp.Int(a.Int64() * b.Int64())
			case bytecode.Quo:
				a, b := r.get(run.a), r.get(run.b)
				if !a.IsFixnum() || !b.IsFixnum() || b.Int64() <= 0 {
					goto floats
				}
				*r.at(run.dst) = lisp.Int(a.Int64() / b.Int64())
			case bytecode.Rem:
				a, b := r.get(run.a), r.get(run.b)
				if !a.IsFixnum() || !b.IsFixnum() || b.Int64() <= 0 {
					goto giveUp
				}
				*r.at(run.dst) = lisp.Int(a.Int64() % b.Int64())
			case bytecode.Max, bytecode.Min:
				a, b := r.get(run.a), r.get(run.b)
				if !a.IsFixnum() || !b.IsFixnum() {
					goto giveUp
				}
				if (b.Int64() > a.Int64()) == (run.op == bytecode.Max) {
					a = b
				}
				*r.at(run.dst) = a

			case bytecode.Car:
				a := r.get(run.a)
				if !a.IsList() {
					goto giveUp
				}
				*r.at(run.dst) = a.Car()
			case bytecode.Cdr:
				a := r.get(run.a)
				if !a.IsList() {
					goto giveUp
				}
				*r.at(run.dst) = a.Cdr()
			case bytecode.CarSafe:
				*r.at(run.dst) = r.get(run.a).Car()
			case bytecode.CdrSafe:
				*r.at(run.dst) = r.get(run.a).Cdr()
			case bytecode.Nth:
				n, list := r.get(run.a), r.get(run.b)
				if !isShortIndex(n) {
					goto giveUp
				}
				if list = shortTail(n.Int(), list); !list.IsList() {
					goto giveUp
				}
				*r.at(run.dst) = list.Car()
			case bytecode.Memq:
				key, list := m.Bare(r.get(run.a)), r.get(run.b)
				for n := shortList; list.IsCons() && m.Bare(list.Car()) != key; list = list.Cdr() {
					if n--; n == 0 {
						goto giveUp
					}
				}
				if !list.IsList() {
					goto giveUp
				}
				*r.at(run.dst) = list
			case bytecode.Assq:
				key, list := m.Bare(r.get(run.a)), r.get(run.b)
				for n := shortList; list.IsCons() && (!list.Car().IsCons() || m.Bare(list.Car().Car()) != key); list = list.Cdr() {
					if n--; n == 0 {
						goto giveUp
					}
				}
				if !list.IsList() {
					goto giveUp
				}
				*r.at(run.dst) = list.Car()
			case bytecode.Setcar:
				a, v := r.get(run.a), r.get(run.b)
				if !a.IsCons() || m.Noting() {
					goto giveUp
				}
				lisp.InitCar(a, v)
				*r.at(run.dst) = v
			case bytecode.Setcdr:
				a, v := r.get(run.a), r.get(run.b)
				if !a.IsCons() || m.Noting() {
					goto giveUp
				}
				lisp.InitCdr(a, v)
				*r.at(run.dst) = v
			case bytecode.Aref:
				slot := element(r.get(run.a), r.get(run.b))
				if slot == nil {
					goto aside
				}
				*r.at(run.dst) = *slot
			case bytecode.Aset:
				slot, v := element(r.get(run.a), r.get(run.b)), r.get(run.c)
				if slot == nil || m.Noting() {
					goto giveUp
				}
				*slot, *r.at(run.dst) = v, v

			case bytecode.VarRef:
				s := m.Symbol(r.get(run.b))
				if s == nil || s.Has(lisp.Aliased) {
					goto giveUp
				}
				cell := s.Raw(lisp.ValueCell)
				if s.Has(lisp.Localized) && m.buffer != nil {
					if local := m.buffer.Locals.Find(s); local != nil {
						cell = &local.Value
					}
				}
				if cell.IsMissing() {
					goto giveUp
				}
				*r.at(run.dst) = *cell
			case bytecode.VarSet:
				s := m.Symbol(r.get(run.b))
				if s == nil || s.Has(lisp.Guarded) {
					goto giveUp
				}
				*s.Raw(lisp.ValueCell) = r.get(run.a)
			case bytecode.VarBind:
				s, n := m.Symbol(r.get(run.b)), len(m.bindings)
				if s == nil || s.Has(lisp.Guarded) || s.IsDeferred(lisp.ValueCell) ||
					n >= cap(m.bindings) || int64(n+len(m.frames)) >= m.maxBindings.Int64() {
					goto giveUp
				}
				m.bindings = m.bindings[:n+1]
				b, cell := &m.bindings[n], s.Raw(lisp.ValueCell)
				b.kind, b.symbol, b.value, b.buffer = LetBinding, s, *cell, nil
				*cell = r.get(run.a)
			case bytecode.Unbind:
				undone := m.bindings[max(len(m.bindings)-int(run.n), int(r.frame.bindings)):]
				for i := range undone {
					if !undone[i].isPlain() {
						goto giveUp
					}
				}
				for i := len(undone) - 1; i >= 0; i-- {
					*undone[i].symbol.Raw(lisp.ValueCell) = undone[i].value
				}
				m.bindings = m.bindings[:len(m.bindings)-len(undone)]

			case bytecode.Switch:
				key, table := m.Bare(r.get(run.a)), r.get(run.b).HashTable()
				if table == nil || !table.IsSmall() {
					goto aside
				}
				code := r.frame.code
				target := code.caseAt(run.last, table.Glance(key))
				if target < 0 || code.runs[target] == nil {
					goto aside
				}
				code.switched[target]++
				run = code.runs[target]
				continue

			case bytecode.Call, opOther:
				if run.moves > 0 {
					*r.at(run.dst) = r.get(run.a)
				}
				if run.moves > 1 {
					*r.at(run.dst + lisp.Slot) = r.get(run.b)
				}
				if run.moves > 2 {
					*r.at(run.dst + 2*lisp.Slot) = r.get(run.c)
				}
				r.frame.ip, m.clock = run.last, m.nextClock-fuel
				args, count := int(r.frame.base+run.args), int(run.n)
				if run.op == opOther {
					v, err := m.runPrimitive(run.primitive, args, count)
					if err != nil {
						return result, err
					}
					if m.stack[args] = v; m.probe != nil {
						m.noteResult(run.primitive, v)
					}
					m.topFrame().ip++
					continue resume
				}
				def := m.stack[args-1]
				if s := m.Symbol(def); s != nil {
					def = *s.Raw(lisp.FunctionCell)
				}
				if def.Is(lisp.KindFunc) {
					if f := m.pushPlainCall(def.Func(), args, count, toCode); f != nil {
						if m.probe != nil {
							m.noteCall(f.code)
							continue resume
						}
						r.enter(m, f)
						run, fuel = f.code.entry, m.nextClock-m.clock
						continue
					}
				}
				if b := bodyOf(def); b != nil && m.canCall(b, count) {
					err = m.callPlainSubr(b, args, count)
				} else {
					err = m.callFromCode(args, count)
				}
				if err != nil {
					return result, err
				}
				continue resume
			case bytecode.Return:
				index := len(m.frames) - 1
				if index < m.leaveDepth || int(r.frame.bindings) != len(m.bindings) {
					goto giveUp
				}
				if m.probe != nil {
					m.clock = m.nextClock - fuel
					if m.returnProbed(r.get(run.a)); index == entry {
						return m.stack[r.frame.args-1], nil
					}
					m.frames[index-1].ip++
					continue resume
				}
				if m.frames = m.frames[:index]; index == entry {
					m.clock = m.nextClock - fuel
					return r.get(run.a), nil
				}
				m.stack[r.frame.args-1] = r.get(run.a)
				f := &m.frames[index-1]
				f.ip++
				if run = f.code.runAt(f.ip); run == nil {
					m.clock = m.nextClock - fuel
					return result, nil
				}
				r.enter(m, f)
				continue
			case opStep:
				goto giveUp
			default:
				goto aside
			}
			run = run.next
			continue

		floats:
			{
				a, b := r.get(run.a), r.get(run.b)
				x, ok := asFloat(a)
				y, alsoOK := asFloat(b)
				if !ok || !alsoOK || a.IsFixnum() && b.IsFixnum() {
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
				*r.at(run.dst) = m.Float(x)
				run = run.next
				continue
			}

		tested:
			run = r.conclude(run, holds)
			continue

		aside:
			r.run, r.fuel = run, fuel
			run = m.detour(&r, run)
			if fuel = r.fuel; run != nil {
				continue
			}
			run = r.run

		giveUp:
			r.frame.ip, m.clock = run.first, m.nextClock-fuel-int64(run.cost)
			return result, nil
		}
	}
}

// shortList is how far sprint follows a list, which may be circular.
const shortList = 4096

func productFits(a, b int64) bool {
	return bits.Len64(uint64(a^a>>63))+bits.Len64(uint64(b^b>>63)) <= 60
}

// asFloat converts a number, if no digit is lost.
func asFloat(v lisp.Value) (float64, bool) {
	if v.IsFixnum() {
		return float64(v.Int64()), v.Int64()<<10>>10 == v.Int64()
	}
	return v.Float(), v.IsFloat()
}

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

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
// after a call they are read back from memory.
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
	stretch:
		if fuel -= int64(run.cost); fuel < 0 {
			r.frame.ip, m.clock = run.first, m.nextClock-fuel-int64(run.cost)
			return result, nil
		}
		for {
			var holds bool
			var v lisp.Value
			switch run.op {
			case opMove:
				*r.at(run.dst) = r.get(run.a)
			case opMove2:
				*r.at(run.dst), *r.at(run.dst + lisp.Slot) = r.get(run.a), r.get(run.b)
			case opSkip:
			case bytecode.Goto:
				*run.taken++
				run = run.target
				goto stretch

			case opTest:
				holds = r.slot(run.a).IsTrue()
				goto tested
			case bytecode.Not:
				holds = r.slot(run.a).IsNil()
				goto tested
			case bytecode.Consp:
				holds = r.slot(run.a).IsCons()
				goto tested
			case bytecode.Listp:
				holds = r.slot(run.a).IsList()
				goto tested
			case bytecode.Stringp:
				holds = r.slot(run.a).IsString()
				goto tested
			case bytecode.Integerp:
				holds = r.slot(run.a).IsInteger()
				goto tested
			case bytecode.Numberp:
				holds = r.slot(run.a).IsNumber()
				goto tested
			case bytecode.Symbolp:
				holds = m.Bare(r.slot(run.a)).IsSymbol()
				goto tested
			case bytecode.Eq:
				holds = m.Bare(r.get(run.a)) == m.Bare(r.get(run.b))
				goto tested
			case bytecode.Lss:
				if a, b := r.slot(run.a), r.get(run.b); a.IsFixnum() && b.IsFixnum() {
					holds = a.Int64() < b.Int64()
					goto tested
				}
				goto floats
			case bytecode.Gtr:
				if a, b := r.slot(run.a), r.get(run.b); a.IsFixnum() && b.IsFixnum() {
					holds = a.Int64() > b.Int64()
					goto tested
				}
				goto floats
			case bytecode.Leq:
				if a, b := r.slot(run.a), r.get(run.b); a.IsFixnum() && b.IsFixnum() {
					holds = a.Int64() <= b.Int64()
					goto tested
				}
				goto floats
			case bytecode.Geq:
				if a, b := r.slot(run.a), r.get(run.b); a.IsFixnum() && b.IsFixnum() {
					holds = a.Int64() >= b.Int64()
					goto tested
				}
				goto floats
			case bytecode.Eqlsign:
				if a, b := r.slot(run.a), r.get(run.b); a.IsFixnum() && b.IsFixnum() {
					holds = a == b
					goto tested
				}
				goto floats

			case bytecode.Add1:
				a := r.slot(run.a)
				if !a.IsFixnum() || a.Int64() == lisp.MaxFixnum {
					goto giveUp
				}
				*r.at(run.dst) = lisp.Int(a.Int64() + 1)
			case bytecode.Sub1:
				a := r.slot(run.a)
				if !a.IsFixnum() || a.Int64() == lisp.MinFixnum {
					goto giveUp
				}
				*r.at(run.dst) = lisp.Int(a.Int64() - 1)
			case bytecode.Negate:
				a := r.slot(run.a)
				if !a.IsFixnum() || a.Int64() == lisp.MinFixnum {
					goto giveUp
				}
				*r.at(run.dst) = lisp.Int(-a.Int64())
			case bytecode.Plus:
				a, b := r.slot(run.a), r.get(run.b)
				if !a.IsFixnum() || !b.IsFixnum() || !lisp.FitsFixnum(a.Int64()+b.Int64()) {
					goto floats
				}
				*r.at(run.dst) = lisp.Int(a.Int64() + b.Int64())
			case bytecode.Diff:
				a, b := r.slot(run.a), r.get(run.b)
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
				a, b := r.slot(run.a), r.get(run.b)
				if !a.IsFixnum() || !b.IsFixnum() || b.Int64() <= 0 {
					goto floats
				}
				*r.at(run.dst) = lisp.Int(a.Int64() / b.Int64())
			case bytecode.Rem:
				a, b := r.slot(run.a), r.get(run.b)
				if !a.IsFixnum() || !b.IsFixnum() || b.Int64() <= 0 {
					goto giveUp
				}
				*r.at(run.dst) = lisp.Int(a.Int64() % b.Int64())
			case bytecode.Max, bytecode.Min:
				a, b := r.slot(run.a), r.get(run.b)
				if !a.IsFixnum() || !b.IsFixnum() {
					goto giveUp
				}
				if (b.Int64() > a.Int64()) == (run.op == bytecode.Max) {
					a = b
				}
				*r.at(run.dst) = a

			case bytecode.Car:
				a := r.slot(run.a)
				if !a.IsList() {
					goto giveUp
				}
				v = a.Car()
				goto fetched
			case bytecode.Cdr:
				a := r.slot(run.a)
				if !a.IsList() {
					goto giveUp
				}
				v = a.Cdr()
				goto fetched
			case bytecode.CarSafe:
				v = r.slot(run.a).Car()
				goto fetched
			case bytecode.CdrSafe:
				v = r.slot(run.a).Cdr()
				goto fetched
			case bytecode.Nth:
				n, list := r.get(run.a), r.get(run.b)
				if !isShortIndex(n) {
					goto giveUp
				}
				if list = shortTail(n.Int(), list); !list.IsList() {
					goto giveUp
				}
				v = list.Car()
				goto fetched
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
				v = list
				goto fetched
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
				v = list.Car()
				goto fetched
			case bytecode.Cons, bytecode.List1:
				r.run, r.fuel = run, fuel
				v = lisp.Cons(lisp.Nil, lisp.Nil)
				run, fuel = r.run, r.fuel
				if lisp.InitCar(v, r.get(run.a)); run.op == bytecode.Cons {
					lisp.InitCdr(v, r.get(run.b))
				}
				*r.at(run.dst) = v
			case bytecode.Setcar:
				a := r.slot(run.a)
				if v = r.get(run.b); !a.IsCons() || m.Noting() {
					goto giveUp
				}
				lisp.InitCar(a, v)
				*r.at(run.dst) = v
			case bytecode.Setcdr:
				a := r.slot(run.a)
				if v = r.get(run.b); !a.IsCons() || m.Noting() {
					goto giveUp
				}
				lisp.InitCdr(a, v)
				*r.at(run.dst) = v
			case bytecode.Aref:
				slot := element(r.slot(run.a), r.get(run.b))
				if slot == nil {
					goto aside
				}
				*r.at(run.dst) = *slot
			case bytecode.Aset:
				slot := element(r.slot(run.a), r.get(run.b))
				if v = r.get(run.c); slot == nil || m.Noting() {
					goto giveUp
				}
				*slot, *r.at(run.dst) = v, v

			case bytecode.VarRef:
				s := m.Symbol(r.constant(run.b))
				if s == nil {
					goto giveUp
				}
				cell := s.Raw(lisp.ValueCell)
				if s.Has(lisp.Indirect) {
					if s.Has(lisp.Aliased) || m.buffer == nil {
						goto giveUp
					} else if local := m.buffer.Locals.Find(s); local != nil {
						cell = &local.Value
					}
				}
				if cell.IsMissing() {
					goto giveUp
				}
				v = *cell
				goto fetched
			case bytecode.VarSet:
				s := m.Symbol(r.constant(run.b))
				if s == nil || s.Has(lisp.Guarded) {
					goto giveUp
				}
				*s.Raw(lisp.ValueCell) = r.get(run.a)
			case bytecode.VarBind:
				s, n := m.Symbol(r.constant(run.b)), len(m.bindings)
				if s == nil || s.Has(lisp.Guarded) || s.IsDeferred(lisp.ValueCell) ||
					n >= cap(m.bindings) || int64(n+len(m.frames)) >= m.maxBindings.Int64() {
					goto giveUp
				}
				m.bindings = m.bindings[:n+1]
				b, cell := &m.bindings[n], s.Raw(lisp.ValueCell)
				b.kind, b.symbol, b.value, b.buffer, b.saved = LetBinding, s, *cell, nil, nil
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

			case bytecode.PushCatch, bytecode.PushConditionCase:
				if len(m.handlers) == cap(m.handlers) {
					goto giveUp
				}
				m.nextHandler(HandlerKind(run.n), r.get(run.a), run.last)
			case bytecode.PopHandler:
				m.popHandler(r.frame)
			case bytecode.UnwindProtect:
				n := len(m.bindings)
				if v = r.get(run.a); n == cap(m.bindings) || !v.Is(lisp.KindFunc) {
					goto giveUp
				}
				m.bindings = m.bindings[:n+1]
				b := &m.bindings[n]
				b.kind, b.symbol, b.value, b.buffer, b.saved = CleanupBinding, nil, v, nil, nil

			case bytecode.Switch:
				key, table := m.Bare(r.slot(run.a)), r.get(run.b).HashTable()
				if table == nil || !table.IsSmall() {
					goto aside
				}
				code := r.frame.code
				pc := table.Glance(key)
				if pc.IsNil() && !code.oddKeys && (key.IsSymbol() || key.IsFixnum()) {
					run = run.next
					goto stretch
				}
				target := code.caseAt(run.last, pc)
				if target < 0 || code.runs[target] == nil {
					goto aside
				}
				code.switched[target]++
				run = code.runs[target]
				goto stretch

			case bytecode.Call, opOther:
				if run.moves > 0 {
					if *r.at(run.dst) = r.get(run.a); run.moves > 1 {
						if *r.at(run.dst + lisp.Slot) = r.get(run.b); run.moves > 2 {
							*r.at(run.dst + 2*lisp.Slot) = r.get(run.c)
						}
					}
				}
				r.frame.ip, m.clock = run.last, m.nextClock-fuel
				args, count := int(r.frame.base)+int(run.args), int(run.n)
				if run.op == opOther {
					if err := m.operateOut(run.primitive, args, count); err != nil {
						return result, err
					}
					continue resume
				}
				def := m.quickDefinition(*r.at(offset(int32(run.args) - 1)))
				if def.Is(lisp.KindFunc) && m.probe == nil {
					fn := def.Func()
					if code, _ := fn.Program.(*Code); code != nil && code.takesPlainly(count, m.trapEpoch) && m.hasRoom(args+count+code.size) {
						given, end := r.sources[onStack].From(offset(int32(run.args))), offset(int32(count))
						code.passPlainly(given, end)
						f := m.nextFrame(CodeFrame, toCode, args, count)
						f.code, f.fn, f.base, f.ip = code, fn, int32(args+count), 0
						r.frame, r.sources[onStack], r.sources[inConstants] = f, given.From(end), fn.Constants
						run = code.entry
						goto stretch
					}
				}
				r.run = run.next
				if done, err := m.callOut(def, args, count); done {
					run, fuel = r.run, m.nextClock-m.clock
					goto stretch
				} else if err != nil {
					return result, err
				}
				continue resume
			case bytecode.Return:
				f, index := r.frame, len(m.frames)-1
				if v = r.get(run.a); index < m.leaveDepth || int(f.bindings) != len(m.bindings) {
					goto giveUp
				}
				if index == entry || m.probe != nil {
					m.clock = m.nextClock - fuel
					if f.link == toMap && m.probe == nil && m.mapAgain(f, v) {
						run, fuel = r.frame.code.entry, m.nextClock-m.clock
						goto stretch
					}
					if v = m.returnOut(v, entry); index == entry {
						return v, nil
					}
					continue resume
				}
				m.frames, m.stack[f.args-1] = m.frames[:index], v
				f = &m.frames[index-1]
				f.ip++
				if run = f.code.runAt(f.ip); run == nil {
					m.clock = m.nextClock - fuel
					return result, nil
				}
				r.enter(m, f)
				goto stretch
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

		fetched:
			if *r.at(run.dst) = v; run.target == nil {
				run = run.next
				continue
			}
			holds = v.IsTrue()
			goto branch

		tested:
			if run.keeps {
				if *r.at(run.dst) = lisp.Bool(holds); run.target == nil {
					run = run.next
					continue
				}
			}

		branch:
			if run.loops != 0 {
				r.frame.code.taken[run.loops-1]++
			}
			if holds == run.sense {
				*run.taken++
				run = run.target
			} else {
				run = run.next
			}
			goto stretch

		aside:
			r.run, r.fuel = run, fuel
			run = m.detour(&r, run)
			if fuel = r.fuel; run != nil {
				goto stretch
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
	const small = 1 << 30
	return uint64(a+small)|uint64(b+small) < 2*small || bits.Len64(uint64(a^a>>63))+bits.Len64(uint64(b^b>>63)) <= 60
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

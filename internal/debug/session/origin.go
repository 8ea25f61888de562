package session

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

// Origin goes back to the instruction that made a value. What is "", a slot such
// as "2" or "$2", or the name of an argument or a variable. For "" it is the top
// of the stack or, at a varref that Origin led to, the variable.
func (s *Session) Origin(what string) error {
	f, _ := s.selectedFrame()
	slot, err := strconv.Atoi(strings.TrimPrefix(what, "$"))
	if what == "" || what == "$" {
		slot, err = len(stackOf(f))-1, nil
	}
	if what == "" && f.Kind == vm.CodeFrame && (s.traced || slot < 0) {
		switch in := f.Code.Instructions()[f.Index]; {
		case in.Op == bytecode.VarRef:
			return s.originOfVariable(constantsOf(f)[in.Operand].Name())
		case in.Pops() == 0:
			s.stop.Notes = []string{"the chain ends here: this instruction takes nothing from the stack"}
			return nil
		}
	}
	if err == nil {
		return s.originOfSlot(slot)
	}
	for _, l := range s.run.locals(f) {
		if l.name == what && l.slot >= 0 {
			return s.originOfSlot(l.slot)
		}
	}
	return s.originOfVariable(what)
}

// The sources of a value that are not the clock of an instruction.
const (
	beforeTrace = -1 - iota // it was there when tracing began
	fromSource              // interpreted code or a primitive made it, with no compiled caller
)

func (s *Session) originOfSlot(slot int) error {
	f, ok := s.selectedFrame()
	if !ok {
		return errNoFrame
	} else if slot < 0 || slot >= len(stackOf(f)) {
		return fmt.Errorf("the stack has no slot $%d", max(slot, 0))
	}
	value := s.run.preview(stackOf(f)[slot])
	s.prepare()
	source, err := s.traceSlot(s.selected, slot)
	if err != nil {
		return err
	}
	if source < 0 {
		s.stop.Notes = []string{value + " was not made by byte-code in this run: it came from the expression that was called"}
		return nil
	}
	return s.arriveAtOrigin(instructionAt(s.run.phase, source), value+" came from here")
}

func (s *Session) arriveAtOrigin(at moment, note string) error {
	if err := s.seek(at); err != nil {
		return err
	}
	s.settle(Stepped)
	s.note("%s", note)
	s.traced = true
	return nil
}

// traceSlot replays the run, following where each value on each stack was made.
// Most are young, so it first tries with only the last stretch.
func (s *Session) traceSlot(frame, slot int) (source int64, err error) {
	const stretch = 1 << 16
	now := s.run.here().moment
	for _, from := range []int64{max(s.run.base, now.Clock-stretch), s.run.base} {
		t := provenance{exit: beforeTrace}
		g := goalAt(now)
		g.from, g.observe = from, vm.Signalled|vm.Thrown
		g.reached = func(r *run, p *point) bool {
			if p.phase == now.phase && p.Clock >= from && r.active {
				t.observe(r.m, p)
			}
			if p.before(now) {
				return false
			}
			source = t.sourceOf(r.m, frame, slot)
			return true
		}
		if err = s.survey(g); err != nil || source != beforeTrace || from == s.run.base {
			break
		}
	}
	return source, err
}

// originOfVariable goes to the varset or varbind that gave a variable its value.
func (s *Session) originOfVariable(name string) error {
	symbol := s.run.symbol(name)
	if symbol == nil || s.run.m.ValueIn(symbol, s.run.m.Buffer()) == lisp.Unbound {
		return errors.New(name + " is no stack slot, and no variable with a value")
	}
	s.prepare()
	write, err := s.lastWrite(name)
	if err != nil {
		return err
	}
	value := s.run.preview(s.run.m.ValueIn(symbol, s.run.m.Buffer()))
	switch write {
	case beforeTrace:
		s.stop.Notes = []string{fmt.Sprintf("nothing in this run set or bound it: %s is %s", value, s.run.whichValue(symbol))}
	case fromSource:
		s.stop.Notes = []string{fmt.Sprintf("%s got %s from the expression that was called, not from byte-code", name, value)}
	default:
		return s.arriveAtOrigin(instructionAt(s.run.phase, write), name+" got "+value+" here")
	}
	return nil
}

// lastWrite finds the clock of the change to a variable that is still in force.
func (s *Session) lastWrite(name string) (write int64, err error) {
	// For each of the variable's cells, the write under each binding, oldest first.
	writes := map[*text.Buffer][]int64{}
	now := s.run.here().moment
	g := goalAt(now)
	g.variable = name
	g.changed = func(r *run, e *vm.Event) {
		if r.phase != now.phase {
			return
		}
		source := int64(fromSource)
		if r.innermostCode(r.m.Depth()) >= 0 {
			source = e.Clock - 1
		}
		stack := writes[e.Buffer]
		if e.Operation.Name() != "let" {
			stack = stack[:max(0, len(stack)-1)]
		}
		if e.Operation.Name() != "unlet" {
			stack = append(stack, source)
		}
		writes[e.Buffer] = stack
	}
	g.reached = func(r *run, p *point) bool {
		if p.before(now) {
			return false
		}
		where := r.m.Buffer()
		if symbol := r.symbol(name); where != nil && symbol != nil && where.Locals.Find(symbol.Base()) == nil {
			where = nil
		}
		stack := slices.Insert(writes[where], 0, beforeTrace)
		write = stack[len(stack)-1]
		return true
	}
	err = s.survey(g)
	return write, err
}

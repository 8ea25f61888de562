package session

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"elcdbg/internal/debug/history"
	"elcdbg/internal/debug/inspect"
	"elcdbg/internal/debug/view"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// Origin goes back to the instruction that made a value. What is "", a slot such
// as "2" or "$2", or the name of an argument or a variable. For "" it is the top
// of the stack or, at a varref that Origin led to, the variable.
func (s *Session) Origin(what string) error {
	f, _ := s.selectedFrame()
	slot, err := strconv.Atoi(strings.TrimPrefix(what, "$"))
	if what == "" || what == "$" {
		slot, err = len(inspect.StackOf(f))-1, nil
	}
	if what == "" && f.Kind == vm.CodeFrame && (s.traced || slot < 0) {
		switch in := f.Code.Instructions()[f.Index]; {
		case in.Op == bytecode.VarRef:
			return s.originOfVariable(inspect.ConstantsOf(f)[in.Operand].Name())
		case in.Pops() == 0:
			s.stop.Notes = []string{"the chain ends here: this instruction takes nothing from the stack"}
			return nil
		}
	}
	if err == nil {
		return s.originOfSlot(slot)
	}
	for _, l := range s.program().Locals(f) {
		if l.Name == what && l.Slot >= 0 {
			return s.originOfSlot(l.Slot)
		}
	}
	return s.originOfVariable(what)
}

func (s *Session) originOfSlot(slot int) error {
	f, ok := s.selectedFrame()
	if !ok {
		return errNoFrame
	} else if slot < 0 || slot >= len(inspect.StackOf(f)) {
		return fmt.Errorf("the stack has no slot $%d", max(slot, 0))
	}
	value := s.program().Preview(inspect.StackOf(f)[slot])
	s.prepare()
	source, err := s.h.SourceOfSlot(s.selected, slot)
	if err != nil || source < 0 {
		s.comeBack()
	}
	if err != nil {
		return err
	}
	if source < 0 {
		s.stop.Notes = []string{value + " was not made by byte-code in this run: it came from the expression that was called"}
		return nil
	}
	return s.arriveAtOrigin(history.InstructionAt(s.h.Start().Phase, source), value+" came from here")
}

func (s *Session) arriveAtOrigin(at history.Moment, note string) error {
	if err := s.orReturn(s.h.Seek(at)); err != nil {
		return err
	}
	s.settle(view.Stepped)
	s.note("%s", note)
	s.traced = true
	return nil
}

// originOfVariable goes to the varset or varbind that gave a variable its value.
func (s *Session) originOfVariable(name string) error {
	symbol := s.program().Symbol(name)
	if symbol == nil || s.machine().ValueIn(symbol, s.machine().Buffer()) == lisp.Unbound {
		return errors.New(name + " is no stack slot, and no variable with a value")
	}
	value, which := s.program().Preview(s.machine().ValueIn(symbol, s.machine().Buffer())), s.program().WhichValue(symbol)
	s.prepare()
	write, err := s.h.LastWrite(name)
	if err != nil || write < 0 {
		s.comeBack()
	}
	if err != nil {
		return err
	}
	switch write {
	case history.BeforeTrace:
		s.stop.Notes = []string{fmt.Sprintf("nothing in this run set or bound it: %s is %s", value, which)}
	case history.FromSource:
		s.stop.Notes = []string{fmt.Sprintf("%s got %s from the expression that was called, not from byte-code", name, value)}
	default:
		return s.arriveAtOrigin(history.InstructionAt(s.h.Start().Phase, write), name+" got "+value+" here")
	}
	return nil
}

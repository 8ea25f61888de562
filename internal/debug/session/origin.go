package session

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"elcdbg/internal/base/phrase"
	"elcdbg/internal/debug/history"
	"elcdbg/internal/debug/inspect"
	"elcdbg/internal/debug/query"
	"elcdbg/internal/debug/view"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// A trail is the question that has led to the present, which asking again carries on.
type trail struct {
	origin *query.Origin
	value  string // whose origin that is
	asked  string // what was blamed
	blame  *query.Blame
	text   *query.TextBlame
	form   *formPlace
}

// Origin goes back to the instruction that made a value. What is "", a slot such as "2" or
// "$2", or the name of an argument or a variable. For "" it is the top of the stack or,
// where Origin has led, the next link of the chain.
func (s *Session) Origin(what string) error {
	f, ok := s.selectedFrame()
	slot, err := strconv.Atoi(strings.TrimPrefix(what, "$"))
	if what == "" || what == "$" {
		slot, err = len(inspect.StackOf(f))-1, nil
	}
	if what == "" && ok && (s.trail.origin != nil || slot < 0) {
		return s.followChain(f, slot)
	} else if err == nil {
		return s.originOfSlot(slot)
	}
	for _, l := range s.program().Locals(f) {
		if l.Name == what && l.Slot >= 0 {
			return s.originOfSlot(l.Slot)
		} else if l.Name == what && l.Box.IsCons() || l.Name == what && l.Constant > 0 {
			return s.originOfCaptured(l)
		}
	}
	return s.originOfVariable(what)
}

// followChain goes on from the instruction of the selected frame to where its value was before.
func (s *Session) followChain(f vm.Frame, top int) error {
	p, value := s.program(), s.trail.value
	if o := s.trail.origin; o != nil && o.Lead != nil {
		if slot, place := o.Lead.Follow(p, s.selected); slot >= 0 {
			return s.originOfSlot(slot)
		} else if place != nil {
			return s.originOfElement(place, value)
		}
	}
	place := query.PlaceRead(s.selected)
	if object, key, reads := place(p); reads {
		if v, ok := inspect.ValueAt(p.M, object, key); ok {
			value = p.Preview(v)
		}
		return s.originOfElement(place, value)
	} else if slot := query.SlotRead(p, s.selected); slot >= 0 {
		return s.originOfSlot(slot) // It is a string, say, or lacks the key.
	}
	if f.Kind == vm.CodeFrame {
		if in := f.Code.Instructions()[f.Index]; in.Op == bytecode.VarRef {
			return s.originOfVariable(inspect.ConstantsOf(f)[in.Operand].Name())
		} else if in.Pops() == 0 {
			s.stop.Notes = []string{"the chain ends here: this instruction takes nothing from the stack"}
			return nil
		}
	}
	return s.originOfSlot(top)
}

func (s *Session) originOfSlot(slot int) error {
	f, ok := s.selectedFrame()
	if !ok {
		return errNoFrame
	} else if slot < 0 || slot >= len(inspect.StackOf(f)) {
		return fmt.Errorf("the stack has no slot $%d", max(slot, 0))
	}
	v, frame := inspect.StackOf(f)[slot], s.selected
	value, isObject := s.program().Preview(v), inspect.IsMutable(v)
	s.prepare()
	o, err := query.OfSlot(s.h, frame, slot)
	if o == nil && err == nil && isObject && s.h.Return() {
		// It may have gone through source code on its way from byte-code.
		o, err = query.OfElement(s.h, query.InSlot(frame, slot))
	}
	if o == nil {
		return s.noAnswer(err, value+" was not made by byte-code in this run: it came from the expression that was called")
	}
	if err := s.arriveAtOrigin(o, value, value+" came from here"); err != nil || !o.Passes {
		return err
	}
	return s.Origin("")
}

func (s *Session) originOfElement(place query.Locator, value string) error {
	_, key, _ := place(s.program())
	s.prepare()
	o, err := query.OfElement(s.h, place)
	switch {
	case o == nil:
		return s.noAnswer(err, "nothing in this run stored "+value+" where this takes it from: it was there before")
	case key == lisp.Unbound:
		return s.arriveAtOrigin(o, value, value+" was made here")
	}
	return s.arriveAtOrigin(o, value, value+" was stored here")
}

// originOfCaptured follows a variable that a closure has among its constants.
func (s *Session) originOfCaptured(l inspect.Local) error {
	frame := s.selected
	return s.originOfElement(func(p *inspect.Program) (object, key lisp.Value, ok bool) {
		f := p.M.Frame(frame)
		for _, again := range p.Locals(f) {
			if again.Name == l.Name && again.Box.IsCons() {
				return again.Box, inspect.CarKey, true
			}
		}
		return f.Func.Slots()[lisp.FuncConstants], lisp.Int(l.Constant - 1), true
	}, s.program().Preview(l.Value))
}

// originOfVariable goes to the varset or varbind that gave a variable its value.
func (s *Session) originOfVariable(name string) error {
	p := s.program()
	symbol := p.Symbol(name)
	if symbol == nil || p.M.ValueIn(symbol, p.M.Buffer()) == lisp.Unbound {
		return errors.New(name + " is no stack slot, and no variable with a value")
	}
	value, which := p.Preview(p.M.ValueIn(symbol, p.M.Buffer())), p.WhichValue(symbol)
	sign := inspect.SignOf(p.M.ValueIn(symbol, p.M.Buffer()))
	s.prepare()
	site, err := query.OfVariable(s.h, name)
	switch {
	case site == nil:
		return s.noAnswer(err, fmt.Sprintf("nothing in this run set or bound it: %s is %s", value, which))
	case site.Depth == 0:
		return s.noAnswer(err, fmt.Sprintf("%s got %s from the expression that was called, not from byte-code", name, value))
	}
	o := &query.Origin{Site: *site, Lead: &query.Lead{Operand: -1, Sign: sign}}
	return s.arriveAtOrigin(o, value, name+" got "+value+" here")
}

func (s *Session) arriveAtOrigin(o *query.Origin, value, note string) error {
	err := s.arrive(o.Site, note)
	if err == nil {
		s.trail = trail{origin: o, value: value}
	}
	return err
}

// arrive goes to the answer of a question.
func (s *Session) arrive(site history.Site, note string) error {
	if err := s.orReturn(s.h.Visit(site)); err != nil {
		return err
	}
	if s.settle(view.Stepped); note != "" {
		s.note("%s", note)
	}
	return nil
}

// noAnswer ends a question that leads nowhere, with its error or else a note.
func (s *Session) noAnswer(err error, note string) error {
	if s.comeBack(); err == nil {
		s.stop.Notes = []string{note + phrase.When(s.h.Here().Phase > 1, "; earlier calls are not searched")}
	}
	return err
}

package session

import (
	"errors"
	"fmt"
	"slices"

	"elcdbg/internal/base/crash"
	"elcdbg/internal/source/srcmap"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// An edit is a change that the user made to the run, and that each replay makes
// again. It is kept as text, since values belong to one machine.
type edit struct {
	at     moment
	kind   editKind
	frame  int
	target string
	expr   string
	mapped bool // source maps were in use
}

type editKind int

const (
	assign   editKind = iota // made on arriving at the moment
	leave                    // made on going on from it
	skipForm                 // likewise
)

// applyChanges makes the assignments that are due.
func (r *run) applyChanges() {
	for ; r.nextEdit < len(r.s.edits); r.nextEdit++ {
		e := r.s.edits[r.nextEdit]
		if r.head.before(e.at) || e.at == r.head.moment && e.kind != assign {
			return
		}
		if e.at == r.head.moment {
			// It was tried before it was taken into history.
			_ = r.m.Aside(lookSteps, r.assignment(e))
		}
	}
}

// assignment returns the function that carries out e.
func (r *run) assignment(e edit) func() error {
	sc := r.scopeFor(e)
	return func() error {
		v, err := sc.eval(r.m, e.expr)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(sc.locals, func(l local) bool { return l.name == e.target }); i >= 0 {
			return r.setSlot(e.frame, sc.locals[i], v)
		}
		symbol, err := loader.ReadExpression(r.m.Heap, e.target)
		switch binding := r.m.Assq(symbol, sc.env); {
		case err != nil:
			return err
		case e.target[0] == '$':
			return fmt.Errorf("the stack has no slot %s", e.target)
		case binding.IsCons():
			r.m.SetCdr(binding, v)
			return nil
		}
		return r.m.Set(symbol, v)
	}
}

func (r *run) setSlot(frame int, l local, v lisp.Value) error {
	switch {
	case frame < 0 || r.m.Frame(frame).Kind != vm.CodeFrame:
		return errors.New("only the stack of compiled code can be changed")
	case l.box.IsCons():
		r.m.SetCar(l.box, v)
	case l.where == srcmap.Passed:
		return fmt.Errorf("%s is no longer on the stack", l.name)
	case l.slot < 0:
		return fmt.Errorf("%s has no stack slot of its own here, so it cannot be changed", l.name)
	case !r.m.Looking(): // A trial could not take it back.
		r.m.SetStackSlot(frame, l.slot, v)
	}
	return nil
}

// exitsAt reports whether the user has made the run leave from a point.
func (r *run) exitsAt(p *point) bool {
	return slices.ContainsFunc(r.s.edits, func(e edit) bool { return e.at == p.moment && e.kind != assign })
}

// applyExit returns the error that carries out an exit that is due, or nil.
func (r *run) applyExit() error {
	if r.nextEdit == len(r.s.edits) || r.s.edits[r.nextEdit].at != r.head.moment {
		return nil
	}
	e := r.s.edits[r.nextEdit]
	r.nextEdit++
	if e.kind == skipForm {
		return errSkipped
	}
	var v lisp.Value
	sc := r.scopeFor(e)
	// It was tried before it was taken into history.
	_ = r.m.Aside(lookSteps, func() (err error) {
		v, err = sc.eval(r.m, e.expr)
		return err
	})
	return r.m.Return(e.frame, v)
}

// amend makes an edit at the present the last thing in history.
func (s *Session) amend(e edit) error {
	p := s.run.here()
	if p.part == inside || p.part == mutating && e.kind != assign {
		return errors.New("the run is in the middle of a primitive; step first")
	}
	if crash.Is(p.err) {
		return p.err
	}
	s.prepare()
	if err := s.makeLive(); err != nil {
		return err
	}
	s.cutFuture()
	e.at = s.run.head.moment
	s.edits = append(s.edits, e)
	return nil
}

// cutFuture forgets all that followed the head of the run.
func (s *Session) cutFuture() {
	r := s.run
	r.m.CutLog()
	s.edits = s.edits[:r.nextEdit]
	s.delivered, s.furthest = r.output.total, r.head.moment
	s.forgetHitsAfter(r.head.moment)
}

// Set gives a stack slot, an argument or a variable the value of expr.
func (s *Session) Set(target, expr string) error {
	e := edit{kind: assign, frame: s.selected, target: target, expr: expr, mapped: s.config.Source}
	s.calm()
	if err := s.run.look(s.run.assignment(e)); err != nil {
		return err
	}
	if err := s.amend(e); err != nil {
		return err
	}
	r := s.run
	r.applyChanges()
	r.window.amend(r)
	s.stop.Notes = nil
	s.updateDisplays()
	return nil
}

// Return makes the selected frame return the value of expr. At an unsupported
// stop that is the primitive's frame, unless the user chose another.
func (s *Session) Return(expr string) error {
	frame := s.selected
	if s.run.here().kind == vm.Lacking && !s.chosen {
		frame = s.run.m.Depth() - 1
	}
	if frame < 0 {
		return errNoFrame
	}
	s.calm()
	if err := s.run.evalIn(frame, expr, func(lisp.Value) error { return nil }); err != nil {
		return err
	}
	if err := s.amend(edit{kind: leave, frame: frame, expr: expr, mapped: s.config.Source}); err != nil {
		return err
	}
	left, phase := false, s.run.phase
	g := s.forward(func(r *run, p *point) bool {
		left = left || slices.ContainsFunc(p.left, func(d departure) bool { return d.frame <= frame })
		if left {
			r.goal.level = -1
		}
		return (left || p.phase > phase) && p.isInstruction() && r.active
	})
	g.level = frame
	_, err := s.move(g)
	return err
}

// Skip abandons the top-level form that is loading, and goes on with the next.
func (s *Session) Skip() error {
	p := s.run.here()
	if p.phase > 0 || p.part == ending {
		return errors.New("no form is loading")
	}
	if p.part == inside && p.form != nil {
		return s.omit(p.form.number)
	}
	// An error may as well unwind the form itself, which runs its cleanups.
	if p.kind != vm.Failed {
		if err := s.amend(edit{kind: skipForm}); err != nil {
			return err
		}
	}
	s.prepare()
	if err := s.makeLive(); err != nil {
		return err
	}
	s.begin()
	return nil
}

// omissions are the top-level forms that loading leaves out, by number.
type omissions struct {
	omitted  []int
	omitting int // one of them, at which history has yet to be cut
}

// omit loads again without a top-level form. That is the way to skip one that was
// stopped at a moment which no replay can find.
func (s *Session) omit(form int) error {
	s.prepare()
	s.omitted, s.omitting = append(s.omitted, form), form
	if err := s.replayInPlace(newGoal(0, func(r *run, _ *point) bool { return r.forms >= form })); err != nil {
		return err
	}
	if p := s.run.here(); p.kind == vm.Failed || s.run.isDeadEnd(p) {
		s.settle("")
	} else {
		s.begin()
	}
	return nil
}

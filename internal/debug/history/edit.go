package history

import (
	"errors"
	"slices"

	"elcdbg/internal/base/crash"
	"elcdbg/internal/debug/inspect"
	"elcdbg/vm/lisp"
)

// An Edit is a change that the user made to the run, and that each replay makes
// again. It is kept as text, since values belong to one machine.
type Edit struct {
	At     Moment
	Kind   EditKind
	Frame  int
	Target string
	Expr   string
	Mapped bool // source maps were in use
}

// EditKind says what an Edit does.
type EditKind int

// The kinds of edit.
const (
	Assign   EditKind = iota // made on arriving at the moment
	Leave                    // made on going on from it
	SkipForm                 // likewise
)

// scope returns the names of an edit, which must mean in each replay what they first did.
func (e Edit) scope(p *inspect.Program) inspect.Scope {
	if e.Mapped {
		return p.ScopeOf(e.Frame, e.Expr+e.Target)
	}
	return p.ArgumentScope(e.Frame, e.Expr+e.Target)
}

// assignment returns the function that carries out e.
func (e Edit) assignment(p *inspect.Program) func() error {
	sc := e.scope(p)
	return func() error { return p.Assign(sc, e.Frame, e.Target, e.Expr) }
}

// applyChanges makes the assignments that are due.
func (r *run) applyChanges() {
	for ; r.nextEdit < len(r.h.edits); r.nextEdit++ {
		e := r.h.edits[r.nextEdit]
		if r.head.Before(e.At) || e.At == r.head.Moment && e.Kind != Assign {
			return
		}
		if e.At == r.head.Moment {
			// It was tried before it was taken into history.
			_ = r.M.Aside(inspect.LookSteps, e.assignment(r.Program))
		}
	}
}

// exitsAt reports whether the user has made the run leave from a point.
func (h *History) exitsAt(p *Point) bool {
	return slices.ContainsFunc(h.edits, func(e Edit) bool { return e.At == p.Moment && e.Kind != Assign })
}

// applyExit returns the error that carries out an exit that is due, or nil.
func (r *run) applyExit() error {
	if r.nextEdit == len(r.h.edits) || r.h.edits[r.nextEdit].At != r.head.Moment {
		return nil
	}
	e := r.h.edits[r.nextEdit]
	r.nextEdit++
	if e.Kind == SkipForm {
		return errSkipped
	}
	var v lisp.Value
	sc := e.scope(r.Program)
	// It was tried before it was taken into history.
	_ = r.M.Aside(inspect.LookSteps, func() (err error) {
		v, err = sc.Eval(r.M, e.Expr)
		return err
	})
	return r.M.Return(e.Frame, v)
}

// Edited reports whether the user has changed the run.
func (h *History) Edited() bool { return len(h.edits) > 0 }

// Amend tries an edit and, if it works, makes it the last thing in history, at the present.
func (h *History) Amend(e Edit) error {
	r, p := h.run, h.Here()
	e.Mapped = r.Maps.On
	var err error
	switch e.Kind {
	case Assign:
		err = r.Look(e.assignment(r.Program))
	case Leave:
		err = r.EvalIn(e.Frame, e.Expr, func(lisp.Value) error { return nil })
	}
	switch {
	case err != nil:
		return err
	case p.Part == Inside || p.Part == Mutating && e.Kind != Assign:
		return errors.New("the run is in the middle of a primitive; step first")
	case crash.Is(p.Err):
		return p.Err
	}
	if err := h.MakeLive(); err != nil {
		return err
	}
	h.cutFuture()
	r, e.At = h.run, h.run.head.Moment
	if h.edits = append(h.edits, e); e.Kind == Assign {
		r.applyChanges()
		r.window.amend(r)
	}
	return nil
}

// cutFuture forgets all that followed the head of the run.
func (h *History) cutFuture() {
	r := h.run
	r.M.CutLog()
	r.kept.forgetAfter(r.head.Moment)
	r.watchFloors()
	h.edits = h.edits[:r.nextEdit]
	h.delivered, h.furthest = r.output.total, r.head.Moment
	h.forgetHitsAfter(r.head.Moment)
}

// ErrNotLoaded refuses a call after loading has ended badly.
var ErrNotLoaded = errors.New("nothing can be called, as loading has stopped")

// Plan makes expr the first call of a run that has only been opened.
func (h *History) Plan(expr string) { h.calls = []string{expr} }

// Call makes expr the next phase. A call that is in progress is taken back first; one
// that has ended keeps its effects.
func (h *History) Call(expr string) (err error) {
	if p := h.Here(); p.Phase > 0 && (p.Part != Ending || crash.Is(p.Err)) {
		phase := p.Phase - 1
		err = h.moveBy(NewGoal(phase, func(p *Point) bool { return p.Phase == phase && p.Part == Ending }))
	} else {
		err = h.MakeLive()
	}
	if err != nil {
		return err
	}
	p := h.Here()
	if p.Phase == 0 && p.Err != nil {
		return ErrNotLoaded
	}
	h.cutFuture()
	h.forgetHitsAfter(Moment{Phase: -1})
	h.calls = append(h.calls[:p.Phase], expr)
	return nil
}

// Omit loads again without a top-level form. That is the way to skip one that was
// stopped at a moment which no replay can find.
func (h *History) Omit(form int) error {
	h.omitted, h.omitting = append(h.omitted, form), form
	defer h.stay()
	return h.replay(NewGoal(0, func(*Point) bool { return h.run.forms >= form }))
}

package session

import (
	"slices"

	"elcdbg/internal/debug/history"
	"elcdbg/internal/debug/inspect"
	"elcdbg/internal/debug/view"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// A formPlace is one of the stops that lie before the same instruction.
type formPlace struct {
	walk  *formWalk
	stops []formStop
	at    int // -1 is before the first
}

func (s *Session) startFormWalk() (*formWalk, error) {
	lines, err := s.startWalk()
	return &formWalk{lines, map[*lisp.String]*inspect.Forms{}, map[framePlace]formFrame{}}, err
}

// placeAmongForms returns where the last motion ended. If that was not by forms, those that
// begin here are yet to come.
func (s *Session) placeAmongForms() (*formPlace, error) {
	if s.trail.form != nil {
		return s.trail.form, nil
	}
	w, err := s.startFormWalk()
	if err != nil {
		return nil, err
	}
	stops := slices.DeleteFunc(w.pass(s.program(), s.h.Here()), func(stop formStop) bool { return stop.after })
	return &formPlace{w, stops, -1}, nil
}

// StepForm goes to the next moment before or after a source form, which may be in a call.
func (s *Session) StepForm() error { return s.toForm(false) }

// NextForm is StepForm in the selected frame. From before a form, it goes to after that.
func (s *Session) NextForm() error { return s.toForm(s.selected >= 0) }

func (s *Session) toForm(over bool) error {
	place, err := s.placeAmongForms()
	if err != nil {
		return err
	}
	here, wanted := *s.h.Here(), func(formStop) bool { return true }
	if over && place.at >= 0 && !place.stops[place.at].after {
		form := place.stops[place.at].span
		wanted = func(stop formStop) bool { return stop.span == form && stop.after || !inspect.Within(stop.span, form) }
	}
	if i := slices.IndexFunc(place.stops[place.at+1:], wanted); i >= 0 && (!over || s.selected == here.Depth-1) {
		s.settle(view.Stepped)
		s.showForm(formPlace{place.walk, place.stops, place.at + 1 + i})
		return nil
	}
	next := formPlace{walk: place.walk}
	accept := func(p *history.Point) bool {
		next.stops = next.walk.pass(s.program(), p)
		if next.at = min(0, len(next.stops)-1); p.Depth == here.Depth && p.Entered == here.Entered {
			next.at = slices.IndexFunc(next.stops, wanted)
		}
		return next.at >= 0
	}
	g := s.h.Forward(accept)
	if over {
		g, _ = s.within(s.selected+1, accept)
	}
	arrived, err := s.move(g)
	if arrived && next.at >= 0 {
		s.showForm(next)
	}
	return err
}

// BackForm goes to where StepForm would have come from.
func (s *Session) BackForm() error {
	if place := s.trail.form; place != nil && place.at > 0 {
		s.settle(view.Stepped)
		s.showForm(formPlace{place.walk, place.stops, place.at - 1})
		return nil
	}
	w, err := s.startFormWalk()
	if err != nil {
		return err
	}
	var stops []formStop
	err = s.retreat(func() (at history.Moment, found bool, err error) {
		// What a frame has just done is only a guess at the start of a stretch.
		const lead = 64
		now, start := s.h.Here().Moment, s.h.Start().Clock
		for from, reach := now.Clock, int64(1<<10); !found && err == nil && from > start-lead; reach *= 8 {
			from = max(start-lead, now.Clock-reach)
			clear(w.frames)
			g := history.NewSurvey(func(p *history.Point) {
				if passed := w.pass(s.program(), p); len(passed) > 0 && p.Before(now) && p.Clock >= from+lead {
					at, stops, found = p.Moment, passed, true
				}
			})
			g.From = max(from, 0)
			if _, _, err = s.h.Rewind(history.InstructionAt(now.Phase, from), now); err == nil {
				err = s.h.Survey(g, now)
			}
		}
		return at, found, err
	})
	if clear(w.frames); err == nil && stops != nil {
		w.pass(s.program(), s.h.Here())
		s.showForm(formPlace{w, stops, len(stops) - 1})
	}
	return err
}

func (s *Session) showForm(place formPlace) {
	stop, p := place.stops[place.at], s.program()
	s.trail.form, s.stop.Form = &place, stop.span
	switch f, text := p.M.Frame(p.M.Depth()-1), stop.forms.Text(stop.span); {
	case !stop.after:
		s.note("before %s", text)
	case stop.stored != nil && stop.stored.Op == bytecode.VarSet:
		s.note("%s ⇒ %s", text, p.Preview(p.M.Value(inspect.ConstantsOf(f)[stop.stored.Operand])))
	case stop.stored != nil && int(stop.stored.Operand) > 0:
		s.note("%s ⇒ %s", text, p.Preview(f.Stack[len(f.Stack)-int(stop.stored.Operand)]))
	case stop.onTop && len(f.Stack) > 0:
		s.note("%s ⇒ %s", text, p.Preview(f.Stack[len(f.Stack)-1]))
	default:
		s.note("after %s; the compiled code does not keep its value", text)
	}
}

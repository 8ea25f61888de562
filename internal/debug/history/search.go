package history

import (
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/text"
)

// A search leaves the run elsewhere, so a Seek or a Return must follow each.

// surveyor returns a goal that shows visit the points of this phase before the present.
func (h *History) surveyor(visit func(p *Point)) *Goal {
	now := h.Here().Moment
	g := goalAt(now)
	g.Reached = func(p *Point) bool {
		if p.Phase == now.Phase && p.Before(now) {
			visit(p)
		}
		return !p.Before(now)
	}
	return g
}

// LastInstruction finds the latest instruction before the one shown that passes
// a test. None lies before the clock since, or deeper than level frames.
func (h *History) LastInstruction(since int64, level int, test func(*Point) bool) (at Moment, found bool, err error) {
	now := h.Shown()
	passes := func(p *Point) bool { return p.IsInstruction() && p.Phase == now.Phase && p.Before(now) && test(p) }
	if at, found = h.run.window.last(now, passes); found {
		return at, true, nil
	}
	g := h.surveyor(func(p *Point) {
		if passes(p) {
			at, found = p.Moment, true
		}
	})
	// Most searches end close by, so the long one is tried only second.
	const closeBy = 1 << 14
	for _, from := range []int64{max(since, now.Clock-closeBy), since} {
		g.From, g.Level = from, level
		if err := h.replay(g); err != nil || found || from == since {
			return at, found, err
		}
	}
	return at, false, nil
}

// LastStop finds the last point at which a breakpoint stops.
func (h *History) LastStop() (at Moment, found bool, err error) {
	if !h.AnyEnabled() {
		return at, false, nil
	}
	now := h.Here().Moment
	// Whether a hit is the Nth is known only by counting from the start.
	if !h.HitsAreStale() && !h.anyCounted() {
		if at, found = h.run.window.last(now, func(p *Point) bool { return p.Phase == now.Phase && p.Stops() }); found {
			return at, true, nil
		}
	}
	g := h.surveyor(func(p *Point) {
		if p.Stops() {
			at, found = p.Moment, true
		}
	})
	g.heed = tally
	err = h.replay(g)
	return at, found, err
}

// The sources of a value that are not the clock of an instruction.
const (
	BeforeTrace = -1 - iota // it was there when tracing began
	FromSource              // interpreted code or a primitive made it, with no compiled caller
)

// SourceOfSlot replays the run, following where each value on each stack was made.
// Most are young, so it first tries with only the last stretch.
func (h *History) SourceOfSlot(frame, slot int) (source int64, err error) {
	const stretch = 1 << 16
	now, base := h.Here().Moment, h.run.base
	for _, from := range []int64{max(base, now.Clock-stretch), base} {
		t := provenance{exit: BeforeTrace}
		g := goalAt(now)
		g.From, g.observe = from, vm.Signalled|vm.Thrown
		g.Reached = func(p *Point) bool {
			if p.Phase == now.Phase && p.Clock >= from && p.Active {
				t.observe(h.run.M, p)
			}
			if p.Before(now) {
				return false
			}
			source = t.sourceOf(h.run.M, frame, slot)
			return true
		}
		if err = h.replay(g); err != nil || source != BeforeTrace || from == base {
			break
		}
	}
	return source, err
}

// LastWrite finds the clock of the change to a variable that is still in force.
func (h *History) LastWrite(name string) (write int64, err error) {
	// For each of the variable's cells, the write under each binding, oldest first.
	writes := map[*text.Buffer][]int64{}
	now := h.Here().Moment
	g := goalAt(now)
	g.variable = name
	g.changed = func(e *vm.Event) {
		r := h.run
		if r.phase != now.Phase {
			return
		}
		source := int64(FromSource)
		if r.InnermostCode(r.M.Depth()) >= 0 {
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
	if err := h.replay(g); err != nil {
		return 0, err
	}
	where := h.run.M.Buffer()
	if symbol := h.run.Symbol(name); where != nil && symbol != nil && where.Locals.Find(symbol.Base()) == nil {
		where = nil
	}
	stack := slices.Insert(writes[where], 0, BeforeTrace)
	return stack[len(stack)-1], nil
}

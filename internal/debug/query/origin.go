// Package query answers questions about the past of a run: where a value came from, who
// changed it, what was called. Each leaves the run elsewhere, so the caller must go to the
// answer or have the history Return.
package query

import (
	"elcdbg/internal/debug/history"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

// An Origin is the instruction that made or stored a value.
type Origin struct {
	history.Site
	// Lead, if set, says where that instruction has the value.
	Lead *Lead
	// Passes says that the instruction only had a primitive hand the value on.
	Passes bool
}

// OfSlot finds the instruction that made the value in a slot of a frame. It returns nil if
// source code handed it over.
//
// Following each value costs a hundred times what running does, so that is done only for
// short stretches. Between them the value lies still, and traps on the instructions that
// write its slot find when it was put there.
func OfSlot(h *history.History, frame, slot int) (*Origin, error) {
	start, until, thread := h.Start(), h.Here().Moment, h.Here().Thread
	for reach := int64(1 << 12); ; {
		from := max(start.Clock, until.Clock-reach)
		s, entered, err := traceSlot(h, from, until, thread, frame, slot)
		switch {
		case err != nil || s.kind == interpreted || s.kind == earlier && from == start.Clock:
			return nil, err
		case s.kind != earlier:
			o := &Origin{Site: history.Site{Moment: history.InstructionAt(start.Phase, s.clock)}, Passes: s.kind == element}
			if o.Passes {
				o.Lead = &Lead{Operand: int(s.where), Index: int(s.index), Exact: true}
			}
			return o, nil
		}
		frame, slot = int(s.where), int(s.index)
		if until, err = lastWritten(h, history.InstructionAt(start.Phase, from), frame, slot, entered); err != nil {
			return nil, err
		}
		if from-until.Clock < reach { // It is copied to and fro.
			reach *= 4
		}
	}
}

// traceSlot follows values from a clock to a moment. If the one in the slot is older, it
// also returns when the frame that held it was entered.
func traceSlot(h *history.History, from int64, until history.Moment, thread, frame, slot int) (s source, entered int64, err error) {
	threads := map[int]*provenance{}
	var firstSeen []int64
	g := history.NewSurvey(func(p *history.Point) {
		if m := h.Program().M; p.Clock >= from {
			if threads[p.Thread] == nil {
				threads[p.Thread] = newProvenance(m, p)
				for i := 0; p.Thread == thread && i < m.Depth(); i++ {
					firstSeen = append(firstSeen, m.Frame(i).Entered)
				}
			}
			threads[p.Thread].observe(m, p)
		}
	})
	g.From, g.Observe = from, vm.Signalled|vm.Thrown
	if _, _, err = h.Rewind(history.InstructionAt(until.Phase, from), until); err == nil {
		err = h.Survey(g, until)
	}
	if err != nil || threads[thread] == nil || frame >= h.Program().M.Depth() {
		return s, 0, err
	}
	if s = threads[thread].sourceOf(h.Program().M, frame, slot); s.kind == earlier {
		entered = firstSeen[s.where]
	}
	return s, entered, nil
}

// lastWritten returns the first moment, up to until, at which a slot held what it does then.
func lastWritten(h *history.History, until history.Moment, frame, slot int, entered int64) (history.Moment, error) {
	at, found := history.InstructionAt(until.Phase, entered), false
	writes := func(code *vm.Code, i int) bool {
		in, depth := code.Instructions()[i], int(code.Depths()[i])
		if in.Op == bytecode.StackSet || in.Op == bytecode.DiscardNPreserveTOS {
			return depth-1-int(in.Operand) == slot
		}
		return in.Pushes() > 0 && depth-in.Pops() == slot
	}
	landings := map[*vm.Code]map[int]bool{} // the pcs of the handlers that are given the slot
	traps := func(_ *lisp.Func, code *vm.Code) (pcs []int) {
		instructions := code.Instructions()
		landings[code] = map[int]bool{}
		for i, in := range instructions[:max(0, len(instructions)-1)] {
			if writes(code, i) {
				pcs = append(pcs, int(in.PC), int(instructions[i+1].PC))
			} else if in.Op.PushesHandler() && int(code.Depths()[i])-1 == slot {
				pcs, landings[code][int(in.Operand)] = append(pcs, int(in.Operand)), true
			}
		}
		return pcs
	}
	// Which code the frame runs is known once the run is in it, or has just been.
	var own *lisp.String
	if m := h.Program().M; frame < m.Depth() && m.Frame(frame).Entered == entered && m.Frame(frame).Kind == vm.CodeFrame {
		own = m.Frame(frame).Code.Text()
	}
	err := h.Backwards(until, entered, func() history.Goal {
		m, writing := h.Program().M, false
		if frame < m.Depth() && m.Frame(frame).Entered == entered && m.Frame(frame).Kind == vm.CodeFrame {
			own, writing = m.Frame(frame).Code.Text(), writes(m.Frame(frame).Code, m.Frame(frame).Index)
		}
		g := history.NewSurvey(func(p *history.Point) {
			if p.Trapped && p.Depth == frame+1 && p.Entered == entered {
				code := h.Program().M.Frame(frame).Code
				if writing || landings[code][p.PC] {
					at, found = p.Moment, true
				}
				writing = writes(code, p.Index)
			}
		})
		g.Level, g.Traps = frame+1, func(f *lisp.Func, code *vm.Code) []int {
			if own != nil && !lisp.SameText(own, code.Text()) {
				return nil
			}
			return traps(f, code)
		}
		return g
	}, func() bool { return found })
	return at, err
}

// writes is what one stretch of a run does to one value of a variable.
type writes struct {
	// levels has the write that is in force under each binding that the stretch has left
	// open, oldest first. The first is that at the outermost level that it got to, or nil.
	levels []*history.Site
	undone int // bindings from before the stretch
}

// OfVariable finds the change to a variable that is still in force. It returns nil if this
// phase has made none.
func OfVariable(h *history.History, name string) (site *history.Site, err error) {
	p, thread := h.Program(), h.Here().Thread
	local := ""
	if b := p.M.Buffer(); b != nil && b.Locals.Find(p.Symbol(name).Base()) != nil {
		local = b.String()
	}
	isHere := func(b *text.Buffer) bool { return b == nil && local == "" || b != nil && b.String() == local }
	var w writes
	hidden := 0 // the newest bindings of a stretch that later ones have undone
	err = h.Backwards(h.Here().Moment, 0, func() history.Goal {
		w = writes{levels: []*history.Site{nil}}
		g := history.NewSurvey(nil)
		g.Variables, g.Changed = []string{name}, func(e *vm.Event) {
			last, operation := len(w.levels)-1, e.Operation.Name()
			switch {
			case !isHere(e.Buffer) || h.Program().M.Thread() != thread && (operation == "let" || operation == "unlet"):
			case operation == "let":
				w.levels = append(w.levels, new(h.Site()))
			case operation != "unlet":
				w.levels[last] = new(h.Site())
			case last > 0:
				w.levels = w.levels[:last]
			default:
				w.levels[0], w.undone = nil, w.undone+1
			}
		}
		return g
	}, func() bool {
		open := len(w.levels) - 1
		if hidden <= open {
			site = w.levels[open-hidden]
		}
		hidden = max(0, hidden-open) + w.undone
		return site != nil
	})
	return site, err
}

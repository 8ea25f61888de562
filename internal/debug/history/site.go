package history

import (
	"math"

	"elcdbg/vm"
	"elcdbg/vm/bytecode"
)

// A Site is where to go in order to see something being done.
type Site struct {
	Moment
	// Depth is that of the compiled frame whose instruction did it, or 0 if source did.
	// If that instruction had called back before, Moment lies in the callback.
	Depth int
}

// Site returns that of what the running machine is doing: the instruction that does it
// or that called the primitive that does.
func (h *History) Site() Site { return h.SiteBelow(h.run.M.Depth()) }

// SiteBelow is Site for the frames below an index.
func (h *History) SiteBelow(index int) Site {
	m, phase := h.run.M, h.run.phase
	at, top := m.Position(), index-1
	for i, began := top, at.Clock; i >= 0; i-- {
		f := m.Frame(i)
		if f.Kind == vm.CodeFrame {
			if op := f.Code.Instructions()[f.Index].Op; op != bytecode.Call {
				began = at.Clock
			} else if i == m.Depth()-1 { // It is being unwound, by whatever ran last.
				i = math.MaxInt - 1
			}
			return Site{InstructionAt(phase, began-1), i + 1}
		} else if f.Kind != vm.PrimitiveFrame {
			break
		}
		began = f.Entered
	}
	if top >= 0 && m.Frame(top).Kind == vm.PrimitiveFrame && m.Frame(top).Entered == at.Clock {
		return Site{Moment: Moment{phase, at, Whole}}
	}
	return Site{Moment: Moment{phase, at, Inside}}
}

// Visit goes to a site, earlier or later. If it fails, call Return.
func (h *History) Visit(site Site) error {
	if err := h.Seek(site.Moment); err != nil || site.Depth == 0 || h.Here().Depth <= site.Depth {
		return err
	}
	at, found, err := h.LastInstruction(h.run.M.Frame(site.Depth-1).Entered, site.Depth, func(p *Point) bool { return p.Depth <= site.Depth })
	if !found {
		at = site.Moment
	}
	if err != nil {
		return err
	}
	return h.Seek(at)
}

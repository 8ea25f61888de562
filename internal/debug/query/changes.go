package query

import (
	"cmp"
	"slices"
	"unsafe"

	"elcdbg/internal/base/heap"
	"elcdbg/internal/debug/history"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// A change is one that a replay has made.
type change struct {
	lisp.Change
	site history.Site
	at   vm.Position
	// A birth is the making of the object. Where they are known, it has the operands of the
	// instruction, or the one that gave the value.
	born     bool
	operands []lisp.Value
	operand  int
}

// A recorder gathers the changes of a replay that ends in the present. The objects that
// they name are then those of the present, which is the only way to tell that an object
// of the past is the same one.
type recorder struct {
	h   *history.History
	log []change
	// Of the changes from the limit on, which an earlier pass has seen, only those at the
	// positions that mattered are kept.
	limit    vm.Position
	mattered map[vm.Position]bool
	oldest   *vm.Position // that is kept, if the log has overflowed
}

func comparePositions(a, b vm.Position) int {
	return cmp.Or(cmp.Compare(a.Clock, b.Clock), cmp.Compare(a.Event, b.Event))
}

// add logs a change that is being made, and returns it, or nil if it is not wanted.
func (r *recorder) add(c lisp.Change) *change {
	at := r.h.Program().M.Position()
	if comparePositions(at, r.limit) >= 0 && !r.mattered[at] {
		return nil
	}
	if len(r.log) == cap(r.log) && uint64(len(r.log))*uint64(unsafe.Sizeof(change{})) > heap.Budget()/16 {
		middle := r.log[len(r.log)/2].at
		if cut := slices.IndexFunc(r.log, func(c change) bool { return c.at == middle }); cut > 0 && comparePositions(middle, r.limit) < 0 {
			r.log, r.oldest = slices.Delete(r.log, 0, cut), &middle
		}
	}
	r.log = append(r.log, change{Change: c, site: r.h.Site(), at: at, operand: -1})
	return &r.log[len(r.log)-1]
}

// walkBack replays ever more of the way to a moment under the goal that plan returns, until
// examine is satisfied with the log. It is called with the run paused at that moment.
func walkBack(h *history.History, now history.Moment, plan func(*recorder) history.Goal, examine func(*recorder) (done bool)) error {
	r := &recorder{h: h, limit: vm.Position{Clock: history.Never}, mattered: map[vm.Position]bool{}}
	const growth = 8
	base := h.Start().Clock
	for reach := int64(0); ; {
		from, first, err := h.Rewind(history.InstructionAt(now.Phase, now.Clock-reach), now)
		if err != nil {
			return err
		}
		r.log, r.oldest = r.log[:0], nil
		if err := h.Survey(plan(r), now); err != nil || examine(r) {
			return err
		}
		switch {
		case h.Interrupted():
			return history.ErrInterrupted
		case r.oldest != nil:
			r.limit = *r.oldest
		case first:
			return nil
		default:
			if reach = growth * (now.Clock - from.Clock + 1); reach > (now.Clock-base)/4 {
				reach = now.Clock - base + 1
			}
		}
	}
}

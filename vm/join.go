package vm

import (
	"math"
	"slices"

	"elcdbg/vm/bytecode"
)

// join makes one run of two where that saves a turn of sprint's loop, and works out the
// costs of the stretches. The second run stays too, for control that lands on it.
func (c *Code) join(made []fused) {
	// A probe must hear of each jump and result where it happens.
	unwatched := c.notes == notes{}
	for i := 0; unwatched && i < len(made); i++ {
		made[i].joinTest()
	}
	for i := 0; unwatched && i < len(made); i++ {
		made[i].joinLoop()
	}
	for i := range slices.Backward(made) {
		run := &made[i]
		if !run.flows() {
			continue
		}
		if run.cost += run.next.cost; run.op == opSkip && unwatched {
			run.become(run.next, run.cost)
		}
	}
}

// joinTest has a run that fetches a value branch on it too.
func (run *fused) joinTest() {
	switch run.op {
	case bytecode.Car, bytecode.Cdr, bytecode.CarSafe, bytecode.CdrSafe, bytecode.Nth, bytecode.Memq, bytecode.Assq, bytecode.VarRef:
		if test := run.next; test.op == opTest && test.a.place() == run.dst {
			run.cost, run.sense, run.next, run.target, run.taken = run.cost+test.cost, test.sense, test.next, test.target, test.taken
		}
	}
}

// joinLoop has the goto that ends a loop make the loop's test too.
func (run *fused) joinLoop() {
	test, jump := run.target, run.first
	if run.op == bytecode.Goto && test.target != nil && test.op != bytecode.Goto && test.loops == 0 && jump < math.MaxUint16 {
		run.become(test, test.cost+1)
		run.loops = uint16(jump + 1)
	}
}

func (run *fused) become(other *fused, cost int32) {
	first := run.first
	*run = *other
	run.first, run.cost = first, cost
}

// flows reports whether the run's stretch goes on after it.
func (run *fused) flows() bool {
	switch run.op {
	case opStep, opOther, bytecode.Call, bytecode.Return, bytecode.Switch:
		return false
	}
	return run.target == nil
}

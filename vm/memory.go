package vm

import (
	"fmt"
	"runtime"
	"weak"

	"elcdbg/internal/base/heap"
)

// Allocations that add up to this size bring the next look at the memory forward.
const largeAllocation = 1 << 22

// memoryGuard keeps the data of a run within a limit. Machines share Go's heap, so
// the limit is on all of them together.
type memoryGuard struct {
	limit    uint64
	checked  int64 // the instructions and work done at the last look
	reserved uint  // since the last look
}

// guardMemory sets the limit to half the budget, which leaves the collector its
// room. Counting steps is too slow a way to find that a loop copies something huge,
// so a collection that finds too much also asks for a look.
func (m *Machine) guardMemory() {
	limit, machine := heap.Budget()/2, weak.Make(m)
	m.memory.limit = limit
	heap.AfterCollections(func() bool {
		m := machine.Value()
		if m != nil && heap.Live() > limit {
			m.interrupt.Store(true)
		}
		return m != nil
	})
}

// Reserve asks leave to allocate that many bytes at once. It is cheap for few.
func (m *Machine) Reserve(bytes int) error {
	if m.memory.reserved += uint(bytes); m.memory.reserved < largeAllocation && bytes >= 0 {
		return nil
	}
	return m.reserveLarge(bytes)
}

// ReserveItems is Reserve for count items, whose total size may overflow.
func (m *Machine) ReserveItems(count, size int) error {
	return m.Reserve(min(count, int(m.memory.limit)) * size)
}

func (m *Machine) reserveLarge(bytes int) error {
	m.memory.reserved = 0
	var err error
	if most := m.memory.limit / 2; bytes < 0 || uint64(bytes) > most {
		err = &LimitError{fmt.Sprintf("refused to allocate more than %d MiB at once", most>>20)}
	} else if err = m.checkMemory(bytes); err == nil {
		return nil
	}
	if stop := m.halt(Limited, err, m.position()); stop != nil {
		return stop
	}
	return err
}

// checkMemory fails if the data, with that many bytes more, would pass the limit.
func (m *Machine) checkMemory(more int) error {
	limit := m.memory.limit
	if m.looking {
		limit *= 2 // The user must be able to look at a run that has met the limit.
	}
	// Some of what is taken is garbage, and the margin spaces out the collections.
	if heap.Taken()+uint64(more) <= limit+limit/4 {
		return nil
	}
	if runtime.GC(); heap.Live()+uint64(more) <= limit {
		return nil
	}
	return &LimitError{fmt.Sprintf("stopped at the limit of %d MiB of data", m.memory.limit>>20)}
}

// Roots returns all that the program can still get at: Lisp values, and Go
// structures that hold some. Caches and the debugger's own data are left out, so a
// replay has the same roots.
func (m *Machine) Roots() []any {
	return append([]any{m.Obarray(), m.buffer, m.stack[:m.top], m.bindings, m.handlers, m.env}, m.states...)
}

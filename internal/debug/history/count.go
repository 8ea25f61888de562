package history

import (
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// A Tally is how often each instruction of some code ran.
type Tally struct {
	Calls int64
	// Owner is free for whoever made the tally.
	Owner any
	// steps has, for each instruction, how much more often it ran than the one before.
	steps []int64
}

// Counts returns the count of each instruction.
func (t *Tally) Counts() []int64 {
	counts := slices.Clone(t.steps[:len(t.steps)-1])
	for i := 1; i < len(counts); i++ {
		counts[i] += counts[i-1]
	}
	return counts
}

// A Counter counts instructions at nearly full speed. It hears only of jumps, calls and
// returns; the clock tells how far control went straight on in between.
type Counter struct {
	m *vm.Machine
	// tallyOf gives the tally of the compiled frame at an index. That of its nearest
	// compiled caller, at the index below, is caller; without one they are nil and -1.
	tallyOf func(code *vm.Code, frame int, caller *Tally, below int) *Tally
	probe   vm.Probe

	clock  int64
	frames []counted // the compiled ones
	thread int
	parked map[int][]counted // the other threads'
}

type counted struct {
	index, next int // of the frame, and of its first instruction that is not counted yet
	tally       *Tally
}

// NewCounter returns a Counter for a machine that is paused before an instruction.
func NewCounter(m *vm.Machine, tallyOf func(code *vm.Code, frame int, caller *Tally, below int) *Tally) *Counter {
	c := &Counter{m: m, tallyOf: tallyOf, clock: m.Clock(), thread: m.Thread(), parked: map[int][]counted{}}
	c.probe = vm.Probe{Called: c.called, Left: c.left, Jumped: c.jumped}
	for i := range m.Depth() {
		if f := m.Frame(i); f.Kind == vm.CodeFrame {
			c.push(f.Code, i, f.Index+min(1, m.Depth()-1-i))
		}
	}
	return c
}

// Probe returns what the machine must be given.
func (c *Counter) Probe() *vm.Probe { return &c.probe }

// CatchUp counts the instructions that were begun before a clock.
func (c *Counter) CatchUp(clock int64) {
	if n := len(c.frames); n > 0 {
		top := &c.frames[n-1]
		top.tally.steps[top.next]++
		top.next += int(clock - c.clock)
		top.tally.steps[top.next]--
	}
	c.clock = clock
}

func (c *Counter) followThread() {
	if thread := c.m.Thread(); thread != c.thread {
		c.CatchUp(c.m.Clock())
		c.parked[c.thread] = c.frames
		c.thread, c.frames = thread, c.parked[thread]
	}
}

func (c *Counter) push(code *vm.Code, index, next int) {
	caller := counted{index: -1}
	if n := len(c.frames); n > 0 {
		caller = c.frames[n-1]
	}
	t := c.tallyOf(code, index, caller.tally, caller.index)
	if t.Calls++; t.steps == nil {
		t.steps = make([]int64, len(code.Instructions())+1)
	}
	c.frames = append(c.frames, counted{index, next, t})
}

func (c *Counter) called(_ lisp.Value, code *vm.Code, _ []lisp.Value) {
	if code != nil {
		c.followThread()
		c.CatchUp(c.m.Clock())
		c.push(code, c.m.Depth()-1, 0)
	}
}

func (c *Counter) left(lisp.Value, bool) {
	c.followThread()
	if n := len(c.frames); n > 0 && c.frames[n-1].index == c.m.Depth()-1 {
		c.CatchUp(c.m.Clock())
		c.frames = c.frames[:n-1]
	}
}

func (c *Counter) jumped(to int) {
	c.CatchUp(c.m.Clock())
	c.frames[len(c.frames)-1].next = to
}

// counts is a Counter with one tally for each code.
type counts struct {
	*Counter
	byCode map[*vm.Code]*Tally
}

func newCounts(m *vm.Machine) *counts {
	c := &counts{byCode: map[*vm.Code]*Tally{}}
	c.Counter = NewCounter(m, func(code *vm.Code, _ int, _ *Tally, _ int) *Tally {
		t := c.byCode[code]
		if t == nil {
			t = new(Tally)
			c.byCode[code] = t
		}
		return t
	})
	return c
}

// Counts returns how often each instruction of some code has run, or is nil unless
// they are being counted.
func (h *History) Counts() func(*vm.Code) []int64 {
	if !h.counting {
		return nil
	}
	return func(code *vm.Code) []int64 {
		r := h.run
		if r.counts == nil || r.counts.byCode[code] == nil {
			return nil
		}
		r.counts.CatchUp(r.head.Clock)
		counts := r.counts.byCode[code].Counts()
		for i := r.window.cursor; i < len(r.window.records)-1; i++ {
			if p := &r.window.records[i]; p.IsInstruction() && p.Function.Program == code {
				counts[p.Index]--
			}
		}
		return counts
	}
}

// Count switches the counting of each instruction. The counts so far come from a replay.
func (h *History) Count(on bool) (err error) {
	if h.counting = on; on {
		h.run.kept.list = slices.DeleteFunc(h.run.kept.list, func(c *checkpoint) bool { return !c.first })
		err = h.Refill(h.Here().Moment)
	}
	h.counting = on && err == nil
	return err
}

package disasm

import (
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// item is what is known of a stack slot, and leads to the slot under it. Items
// never change, so paths share them. A nil item knows nothing of any slot.
type item struct {
	arg      int
	constant lisp.Value
	below    *item
}

// farthest bounds each walk down the stack, to keep odd code from taking long.
const farthest = 256

func (top *item) down(n int) *item {
	if n > farthest {
		return nil
	}
	for ; n > 0 && top != nil; n-- {
		top = top.below
	}
	return top
}

func (top *item) known() item {
	if top == nil {
		return item{}
	}
	return *top
}

// stored returns the stack after a store into the slot n down, which stays the
// place of its argument.
func (top *item) stored(n int) *item {
	if top == nil || n > farthest {
		return nil
	}
	if n == 0 {
		return &item{arg: top.arg, below: top.below}
	}
	return &item{top.arg, top.constant, top.below.stored(n - 1)}
}

// meet returns what two stacks of one depth agree on.
func meet(a, b *item, reach int) *item {
	if a == b {
		return a
	}
	if a == nil || b == nil || reach == 0 {
		return nil
	}
	both := &item{below: meet(a.below, b.below, reach-1)}
	if a.arg == b.arg {
		both.arg = a.arg
	}
	if a.constant == b.constant {
		both.constant = a.constant
	}
	return both
}

// trace fills in each line's Arg and Callee. One pass forwards is enough for
// compiled code, whose loops only store into the slots that were there before.
func (l *Listing) trace() {
	stacks, reached := make([]*item, len(l.Lines)+1), make([]bool, len(l.Lines)+1)
	arrive := func(to int, top *item) {
		if reached[to] {
			top = meet(stacks[to], top, farthest)
		}
		stacks[to], reached[to] = top, true
	}
	for arg := range l.shape().slots() {
		stacks[0] = &item{arg: arg + 1, below: stacks[0]}
	}
	for i := range l.Lines {
		line := &l.Lines[i]
		if line.Depth == bytecode.Unreachable {
			continue
		}
		after := l.apply(i, stacks[i])
		if line.Op.FallsThrough() {
			arrive(i+1, after)
		}
		if len(line.Jumps) > 0 && l.Lines[line.Jumps[0].To].Depth > line.Depth-line.Pops() {
			after = &item{below: after}
		}
		for _, jump := range line.Jumps {
			arrive(jump.To, after)
		}
	}
}

// apply annotates line i, and returns the stack after it.
func (l *Listing) apply(i int, top *item) *item {
	line := &l.Lines[i]
	var pushed lisp.Value
	switch n := int(line.Operand); line.Op {
	case bytecode.Constant:
		pushed, _ = l.Constant(i)
	case bytecode.Dup, bytecode.StackRef:
		line.Arg = top.down(n).known().arg
	case bytecode.StackSet:
		line.Arg = top.down(n).known().arg
		top = top.stored(n)
	case bytecode.Call:
		line.Callee = top.down(n).known().constant
	}
	if top = top.down(line.Pops()); line.Pushes() > 0 {
		top = &item{constant: pushed, below: top}
	}
	return top
}

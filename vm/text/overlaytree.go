package text

import "elcdbg/vm/lisp"

// overlayTree is a sequence of overlays, as a treap. One step moves the bounds of a
// whole subtree, and a search passes over the subtrees that are elsewhere.
type overlayTree struct{ root *Overlay }

// overlayNode is an overlay's place in a tree. To its bounds and its span must be
// added its own shift and those of all above it.
type overlayNode struct {
	parent, left, right *Overlay
	shift               int
	span                [2]int // the first start and the last end in the subtree
}

func (o *Overlay) rank() uint32 { return scatter(uint32(o.serial)) }

func (o *Overlay) totalShift() (sum int) {
	for ; o != nil; o = o.parent {
		sum += o.shift
	}
	return sum
}

// settle hands o's shift down.
func (o *Overlay) settle() {
	for i := range 2 {
		o.bounds[i] += o.shift
		o.span[i] += o.shift
	}
	for _, child := range [...]*Overlay{o.left, o.right} {
		if child != nil {
			child.shift += o.shift
		}
	}
	o.shift = 0
}

func (o *Overlay) settleFromRoot() {
	if o.parent != nil {
		o.parent.settleFromRoot()
	}
	o.settle()
}

func (o *Overlay) measure() {
	o.span = o.bounds
	for _, child := range [...]*Overlay{o.left, o.right} {
		if child != nil {
			o.span = [2]int{min(o.span[0], child.span[0]+child.shift), max(o.span[1], child.span[1]+child.shift)}
		}
	}
}

func (o *Overlay) measureUpwards() {
	for ; o != nil; o = o.parent {
		o.measure()
	}
}

func (o *Overlay) top() *Overlay {
	for o.parent != nil {
		o = o.parent
	}
	return o
}

func (o *Overlay) first() *Overlay {
	for o != nil && o.left != nil {
		o = o.left
	}
	return o
}

func (o *Overlay) next() *Overlay {
	if o.right != nil {
		return o.right.first()
	}
	for o.parent != nil && o.parent.right == o {
		o = o.parent
	}
	return o.parent
}

// touching visits, in order, the overlays under o that start no later than to and end
// no earlier than from. None may be changed meanwhile.
func (o *Overlay) touching(from, to int, visit func(*Overlay)) {
	for ; o != nil; o = o.right {
		if from, to = from-o.shift, to-o.shift; o.span[0] > to || o.span[1] < from {
			return
		}
		if o.left.touching(from, to, visit); o.bounds[0] <= to && o.bounds[1] >= from {
			visit(o)
		}
	}
}

// shiftAfter moves the bounds under o that are past a position.
func (o *Overlay) shiftAfter(pos, delta int) {
	if o == nil {
		return
	}
	if pos -= o.shift; o.span[0] > pos {
		o.shift += delta
	} else if o.span[1] > pos {
		for i, bound := range o.bounds {
			if bound > pos {
				o.bounds[i] += delta
			}
		}
		o.left.shiftAfter(pos, delta)
		o.right.shiftAfter(pos, delta)
		o.measure()
	}
}

// setBounds changes the bounds of an overlay, and leaves it where it is in its tree.
func (o *Overlay) setBounds(h *lisp.Heap, bounds [2]int) {
	swap := func() {
		o.settleFromRoot()
		o.bounds, bounds = bounds, o.bounds
		o.measureUpwards()
	}
	if swap(); h.Journaling() {
		h.Note(swap)
	}
}

// search returns the last overlay whose bounds are not yet past, and the first whose are.
func (t *overlayTree) search(isPast func(start, end int) bool) (last, first *Overlay) {
	for o, shift := t.root, 0; o != nil; {
		if shift += o.shift; isPast(o.bounds[0]+shift, o.bounds[1]+shift) {
			first, o = o, o.left
		} else {
			last, o = o, o.right
		}
	}
	return last, first
}

// insert puts o ahead of next or, if that is nil, last.
func (t *overlayTree) insert(h *lisp.Heap, o, next *Overlay) {
	if t.link(o, next); h.Journaling() {
		noteToggle(h, func() { t.unlink(o) }, func() { t.link(o, next) })
	}
}

func (t *overlayTree) remove(h *lisp.Heap, o *Overlay) {
	if h.Journaling() {
		next := o.next()
		noteToggle(h, func() { t.link(o, next) }, func() { t.unlink(o) })
	}
	t.unlink(o)
}

func (t *overlayTree) link(o, next *Overlay) {
	place := &t.root
	if next != nil {
		next.settleFromRoot()
		o.parent, place = next, &next.left
	}
	for ; *place != nil; place = &o.parent.right {
		o.parent = *place
		o.parent.settle()
	}
	for *place = o; o.parent != nil && o.rank() > o.parent.rank(); {
		t.lift(o)
	}
	o.measureUpwards()
}

func (t *overlayTree) unlink(o *Overlay) {
	for o.settleFromRoot(); o.left != nil || o.right != nil; {
		child := o.right
		if child == nil || o.left != nil && o.left.rank() > child.rank() {
			child = o.left
		}
		child.settle()
		t.lift(child)
	}
	*t.linkTo(o) = nil
	o.parent.measureUpwards()
	o.parent = nil
}

func (t *overlayTree) linkTo(o *Overlay) **Overlay {
	switch {
	case o.parent == nil:
		return &t.root
	case o.parent.left == o:
		return &o.parent.left
	}
	return &o.parent.right
}

// lift rotates o above its parent. Both must be settled, and o is left to be measured.
func (t *overlayTree) lift(o *Overlay) {
	parent, inner := o.parent, o.left
	if *t.linkTo(parent) = o; parent.left == o {
		inner, parent.left, o.right = o.right, o.right, parent
	} else {
		parent.right, o.left = inner, parent
	}
	if inner != nil {
		inner.parent = parent
	}
	o.parent, parent.parent = parent.parent, o
	parent.measure()
}

func (t *overlayTree) all(yield func(*Overlay) bool) {
	for o := t.root.first(); o != nil && yield(o); {
		o = o.next()
	}
}

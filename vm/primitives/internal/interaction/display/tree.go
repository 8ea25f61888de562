package display

import (
	"slices"

	"elcdbg/vm/lisp"
)

// Emacs's Lisp works out the new size of every window. These primitives check
// those sizes, apply them and rearrange the tree.

var treePrimitives = []primitive{
	getter("window-parent", validWindow, func(w *window) lisp.Value { return w.parent.value() }),
	getter("window-top-child", validWindow, func(w *window) lisp.Value { return w.firstChild(vertical) }),
	getter("window-left-child", validWindow, func(w *window) lisp.Value { return w.firstChild(horizontal) }),
	onWindow("window-next-sibling", 0, 1, validWindow, func(s screen, w *window, _ []lisp.Value) lisp.Value { return s.sibling(w, 1) }),
	onWindow("window-prev-sibling", 0, 1, validWindow, func(s screen, w *window, _ []lisp.Value) lisp.Value { return s.sibling(w, -1) }),
	onWindow("window-combination-limit", 1, 1, validWindow, combinationLimit),
	onWindow("set-window-combination-limit", 2, 2, validWindow, combinationLimit),

	measure("window-new-pixel", 1, validWindow, func(_ screen, w *window) int { return w.newPixels }),
	measure("window-new-total", 1, validWindow, func(_ screen, w *window) int { return w.newCells }),
	getter("window-new-normal", validWindow, func(w *window) lisp.Value { return w.newNormal }),
	sizeSetter("set-window-new-pixel", func(w *window) *int { return &w.newPixels }),
	sizeSetter("set-window-new-total", func(w *window) *int { return &w.newCells }),
	setter("set-window-new-normal", 1, validWindow, func(w *window) *lisp.Value { return &w.newNormal }),
	onFrame("window-resize-apply", 0, 2, liveFrame, func(s screen, a []lisp.Value) lisp.Value {
		return lisp.Bool(s.resizeRoot(axisOf(a[1])))
	}),
	onFrame("window-resize-apply-total", 0, 2, liveFrame, resizeApplyTotal),
	onWindow("resize-mini-window-internal", 1, 1, liveWindow, resizeMiniWindow),

	onWindow("split-window-internal", 4, 4, validWindow, splitWindow),
	onWindow("delete-window-internal", 1, 1, anyWindow, deleteWindow),
	onWindow("delete-other-windows-internal", 0, 2, validWindow, deleteOtherWindows),
}

func (w *window) firstChild(along axis) lisp.Value {
	if len(w.children) == 0 || w.along != along {
		return lisp.Nil
	}
	return w.children[0].Value()
}

func (s screen) sibling(w *window, step int) lisp.Value {
	row := []*window{s.root, s.mini}
	if w.parent != nil {
		row = w.parent.children
	}
	if i := slices.Index(row, w) + step; i >= 0 && i < len(row) {
		return row[i].Value()
	}
	return lisp.Nil
}

// subtree returns w and all the windows in it, parents first.
func (w *window) subtree() []*window {
	all := []*window{w}
	for _, child := range w.children {
		all = append(all, child.subtree()...)
	}
	return all
}

func (w *window) leaves() []*window {
	return slices.DeleteFunc(w.subtree(), func(w *window) bool { return !w.live() })
}

// combinationLimit gets the limit or, given a second argument, sets it.
func combinationLimit(s screen, w *window, a []lisp.Value) lisp.Value {
	if w.live() {
		return s.Errorf("Combination limit is meaningful for internal windows only")
	}
	if len(a) > 1 {
		s.Assign(&w.combinationLimit, a[1])
	}
	return w.combinationLimit
}

func sizeSetter(name string, field func(w *window) *int) primitive {
	return onWindow(name, 2, 3, validWindow, func(s screen, w *window, a []lisp.Value) lisp.Value {
		size := s.Fixnum(a[1])
		if a[2].IsTrue() {
			size += *field(w)
		}
		set(s, field(w), size)
		return lisp.Int(size)
	})
}

// fits reports whether the new sizes in w add up, and leave each window some room.
func (w *window) fits(along axis) bool {
	if w.live() {
		return w.newPixels > int(along) // one line, or two columns
	}
	sum := 0
	for _, child := range w.children {
		if !child.fits(along) || w.along != along && child.newPixels != w.newPixels {
			return false
		}
		sum += child.newPixels
	}
	return w.along != along || sum == w.newPixels
}

func (s screen) applyPixels(w *window, along axis, edge int) {
	e := w.extent[along]
	if w.parent != nil {
		e.edge = edge
	}
	e.pixelEdge, e.pixels, e.cells = edge, w.newPixels, w.newPixels
	if w.newNormal.IsNumber() {
		e.normal = w.newNormal
	}
	set(s, &w.extent[along], e)
	for _, child := range w.children {
		if s.applyPixels(child, along, edge); w.along == along {
			edge += child.newPixels
		}
	}
}

func (s screen) applyCells(w *window, along axis, edge int) {
	set(s, &w.extent[along].edge, edge)
	set(s, &w.extent[along].cells, w.newCells)
	for _, child := range w.children {
		if s.applyCells(child, along, edge); w.along == along {
			edge += child.newCells
		}
	}
}

func (s screen) rootFits(along axis) bool {
	return s.root.fits(along) && s.root.newPixels == s.root.extent[along].pixels
}

func (s screen) resizeRoot(along axis) bool {
	if !s.rootFits(along) {
		return false
	}
	s.applyPixels(s.root, along, s.root.extent[along].pixelEdge)
	return true
}

func resizeApplyTotal(s screen, a []lisp.Value) lisp.Value {
	top := s.frame.topMargin()
	set(s, &s.root.extent[vertical].edge, top)
	if a[1].IsTrue() {
		s.applyCells(s.root, horizontal, 0)
		set(s, &s.mini.extent[horizontal].cells, s.mini.newCells)
	} else {
		s.applyCells(s.root, vertical, top)
		s.applyCells(s.mini, vertical, top+s.root.newCells)
	}
	return lisp.T
}

func resizeMiniWindow(s screen, w *window, _ []lisp.Value) lisp.Value {
	if w != s.mini {
		return s.Errorf("Not a valid minibuffer window")
	}
	root := &s.root.extent[vertical]
	if !s.root.fits(vertical) || w.newPixels <= 0 || s.root.newPixels+w.newPixels != root.pixels+w.extent[vertical].pixels {
		return s.Errorf("Cannot resize mini window")
	}
	s.applyPixels(s.root, vertical, root.pixelEdge)
	s.placeMini(w.newPixels)
	return lisp.T
}

func (s screen) placeMini(height int) {
	root := s.root.extent[vertical]
	set(s, &s.mini.extent[vertical], extent{root.pixelEdge + root.pixels, height, root.edge + root.cells, height, lisp.Int(1)})
}

// fitRoot makes the windows fill the frame, below its menu bar.
func (s screen) fitRoot(along axis) {
	edge, size, e := 0, s.size[along], &s.root.extent[along]
	if along == vertical {
		edge = s.frame.topMargin()
		size = max(size-edge-s.mini.extent[vertical].pixels, 1)
	}
	if e.pixelEdge == edge && e.pixels == size {
		return
	}
	set(s, &e.edge, edge)
	set(s, &e.pixelEdge, edge)
	if s.root.live() {
		set(s, e, extent{edge, size, edge, size, e.normal})
	} else if s.shrinkOrGrow(s.root, along, size) {
		s.applyPixels(s.root, along, edge)
		s.Lisp("window--pixel-to-total", s.frame.Value(), lisp.Bool(along == horizontal))
	}
	if along == vertical {
		s.placeMini(1)
	} else {
		set(s, &s.mini.extent[along], extent{0, size, 0, size, lisp.Int(1)})
	}
}

// shrinkOrGrow has Lisp work out the sizes inside w for a new size of w itself,
// ignoring the least sizes of windows if it must.
func (s screen) shrinkOrGrow(w *window, along axis, size int) bool {
	for _, ignore := range []lisp.Value{lisp.Nil, lisp.T} {
		delta := lisp.Int(size - w.extent[along].pixels)
		s.Lisp("window--resize-root-window", w.Value(), delta, lisp.Bool(along == horizontal), ignore, lisp.T)
		if w.fits(along) && w.newPixels == size {
			return s.OK()
		}
	}
	return false
}

func (s screen) makeWindow() *window {
	set(s, &s.windowsMade, s.windowsMade+1)
	return newWindow(s.windowsMade)
}

// replace puts some windows in the place that old has in the tree.
func (s screen) replace(old *window, with ...*window) {
	parent := old.parent
	for _, w := range with {
		set(s, &w.parent, parent)
	}
	if parent == nil {
		set(s, &s.root, with[0])
		return
	}
	i := slices.Index(parent.children, old)
	set(s, &parent.children, slices.Concat(parent.children[:i], with, parent.children[i+1:]))
}

// wrap puts a new internal window around w.
func (s screen) wrap(w *window, along axis) *window {
	parent := s.makeWindow()
	parent.children, parent.along, parent.extent = []*window{w}, along, w.extent
	parent.newPixels, parent.newCells, parent.newNormal = w.extent[along].pixels, w.extent[along].cells, w.extent[along].normal
	if s.Var("window-combination-limit") == lisp.T {
		parent.combinationLimit = lisp.T
	}
	s.replace(w, parent)
	set(s, &w.parent, parent)
	set(s, &w.extent[vertical].normal, lisp.Int(1))
	set(s, &w.extent[horizontal].normal, lisp.Int(1))
	return parent
}

func (s screen) checkSplit(old *window, along axis, size int, needsParent bool) bool {
	switch parent := old.parent; {
	case old == s.mini:
		s.Errorf("Attempt to split minibuffer window")
	case size <= int(along):
		s.Errorf("Size of new window too small (after split)")
	case !needsParent && s.Var("window-combination-resize").IsTrue():
		if set(s, &parent.newPixels, parent.extent[along].pixels-size); !parent.fits(along) {
			s.Errorf("Window sizes don't fit")
		}
		set(s, &parent.newPixels, parent.extent[along].pixels)
	case !old.fits(along):
		s.Errorf("Resizing old window failed")
	case size+old.newPixels != old.extent[along].pixels:
		s.Errorf("Sum of sizes of old and new window don't fit")
	}
	return s.OK()
}

func splitWindow(s screen, old *window, a []lisp.Value) lisp.Value {
	size, side, parent := s.Fixnum(a[1]), a[2].Name(), old.parent
	along := axisOf(lisp.Bool(side == "t" || side == "left" || side == "right"))
	needsParent := parent == nil || parent.along != along || s.Var("window-combination-limit") == lisp.T
	if !s.checkSplit(old, along, size, needsParent) {
		return lisp.Nil
	}
	if needsParent {
		parent = s.wrap(old, along)
	}
	w := s.makeWindow()
	w.extent[1-along] = old.extent[1-along]
	w.extent[1-along].normal = lisp.Int(1)
	w.newPixels, w.newCells, w.newNormal = size, parent.extent[along].cells, a[3]
	for _, other := range parent.children {
		w.newCells -= other.newCells
	}
	if side == "above" || side == "left" {
		s.replace(old, w, old)
	} else {
		s.replace(old, old, w)
	}
	s.applyPixels(parent, along, parent.extent[along].pixelEdge)
	model := old
	if !model.live() {
		model = s.selected
	}
	w.margins = model.margins
	s.show(w, model.buffer, true)
	return w.Value()
}

// discard makes w and all in it deleted windows.
func (s screen) discard(w *window) {
	for _, child := range w.children {
		s.discard(child)
	}
	if w.live() {
		s.unshow(w)
		w.start.Detach(s.Heap)
		w.point.Detach(s.Heap)
		w.oldPoint.Detach(s.Heap)
	}
	set(s, &w.buffer, nil)
	set(s, &w.children, nil)
}

func deleteWindow(s screen, w *window, _ []lisp.Value) lisp.Value {
	parent := w.parent
	if !w.valid() {
		return lisp.Nil
	}
	if parent == nil {
		return s.Errorf("Attempt to delete minibuffer or sole ordinary window")
	}
	siblings := parent.children
	if s.replace(w); !s.rootFits(parent.along) {
		set(s, &parent.children, siblings)
		return s.Errorf("Deletion failed")
	}
	s.applyPixels(parent, parent.along, parent.extent[parent.along].pixelEdge)
	s.discard(w)
	if heir := parent.children[0]; len(parent.children) == 1 {
		s.replace(parent, heir)
		set(s, &parent.children, nil)
		set(s, &heir.extent[vertical].normal, parent.extent[vertical].normal)
		set(s, &heir.extent[horizontal].normal, parent.extent[horizontal].normal)
		s.dissolve(heir)
	}
	if !s.selected.live() {
		s.selectWindow(s.root.leaves()[0], false)
	}
	return lisp.Nil
}

// dissolve gives the children of w to its parent, if both run the same way.
func (s screen) dissolve(w *window) {
	if w.live() || w.parent == nil || w.parent.along != w.along || w.combinationLimit.IsTrue() {
		return
	}
	for _, child := range w.children {
		e := &child.extent[w.along]
		set(s, &e.normal, s.Float(float64(e.pixels)/float64(w.parent.extent[w.along].pixels)))
	}
	s.replace(w, w.children...)
	set(s, &w.children, nil)
}

func deleteOtherWindows(s screen, w *window, a []lisp.Value) lisp.Value {
	root := s.root
	if a[1].IsTrue() {
		root = s.check(validWindow, a[1])
	}
	switch {
	case root == nil || root == w:
		return lisp.Nil
	case w == s.mini:
		return s.Errorf("Can't expand minibuffer to full frame")
	case !slices.Contains(root.subtree(), w):
		return s.Errorf("Specified root is not an ancestor of specified window")
	}
	if leaves := w.leaves(); !slices.Contains(leaves, s.selected) {
		s.selectWindow(leaves[0], true)
	}
	rise := w.extent[vertical].edge - root.extent[vertical].edge
	for _, along := range []axis{vertical, horizontal} {
		if e := root.extent[along]; !w.live() {
			if !s.shrinkOrGrow(w, along, e.pixels) {
				return s.Errorf("Cannot resize window")
			}
			s.applyPixels(w, along, e.pixelEdge)
		}
	}
	s.replace(w)
	s.replace(root, w)
	s.discard(root)
	set(s, &w.extent, root.extent)
	if w.live() && rise > 0 {
		// The text stays where it is on the screen.
		start, _ := s.move(w, w.start.Position(), -rise)
		w.start.Set(s.Heap, w.buffer, start)
	}
	return lisp.Nil
}

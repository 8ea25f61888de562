package display

import (
	"slices"

	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/interaction/script"
)

var listPrimitives = []primitive{
	onFrame("minibuffer-window", 0, 1, liveFrame, func(s screen, _ []lisp.Value) lisp.Value { return s.mini.Value() }),
	ofFrameOrWindow("frame-root-window", func(s screen) *window { return s.root }),
	ofFrameOrWindow("frame-first-window", func(s screen) *window { return s.root.leaves()[0] }),
	ofFrameOrWindow("frame-selected-window", func(s screen) *window { return s.selected }),
	def("old-selected-window", 0, 0, func(s screen, _ []lisp.Value) lisp.Value { return s.first.Value() }),
	def("window-list", 0, 3, windowList),
	onWindow("window-list-1", 0, 3, liveWindow, func(s screen, w *window, a []lisp.Value) lisp.Value { return s.listFrom(w, a[1]) }),
	onWindow("next-window", 0, 3, liveWindow, func(s screen, w *window, a []lisp.Value) lisp.Value { return s.neighbour(w, a[1], 1).Value() }),
	onWindow("previous-window", 0, 3, liveWindow, func(s screen, w *window, a []lisp.Value) lisp.Value { return s.neighbour(w, a[1], -1).Value() }),
	def("get-buffer-window", 0, 2, getBufferWindow),
	def("window-at", 2, 3, windowAt),
	def("coordinates-in-window-p", 2, 2, coordinatesInWindow),
}

func ofFrameOrWindow(name string, get func(s screen) *window) primitive {
	return def(name, 0, 1, func(s screen, a []lisp.Value) lisp.Value {
		if w, ok := lisp.As[*window](a[0]); !ok || !w.valid() {
			s.checkFrame(liveFrame, a[0])
		}
		return get(s).Value()
	})
}

// cycle returns the live windows in order. The minibuffer's counts if asked for by
// t, or by nil while it is active.
func (s screen) cycle(minibuffer lisp.Value) []*window {
	all := s.root.leaves()
	if minibuffer == lisp.T || minibuffer.IsNil() && s.Prim("active-minibuffer-window").IsTrue() {
		all = append(all, s.mini)
	}
	return all
}

// cycleFrom is cycle, starting at w if that is in it.
func (s screen) cycleFrom(w *window, minibuffer lisp.Value) []*window {
	all := s.cycle(minibuffer)
	i := max(slices.Index(all, w), 0)
	return slices.Concat(all[i:], all[:i])
}

func (s screen) listFrom(first *window, minibuffer lisp.Value) lisp.Value {
	var list lisp.ListBuilder
	for _, w := range s.cycleFrom(first, minibuffer) {
		list.Add(w.Value())
	}
	return list.List()
}

func windowList(s screen, a []lisp.Value) lisp.Value {
	if a[0].IsTrue() && a[0] != s.frame.Value() {
		return s.Errorf("Window is on a different frame")
	}
	return s.listFrom(s.window(liveWindow, a[2]), a[1])
}

func (s screen) neighbour(w *window, minibuffer lisp.Value, step int) *window {
	all := s.cycleFrom(w, minibuffer)
	if all[0] != w && step > 0 {
		return all[0]
	}
	return all[(len(all)+step)%len(all)]
}

func getBufferWindow(s screen, a []lisp.Value) lisp.Value {
	buffer := s.Prim("get-buffer", script.Or(a[0], s.Buffer().Value()))
	for _, w := range s.cycleFrom(s.selected, lisp.Nil) {
		if w.buffer.Value() == buffer {
			return w.Value()
		}
	}
	return lisp.Nil
}

// within returns a place relative to a window's corner, and whether it is inside.
func (s screen) within(w *window, x, y lisp.Value) (column, line int, inside bool) {
	across, down := w.extent[horizontal], w.extent[vertical]
	column, line = s.Prim("truncate", x).Int()-across.pixelEdge, s.Prim("truncate", y).Int()-down.pixelEdge
	return column, line, column >= 0 && column < across.pixels && line >= 0 && line < down.pixels
}

func windowAt(s screen, a []lisp.Value) lisp.Value {
	s.checkFrame(liveFrame, a[2])
	for _, w := range s.cycle(lisp.T) {
		if _, _, inside := s.within(w, a[0], a[1]); inside {
			return w.Value()
		}
	}
	return lisp.Nil
}

func coordinatesInWindow(s screen, a []lisp.Value) lisp.Value {
	w := s.window(liveWindow, a[1])
	if !s.Require(a[0].IsCons(), "consp", a[0]) {
		return lisp.Nil
	}
	column, line, inside := s.within(w, a[0].Car(), a[0].Cdr())
	tabs := s.barHeight(w, tabLine)
	switch {
	case !inside:
		return lisp.Nil
	case line >= w.extent[vertical].pixels-s.barHeight(w, modeLine):
		return s.Intern("mode-line")
	case line < tabs:
		return s.Intern("tab-line")
	case line < tabs+s.barHeight(w, headerLine):
		return s.Intern("header-line")
	case column >= w.extent[horizontal].pixels-s.borderWidth(w):
		return s.Intern("vertical-line")
	case column < w.margins[0]:
		return s.Intern("left-margin")
	case column >= w.margins[0]+s.bodyWidth(w):
		return s.Intern("right-margin")
	}
	return lisp.Cons(lisp.Int(column-w.margins[0]), lisp.Int(line))
}

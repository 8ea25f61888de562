package display

import (
	"elcdbg/internal/base/since"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/interaction/script"
)

var scrollPrimitives = []primitive{
	def("recenter", 0, 2, recenter),
	def("move-to-window-line", 1, 1, moveToWindowLine),
	scroller("scroll-up", 1, func(s screen) *window { return s.selected }),
	scroller("scroll-down", -1, func(s screen) *window { return s.selected }),
	scroller("scroll-other-window", 1, screen.otherWindow),
	scroller("scroll-other-window-down", -1, screen.otherWindow),
	def("other-window-for-scrolling", 0, 0, func(s screen, _ []lisp.Value) lisp.Value { return s.otherWindow().value() }),
	measure("window-hscroll", 1, liveWindow, func(_ screen, w *window) int { return w.hscroll }),
	onWindow("set-window-hscroll", 2, 2, liveWindow, func(s screen, w *window, a []lisp.Value) lisp.Value {
		return s.setHscroll(w, s.Fixnum(a[1]))
	}),
	sideScroller("scroll-left", 1),
	sideScroller("scroll-right", -1),
	onWindow("window-text-pixel-size", 0, 7, liveWindow, textPixelSize),
	def("buffer-text-pixel-size", 0, 4, bufferPixelSize),
}

// visit runs f at a position of a window's buffer.
func (s screen) visit(w *window, pos int, f func()) {
	s.Scope(func() {
		s.SaveCurrentBuffer()
		s.SetBuffer(w.buffer)
		s.SaveExcursion()
		w.buffer.SetPoint(s.Heap, w.buffer.Clip(pos))
		f()
	})
}

// move returns the start of the screen line n lines from pos, and how far it got.
func (s screen) move(w *window, pos, n int) (to, moved int) {
	to = pos
	s.visit(w, pos, func() {
		moved = s.Prim("vertical-motion", lisp.Int(n), w.Value()).Int()
		to = w.buffer.Point()
	})
	return to, moved
}

// measureText returns the widest line and the screen lines between two positions.
func (s screen) measureText(w *window, from, to int) (columns, lines int) {
	s.visit(w, from, func() {
		s.SaveRestriction()
		b := w.buffer
		b.Narrow(s.Heap, b.Min(), max(from, to))
		if _, lines = s.move(w, from, b.Max()); from < to && b.CharAt(to-1) != '\n' {
			lines++
		}
		indent := s.Prim("current-column").Int()
		for ; b.Point() < to && s.Going(); s.Prim("forward-line") {
			s.Prim("end-of-line")
			columns = max(columns, s.Prim("current-column").Int())
		}
		if lines == 1 && from < to && b.CharAt(to-1) != '\n' {
			columns -= indent
		}
	})
	return columns, lines
}

func (s screen) prefix(raw lisp.Value) int { return s.Prim("prefix-numeric-value", raw).Int() }

// scrollMargin returns the lines that point keeps away from the window's ends.
func (s screen) scrollMargin(w *window) int {
	if margin := s.Var("scroll-margin"); margin.IsNatural() {
		return min(margin.Int(), s.bodyHeight(w)/4)
	}
	return 0
}

func recenter(s screen, a []lisp.Value) lisp.Value {
	w, b := s.selected, s.Buffer()
	if w.buffer != b {
		complaint := "`recenter'ing a window that does not display current-buffer"
		if s.Version < since.WindowsRemember {
			complaint += "."
		}
		return s.Errorf(complaint)
	}
	height, margin := s.bodyHeight(w), s.scrollMargin(w)
	line := height / 2
	if a[0].IsTrue() && !a[0].IsCons() {
		if line = s.prefix(a[0]); line < 0 {
			line += height
		}
	}
	start, _ := s.move(w, b.Point(), -max(margin, min(line, height-margin-1)))
	w.start.Set(s.Heap, b, start)
	return lisp.Nil
}

func moveToWindowLine(s screen, a []lisp.Value) lisp.Value {
	w, b := s.selected, s.Buffer()
	if w.buffer != b {
		return s.Errorf("move-to-window-line called from unrelated buffer")
	}
	height, start := s.bodyHeight(w), w.start.Position()
	if b.Clip(start) != start {
		start, _ = s.move(w, b.Point(), -height/2)
		w.start.Set(s.Heap, b, start)
	}
	line := height / 2
	if a[0].IsTrue() {
		if line = s.prefix(a[0]); line < 0 {
			line += height
		}
	}
	pos, moved := s.move(w, start, line)
	b.SetPoint(s.Heap, pos)
	return lisp.Int(moved)
}

func (s screen) otherWindow() *window {
	if w, ok := lisp.As[*window](s.Var("minibuffer-scroll-window")); ok && w.live() && s.selected == s.mini {
		return w
	}
	other := s.neighbour(s.selected, lisp.Nil, 1).Value()
	if buffer := s.Var("other-window-scroll-buffer"); s.Prim("buffer-live-p", buffer).IsTrue() {
		if other = s.Prim("get-buffer-window", buffer); other.IsNil() {
			other = s.Lisp("display-buffer", buffer, lisp.T)
		}
	} else if choose := s.Var("other-window-scroll-default"); s.IsFunction(choose) {
		other = s.Funcall(choose)
	}
	if other == s.selected.Value() {
		s.Errorf("There is no other window")
	}
	return s.check(liveWindow, other)
}

func scroller(name string, direction int, which func(screen) *window) primitive {
	return def(name, 0, 1, func(s screen, a []lisp.Value) lisp.Value {
		w := which(s)
		if w == nil {
			return lisp.Nil
		}
		n := s.prefix(a[0])
		if a[0].IsSymbol() {
			n *= max(s.bodyHeight(w)-script.Or(s.Var("next-screen-context-lines"), lisp.Int(2)).Int(), 1)
		}
		s.scroll(w, n*direction)
		return lisp.Nil
	})
}

// scroll moves a window's start by n lines. Point is never known to be visible, so
// the start is first put half a window above it.
func (s screen) scroll(w *window, n int) {
	b, height, margin := w.buffer, s.bodyHeight(w), s.scrollMargin(w)
	point := b.Clip(s.pointOf(w))
	from, _ := s.move(w, point, -height/2)
	start, _ := s.move(w, from, n)
	switch {
	case n < 0 && from == b.Min():
		s.Raise("beginning-of-buffer")
		return
	case start >= b.Max():
		s.Raise("end-of-buffer")
		return
	case n > 0:
		top, _ := s.move(w, start, margin)
		point = max(point, top)
	case n < 0:
		if bottom, moved := s.move(w, start, height-margin); moved == height-margin && point >= bottom {
			point, _ = s.move(w, bottom, -1)
		}
	}
	w.start.Set(s.Heap, b, start)
	s.setPoint(w, point)
}

func (s screen) setHscroll(w *window, columns int) lisp.Value {
	if s.OK() {
		set(s, &w.hscroll, min(max(columns, 0), lisp.MaxFixnum))
	}
	return lisp.Int(w.hscroll)
}

func sideScroller(name string, direction int) primitive {
	return def(name, 0, 2, func(s screen, a []lisp.Value) lisp.Value {
		w := s.selected
		return s.setHscroll(w, w.hscroll+direction*s.prefix(script.Or(a[0], lisp.Int(s.bodyWidth(w)-2))))
	})
}

// bufferPixelSize measures a buffer as if a window showed it.
func bufferPixelSize(s screen, a []lisp.Value) lisp.Value {
	b, err := buffers.Live(s.Machine, a[0])
	s.Fail(err)
	model := s.window(liveWindow, a[1])
	if !s.OK() {
		return lisp.Nil
	}
	w := newWindow(model.number)
	w.layout = model.layout
	w.buffer = b
	return textPixelSize(s, w, []lisp.Value{lisp.Nil, lisp.Nil, lisp.Nil, a[2], a[3], lisp.Nil})
}

func textPixelSize(s screen, w *window, a []lisp.Value) lisp.Value {
	b := w.buffer
	from, to := b.Min(), b.Max()
	isBlank := func(pos int) bool { c := b.CharAt(pos); return c == ' ' || c == '\t' || c == '\n' || c == '\r' }
	isSpace := func(pos int) bool { return b.CharAt(pos) == ' ' || b.CharAt(pos) == '\t' }
	if a[1] == lisp.T {
		for from < to && isBlank(from) {
			from++
		}
		for from > b.Min() && isSpace(from-1) {
			from--
		}
		from = b.Clip(from - 1) // Emacs counts the last empty line too.
	} else if a[1].IsTrue() {
		from = s.position(w, a[1])
	}
	if a[2] == lisp.T {
		for to > from && isBlank(to-1) {
			to--
		}
		for to < b.Max() && isSpace(to) {
			to++
		}
		if to > from {
			to = b.Clip(to + 1)
		}
	} else if a[2].IsTrue() {
		to = s.position(w, a[2])
	}
	width, height := s.measureText(w, from, to)
	if a[3].IsNatural() {
		width = min(width, a[3].Int())
	} else if a[3].IsNil() {
		width = min(width, s.bodyWidth(w)-1)
	}
	if a[4].IsNatural() {
		height = min(height, a[4].Int())
	}
	for bar, format := range barFormats {
		if a[5] == lisp.T || a[5].Name()+"-format" == format {
			height += s.barHeight(w, bar)
		}
	}
	return lisp.Cons(lisp.Int(width), lisp.Int(height))
}

package display

import (
	"elcdbg/internal/base/since"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/interaction/script"
	"elcdbg/vm/text"
)

var bufferPrimitives = []primitive{
	def("selected-window", 0, 0, func(s screen, _ []lisp.Value) lisp.Value { return s.selected.Value() }),
	def("select-window", 1, 2, func(s screen, a []lisp.Value) lisp.Value { return s.selectChecked(a[0], a[1]) }),
	onFrame("set-frame-selected-window", 2, 3, liveFrame, func(s screen, a []lisp.Value) lisp.Value {
		return s.selectChecked(a[1], a[2])
	}),
	onWindow("window-bump-use-time", 0, 1, liveWindow, bumpUseTime),
	getter("window-buffer", anyWindow, func(w *window) lisp.Value { return buffers.ValueOf(w.buffer) }),
	onWindow("set-window-buffer", 2, 3, liveWindow, setWindowBuffer),
	measure("window-point", 1, liveWindow, screen.pointOf),
	measure("window-old-point", 1, liveWindow, func(_ screen, w *window) int { return w.oldPoint.Position() }),
	measure("window-start", 1, liveWindow, func(_ screen, w *window) int { return w.start.Position() }),
	// Only redisplay would bring the end back from the end of the buffer.
	measure("window-end", 2, liveWindow, func(_ screen, w *window) int { return w.buffer.End() }),
	onWindow("set-window-point", 2, 2, liveWindow, func(s screen, w *window, a []lisp.Value) lisp.Value {
		s.setPoint(w, s.position(w, a[1]))
		return a[1]
	}),
	onWindow("set-window-start", 2, 3, liveWindow, func(s screen, w *window, a []lisp.Value) lisp.Value {
		if pos := s.position(w, a[1]); s.OK() {
			w.start.Set(s.Heap, w.buffer, pos)
		}
		return a[1]
	}),
	onWindow("run-window-scroll-functions", 0, 1, liveWindow, func(s screen, w *window, _ []lisp.Value) lisp.Value {
		s.runScrollFunctions(w)
		return lisp.Nil
	}),
	def("window-discard-buffer-from-window", 2, 3, discardBuffer),
	onFrame("run-window-configuration-change-hook", 0, 1, liveFrame, runConfigurationHook),
}

// position returns the accessible position of a window's buffer that is nearest to v.
func (s screen) position(w *window, v lisp.Value) int {
	pos, err := buffers.Position(v)
	s.Fail(err)
	return w.buffer.Clip(pos)
}

// pointOf returns a window's point. That of the selected window is its buffer's.
func (s screen) pointOf(w *window) int {
	if w == s.selected {
		return w.buffer.Point()
	}
	return w.point.Position()
}

func (s screen) setPoint(w *window, pos int) {
	switch {
	case !s.OK():
	case w == s.selected:
		w.buffer.SetPoint(s.Heap, pos)
	default:
		w.point.Set(s.Heap, w.buffer, pos)
	}
}

// keepPoint notes the buffer's point in the selected window, which is about to lose it.
func (s screen) keepPoint() {
	if w := s.selected; w.live() && w.buffer.Live() {
		w.point.Set(s.Heap, w.buffer, w.buffer.Point())
	}
}

func (s screen) selectChecked(v, noRecord lisp.Value) lisp.Value {
	if w := s.check(liveWindow, v); w != nil {
		s.selectWindow(w, noRecord.IsNil())
	}
	return v
}

func (s screen) selectWindow(w *window, record bool) {
	s.SetBuffer(w.buffer)
	if w != s.selected {
		s.keepPoint()
		s.enter(w)
	}
	if record {
		s.stamp(w)
		b, f := w.buffer.Value(), s.frame
		s.Assign(&f.buffers, lisp.Cons(b, s.Prim("delq", b, f.buffers)))
		s.Assign(&f.buried, s.Prim("delq", b, f.buried))
		s.Fail(buffers.Record(s.Machine, w.buffer))
	}
}

// enter makes w the selected window, and gives its point to its buffer.
func (s screen) enter(w *window) {
	set(s, &s.selected, w)
	w.buffer.SetPoint(s.Heap, w.buffer.Clip(w.point.Position()))
}

func (s screen) stamp(w *window) {
	set(s, &s.selections, s.selections+1)
	set(s, &w.useTime, s.selections)
}

// bumpUseTime makes a window the most recently used or, from Emacs 29, the second.
func bumpUseTime(s screen, w *window, _ []lisp.Value) lisp.Value {
	if s.Version < since.BumpToSecond {
		s.stamp(w)
		return lisp.Nil
	}
	if w == s.selected || s.selected.useTime != s.selections {
		return lisp.Nil
	}
	set(s, &w.useTime, s.selections)
	s.stamp(s.selected)
	return lisp.Int(w.useTime)
}

func setWindowBuffer(s screen, w *window, a []lisp.Value) lisp.Value {
	buffer := s.Prim("get-buffer", a[1])
	b, ok := lisp.As[*text.Buffer](buffer)
	switch {
	case !s.Require(ok, "bufferp", buffer):
		return lisp.Nil
	case !b.Live():
		return s.Errorf("Attempt to display deleted buffer")
	case b != w.buffer && w.dedicated == lisp.T:
		return s.Errorf("Window is dedicated to `%s'", w.buffer.Name().Str())
	case b != w.buffer:
		s.Assign(&w.dedicated, lisp.Nil)
		if s.Defined("record-window-buffer") {
			s.Lisp("record-window-buffer", w.Value())
		}
	}
	if s.OK() && w.live() && b.Live() {
		s.unshow(w)
		s.show(w, b, a[2].IsTrue())
	}
	return lisp.Nil
}

// discardBuffer makes a window forget that it has shown a buffer.
func discardBuffer(s screen, a []lisp.Value) lisp.Value {
	buffer := a[0]
	w, ok := lisp.As[*window](a[1])
	if !ok || !w.live() {
		return s.Errorf("Not a live window")
	} else if s.Prim("buffer-live-p", buffer).IsNil() {
		return s.Errorf("Not a live buffer")
	}
	s.Assign(&w.prevBuffers, s.Prim("delq", s.Assq(buffer, w.prevBuffers), w.prevBuffers))
	s.Assign(&w.nextBuffers, s.Prim("delq", buffer, w.nextBuffers))
	if a[2].IsNil() {
		return lisp.Nil
	}
	last, earlier := s.Assq(s.Intern("quit-restore"), w.parameters), s.Assq(s.Intern("quit-restore-prev"), w.parameters)
	mentions := func(entry lisp.Value) bool { return entry.Nth(4) == buffer || entry.Nth(2).Car() == buffer }
	if mentions(earlier) {
		s.SetCdr(earlier, lisp.Nil)
	}
	if mentions(last) {
		if s.SetCdr(last, earlier.Cdr()); earlier.IsCons() {
			s.SetCdr(earlier, lisp.Nil)
		}
	}
	return lisp.Nil
}

// unshow leaves a window's start and point with the buffer that it stops showing.
func (s screen) unshow(w *window) {
	b := w.buffer
	if !b.Live() {
		return
	}
	lisp.StoreKey(s.Heap, s.lastStarts, b, w.start.Position())
	if s.selected.buffer != b {
		b.SetPoint(s.Heap, b.Clip(w.point.Position()))
	}
}

func (s screen) show(w *window, b *text.Buffer, keepMargins bool) {
	if w.buffer != b || !keepMargins {
		set(s, &w.hscroll, 0)
		s.attach(w, b, s.lastStarts[b], b.Point())
	}
	if count := s.local(w, "buffer-display-count"); count.IsFixnum() {
		s.Fail(s.SetLocal(b, s.Intern("buffer-display-count"), lisp.Int(count.Int()+1)))
		s.Fail(s.SetLocal(b, s.Intern("buffer-display-time"), s.Prim("current-time")))
	}
	w.point.SetAdvances(s.Heap, s.local(w, "window-point-insertion-type").IsTrue())
	if !keepMargins {
		s.setMargins(w, s.local(w, "left-margin-width"), s.local(w, "right-margin-width"))
	}
	s.runScrollFunctions(w)
}

func (s screen) runScrollFunctions(w *window) {
	s.Scope(func() {
		s.SaveCurrentBuffer()
		s.SetBuffer(w.buffer)
		s.Hook("window-scroll-functions", w.Value(), lisp.Int(w.start.Position()))
	})
}

func runConfigurationHook(s screen, _ []lisp.Value) lisp.Value {
	hook := s.Intern("window-configuration-change-hook")
	run := func(functions lisp.Value) {
		for f := range functions.Items {
			if f != lisp.T {
				s.Funcall(f)
			}
		}
	}
	s.SaveCurrentBuffer()
	for _, w := range s.root.leaves() {
		if w.live() && w.buffer.Locals.Find(s.Symbol(hook)) != nil {
			s.Scope(func() {
				selected := s.selected.Value()
				s.Finally(func(r *script.Run) { r.Prim("select-window", selected, lisp.T) })
				s.selectWindow(w, false)
				run(s.Value(hook))
			})
		}
	}
	run(s.Prim("default-value", hook))
	return lisp.Nil
}

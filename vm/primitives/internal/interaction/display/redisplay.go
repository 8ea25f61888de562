package display

import (
	"slices"

	"golang.org/x/text/unicode/bidi"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/host/consult"
	"elcdbg/vm/primitives/internal/interaction/script"
	"elcdbg/vm/text"
)

var redisplayPrimitives = []primitive{
	script.Def("redisplay", 0, 1, func(r *script.Run, _ []lisp.Value) lisp.Value { return lisp.Bool(r.Var("executing-kbd-macro").IsNil()) }),
	vm.Def("redraw-display", 0, 0, vm.Always(lisp.Nil)),
	vm.Def("set-buffer-redisplay", 4, 4, vm.Always(lisp.Nil)),
	vm.Def("long-line-optimizations-p", 0, 0, vm.Always(lisp.Nil)),
	vm.Def("x-hide-tip", 0, 0, vm.Always(lisp.Nil)),
	vm.Def("line-pixel-height", 0, 0, vm.Always(lisp.Int(1))),
	script.Def("line-number-display-width", 0, 1, func(r *script.Run, a []lisp.Value) lisp.Value {
		if a[0].Name() == "columns" {
			return r.Float(0)
		}
		return lisp.Int(0)
	}),
	getter("internal-show-cursor-p", anyWindow, func(w *window) lisp.Value { return lisp.Bool(!w.cursorOff) }),
	onWindow("internal-show-cursor", 2, 2, anyWindow, func(s screen, w *window, a []lisp.Value) lisp.Value {
		set(s, &w.cursorOff, a[1].IsNil())
		return lisp.Nil
	}),
	script.Def("set-text-conversion-style", 1, 2, func(r *script.Run, a []lisp.Value) lisp.Value {
		r.SetVar("text-conversion-style", a[0])
		return lisp.Nil
	}),
	script.Def("current-bidi-paragraph-direction", 0, 1, paragraphDirection),
	script.Def("bidi-find-overridden-directionality", 3, 4, findOverridden),
	def("frame-or-buffer-changed-p", 0, 1, frameOrBufferChanged),
	def("force-window-update", 0, 1, forceWindowUpdate),
	def("format-mode-line", 1, 4, func(s screen, a []lisp.Value) lisp.Value {
		s.window(anyWindow, a[2])
		return lisp.Str("")
	}),
	undrawn("pos-visible-in-window-p", 0, 3, 1),
	undrawn("posn-at-point", 0, 2, 1),
	undrawn("window-line-height", 0, 2, 1),
	undrawn("window-lines-pixel-dimensions", 0, 6, 0),
	undrawn("fringe-bitmaps-at-pos", 0, 2, 1),

	script.Def("define-fringe-bitmap", 2, 5, defineFringeBitmap),
	script.Def("set-fringe-bitmap-face", 1, 2, func(r *script.Run, a []lisp.Value) lisp.Value {
		if r.IsSymbol(a[0]) && r.Get(a[0], symFringe).IsNil() {
			r.Errorf("Undefined fringe bitmap")
		}
		return lisp.Nil
	}),
}

// undrawn defines a primitive that asks what is drawn in the window at an index
// of its arguments. Nothing is.
func undrawn(name string, least, most, index int) primitive {
	return def(name, least, most, func(s screen, a []lisp.Value) lisp.Value {
		s.window(liveWindow, a[index])
		return lisp.Nil
	})
}

func forceWindowUpdate(s screen, a []lisp.Value) lisp.Value {
	if _, isBuffer := lisp.As[*text.Buffer](a[0]); isBuffer || a[0].IsString() {
		return lisp.Bool(getBufferWindow(s, a).IsTrue())
	}
	_, isWindow := lisp.As[*window](a[0])
	return lisp.Bool(isWindow || a[0].IsNil())
}

// frameOrBufferChanged compares what a menu of buffers would show with what it did
// at the last call, which is kept in the given variable, if any.
func frameOrBufferChanged(s screen, a []lisp.Value) lisp.Value {
	now := []lisp.Value{s.frame.Value(), s.frame.name}
	for _, b := range listedBuffers(s) {
		now = append(now, b.Value(), s.ValueIn(s.Symbol(s.Intern("buffer-read-only")), b), lisp.Bool(b.Modified()))
	}
	last := s.lastListed
	if a[0].IsTrue() {
		last = s.Prim("symbol-value", a[0])
		s.Prim("set", a[0], lisp.Vector(now...))
	} else {
		s.Assign(&s.lastListed, lisp.Vector(now...))
	}
	return lisp.Bool(!slices.Equal(last.Slots(), now))
}

// paragraphDirection goes by the first letter after the last empty line before point.
func paragraphDirection(r *script.Run, a []lisp.Value) lisp.Value {
	b, err := buffers.OrCurrent(r.Machine, a[0])
	if err != nil {
		return r.Fail(err)
	}
	if chosen := r.ValueIn(r.Symbol(r.Intern("bidi-paragraph-direction")), b); chosen.IsTrue() && chosen != lisp.Unbound {
		return chosen
	}
	pos := b.Point()
	for pos > b.Min() && (pos == b.Max() || b.CharAt(pos) == '\n') {
		pos--
	}
	for pos > b.Min() && (pos-2 < b.Min() || b.CharAt(pos-1) != '\n' || b.CharAt(pos-2) != '\n') {
		pos--
	}
	for ; pos < b.Max() && b.Multibyte(); pos++ {
		properties, _ := bidi.LookupRune(b.CharAt(pos))
		if slices.Contains([]bidi.Class{bidi.R, bidi.AL}, properties.Class()) {
			return r.Intern("right-to-left")
		}
		if properties.Class() == bidi.L {
			break
		}
	}
	return r.Intern("left-to-right")
}

// findOverridden asks Emacs, whose display engine knows the bidirectional algorithm.
func findOverridden(r *script.Run, a []lisp.Value) lisp.Value {
	if a[2].IsTrue() && a[2] != r.Buffer().Value() {
		return r.Fail(vm.Unsupported("bidi-find-overridden-directionality", "on anything but the current buffer"))
	}
	b, direction := r.Buffer(), lisp.Nil
	if r.Version >= since.BaseDirection || a[3].IsTrue() {
		direction = lisp.List(a[3])
	}
	from, to, err := buffers.Region(r.Machine, a[0], a[1])
	if r.Fail(err); err != nil || !b.Multibyte() || r.Var("bidi-display-reordering").IsNil() {
		return lisp.Nil
	}
	return r.Take(consult.Call(r.Machine, "bidi-find-overridden-directionality", "overridden", b.Substring(1, b.End()).Value(), lisp.Int(from), lisp.Int(to), direction))
}

var symFringe = lisp.Known("fringe")

// defineFringeBitmap gives the bitmap its number. No fringe will show it.
func defineFringeBitmap(r *script.Run, a []lisp.Value) lisp.Value {
	name, known := a[0], r.Var("fringe-bitmaps")
	if r.IsSymbol(name) && r.Require(a[1].IsString() || a[1].Is(lisp.KindVector), "arrayp", a[1]) && r.Get(name, symFringe).IsNil() {
		r.Prim("put", name, symFringe, r.Prim("1+", r.Prim("length", known)))
		r.SetVar("fringe-bitmaps", lisp.Cons(name, known))
	}
	return name
}

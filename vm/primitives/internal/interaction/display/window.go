package display

import (
	"fmt"

	"elcdbg/internal/base/since"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/interaction/script"
	"elcdbg/vm/text"
)

// axis is a direction in which windows have a size, and may be combined.
type axis int

const (
	vertical axis = iota
	horizontal
)

func axisOf(isHorizontal lisp.Value) axis {
	if isHorizontal.IsTrue() {
		return horizontal
	}
	return vertical
}

// extent is a window's place along one axis. A pixel is as large as a cell, but
// Emacs keeps the two apart, and in batch mode they may disagree.
type extent struct {
	pixelEdge, pixels int
	edge, cells       int
	normal            lisp.Value // the share of the parent's size
}

// layout is what a window configuration keeps of a window.
type layout struct {
	parent   *window
	children []*window // of an internal window; replaced, never changed
	along    axis      // in which the children follow each other
	buffer   *text.Buffer
	extent   [2]extent
	hscroll  int
	margins  [2]int

	dedicated, displayTable, combinationLimit lisp.Value
}

// window is a live window, which has a buffer, an internal one, which has children,
// or a deleted one.
type window struct {
	lisp.Handle
	layout
	number                 int
	start, point, oldPoint *text.Marker
	cursorOff              bool
	useTime                int

	// The new size, while Lisp works out a change.
	newPixels, newCells int
	newNormal           lisp.Value

	parameters, prevBuffers, nextBuffers, cursorType lisp.Value
}

var symWindow = lisp.Known("window")

func (w *window) TypeOf() lisp.Value { return symWindow }

func (w *window) String() string {
	if w.live() && w.buffer.Live() {
		return fmt.Sprintf("#<window %d on %s>", w.number, w.buffer.Name().Str())
	}
	return fmt.Sprintf("#<window %d>", w.number)
}

func (w *window) live() bool  { return w.buffer != nil }
func (w *window) valid() bool { return w.live() || len(w.children) > 0 }

func (w *window) value() lisp.Value {
	if w == nil {
		return lisp.Nil
	}
	return w.Value()
}

func newWindow(number int) *window {
	whole := extent{normal: lisp.Int(1)}
	w := &window{
		number: number, layout: layout{extent: [2]extent{whole, whole}}, newNormal: lisp.Int(0), cursorType: lisp.T,
		start: text.NewMarker(false), point: text.NewMarker(false), oldPoint: text.NewMarker(false),
	}
	w.Init(w)
	return w
}

// set is the journaling setter of any field.
func set[T any](s screen, field *T, v T) { lisp.Store(s.Heap, field, v) }

// A kind is what a primitive demands of its window argument.
type kind struct {
	predicate string
	test      func(*window) bool
}

var (
	anyWindow   = kind{"windowp", func(*window) bool { return true }}
	validWindow = kind{"window-valid-p", (*window).valid}
	liveWindow  = kind{"window-live-p", (*window).live}
)

// check returns the window that v is, or nil after failing.
func (s screen) check(k kind, v lisp.Value) *window {
	w, ok := lisp.As[*window](v)
	if !s.Require(ok && k.test(w), k.predicate, v) {
		return nil
	}
	return w
}

// window is check, but nil stands for the selected window.
func (s screen) window(k kind, v lisp.Value) *window {
	return s.check(k, script.Or(v, s.selected.Value()))
}

// onWindow defines a primitive whose first argument is a window.
func onWindow(name string, least, most int, k kind, body func(s screen, w *window, a []lisp.Value) lisp.Value) primitive {
	return def(name, least, most, func(s screen, a []lisp.Value) lisp.Value {
		if w := s.window(k, a[0]); w != nil {
			return body(s, w, a)
		}
		return lisp.Nil
	})
}

// getter defines a primitive that only looks at a window.
func getter(name string, k kind, get func(w *window) lisp.Value) primitive {
	return onWindow(name, 0, 1, k, func(_ screen, w *window, _ []lisp.Value) lisp.Value { return get(w) })
}

// measure is getter for a number. Further arguments choose units, which are all alike.
func measure(name string, most int, k kind, get func(s screen, w *window) int) primitive {
	return onWindow(name, 0, most, k, func(s screen, w *window, _ []lisp.Value) lisp.Value { return lisp.Int(get(s, w)) })
}

// setter defines a primitive that stores its second argument in a window.
func setter(name string, least int, k kind, field func(w *window) *lisp.Value) primitive {
	return onWindow(name, least, 2, k, func(s screen, w *window, a []lisp.Value) lisp.Value {
		s.Assign(field(w), a[1])
		return a[1]
	})
}

// unused defines a primitive about a part of windows that a terminal lacks.
func unused(name string, least, most int, answer ...lisp.Value) primitive {
	return onWindow(name, least, most, liveWindow, func(screen, *window, []lisp.Value) lisp.Value { return lisp.List(answer...) })
}

func predicate(k kind) primitive {
	return script.Def(k.predicate, 1, 1, func(_ *script.Run, a []lisp.Value) lisp.Value {
		w, ok := lisp.As[*window](a[0])
		return lisp.Bool(ok && k.test(w))
	})
}

func zero(screen, *window) int { return 0 }

var windowPrimitives = []primitive{
	predicate(anyWindow), predicate(validWindow), predicate(liveWindow),
	onWindow("window-frame", 0, 1, validWindow, func(s screen, _ *window, _ []lisp.Value) lisp.Value { return s.frame.Value() }),
	onWindow("window-minibuffer-p", 0, 1, validWindow, func(s screen, w *window, _ []lisp.Value) lisp.Value { return lisp.Bool(w == s.mini) }),
	measure("window-use-time", 1, liveWindow, func(_ screen, w *window) int { return w.useTime }),

	measure("window-total-height", 2, validWindow, func(_ screen, w *window) int { return w.extent[vertical].cells }),
	measure("window-total-width", 2, validWindow, func(_ screen, w *window) int { return w.extent[horizontal].cells }),
	measure("window-pixel-height", 1, validWindow, func(_ screen, w *window) int { return w.extent[vertical].pixels }),
	measure("window-pixel-width", 1, validWindow, func(_ screen, w *window) int { return w.extent[horizontal].pixels }),
	measure("window-top-line", 1, validWindow, func(_ screen, w *window) int { return w.extent[vertical].edge }),
	measure("window-left-column", 1, validWindow, func(_ screen, w *window) int { return w.extent[horizontal].edge }),
	measure("window-pixel-top", 1, validWindow, func(_ screen, w *window) int { return w.extent[vertical].pixelEdge }),
	measure("window-pixel-left", 1, validWindow, func(_ screen, w *window) int { return w.extent[horizontal].pixelEdge }),
	onWindow("window-normal-size", 0, 2, validWindow, func(s screen, w *window, a []lisp.Value) lisp.Value {
		return s.Prim("float", w.extent[axisOf(a[1])].normal)
	}),
	measure("window-body-height", 2, liveWindow, screen.bodyHeight),
	measure("window-text-height", 2, liveWindow, screen.bodyHeight),
	measure("window-body-width", 2, liveWindow, screen.bodyWidth),
	measure("window-text-width", 2, liveWindow, screen.bodyWidth),
	measure("window-mode-line-height", 1, liveWindow, func(s screen, w *window) int { return s.barHeight(w, modeLine) }),
	measure("window-header-line-height", 1, liveWindow, func(s screen, w *window) int { return s.barHeight(w, headerLine) }),
	measure("window-tab-line-height", 1, liveWindow, func(s screen, w *window) int { return s.barHeight(w, tabLine) }),

	measure("window-right-divider-width", 1, liveWindow, zero),
	measure("window-bottom-divider-width", 1, liveWindow, zero),
	measure("window-scroll-bar-width", 1, liveWindow, zero),
	measure("window-scroll-bar-height", 1, liveWindow, zero),
	measure("window-vscroll", 2, liveWindow, zero),
	onWindow("set-window-vscroll", 2, 4, liveWindow, func(screen, *window, []lisp.Value) lisp.Value { return lisp.Int(0) }),
	unused("window-fringes", 0, 1, lisp.Int(0), lisp.Int(0), lisp.Nil, lisp.Nil),
	unused("window-scroll-bars", 0, 1, lisp.Nil, lisp.Int(0), lisp.T, lisp.Nil, lisp.Int(0), lisp.T, lisp.Nil),
	unused("set-window-fringes", 2, 5),
	unused("set-window-scroll-bars", 1, 6),

	// These are noted by redisplay.
	def("window-old-buffer", 0, 1, func(s screen, a []lisp.Value) lisp.Value {
		if s.Version >= since.WindowsRemember {
			s.Prim("window-buffer", a[0])
		} else {
			s.Prim("window-point", a[0])
		}
		return lisp.Nil // Only redisplay notes one.
	}),
	unused("window-cursor-info", 0, 1),
	measure("window-old-pixel-width", 1, validWindow, zero),
	measure("window-old-pixel-height", 1, validWindow, zero),
	measure("window-old-body-pixel-width", 1, liveWindow, zero),
	measure("window-old-body-pixel-height", 1, liveWindow, zero),

	getter("window-dedicated-p", liveWindow, func(w *window) lisp.Value { return w.dedicated }),
	setter("set-window-dedicated-p", 2, liveWindow, func(w *window) *lisp.Value { return &w.dedicated }),
	getter("window-display-table", liveWindow, func(w *window) lisp.Value { return w.displayTable }),
	setter("set-window-display-table", 2, liveWindow, func(w *window) *lisp.Value { return &w.displayTable }),
	getter("window-prev-buffers", liveWindow, func(w *window) lisp.Value { return w.prevBuffers }),
	setter("set-window-prev-buffers", 2, liveWindow, func(w *window) *lisp.Value { return &w.prevBuffers }),
	getter("window-next-buffers", liveWindow, func(w *window) lisp.Value { return w.nextBuffers }),
	setter("set-window-next-buffers", 2, liveWindow, func(w *window) *lisp.Value { return &w.nextBuffers }),
	getter("window-cursor-type", liveWindow, func(w *window) lisp.Value { return w.cursorType }),
	setter("set-window-cursor-type", 2, liveWindow, func(w *window) *lisp.Value { return &w.cursorType }),

	onWindow("window-parameters", 0, 1, validWindow, func(s screen, w *window, _ []lisp.Value) lisp.Value {
		return s.Prim("copy-alist", w.parameters)
	}),
	onWindow("window-parameter", 2, 2, anyWindow, func(s screen, w *window, a []lisp.Value) lisp.Value {
		return s.Assq(a[1], w.parameters).Cdr()
	}),
	onWindow("set-window-parameter", 3, 3, anyWindow, func(s screen, w *window, a []lisp.Value) lisp.Value {
		s.put(&w.parameters, a[1], a[2])
		return a[2]
	}),
	getter("window-margins", liveWindow, windowMargins),
	onWindow("set-window-margins", 2, 3, liveWindow, func(s screen, w *window, a []lisp.Value) lisp.Value {
		return lisp.Bool(s.setMargins(w, a[1], a[2]))
	}),
}

// put sets a key of an alist, and returns its old value.
func (s screen) put(alist *lisp.Value, key, v lisp.Value) lisp.Value {
	entry := s.Assq(key, *alist)
	old := entry.Cdr()
	if entry.IsCons() {
		s.SetCdr(entry, v)
	} else {
		s.Assign(alist, lisp.Cons(lisp.Cons(key, v), *alist))
	}
	return old
}

// The bars of a window, in the order in which they get room.
const (
	modeLine = iota
	headerLine
	tabLine
)

var barFormats = [...]string{modeLine: "mode-line-format", headerLine: "header-line-format", tabLine: "tab-line-format"}

// local returns the value of a variable in a window's buffer.
func (s screen) local(w *window, name string) lisp.Value {
	if v := s.ValueIn(s.Symbol(s.Intern(name)), w.buffer); v != lisp.Unbound {
		return v
	}
	return lisp.Nil
}

// barHeight returns 1 if the window shows that bar, else 0.
func (s screen) barHeight(w *window, bar int) int {
	room := w.extent[vertical].pixels
	for earlier := range bar {
		room -= s.barHeight(w, earlier)
	}
	own := s.Assq(s.Intern(barFormats[bar]), w.parameters).Cdr()
	if w == s.mini || room <= 1 || own.Name() == "none" || script.Or(own, s.local(w, barFormats[bar])).IsNil() {
		return 0
	}
	return 1
}

func (s screen) barsHeight(w *window) int {
	return s.barHeight(w, modeLine) + s.barHeight(w, headerLine) + s.barHeight(w, tabLine)
}

func (s screen) bodyHeight(w *window) int { return w.extent[vertical].pixels - s.barsHeight(w) }

// borderWidth returns 1 if a line parts the window from one on its right.
func (s screen) borderWidth(w *window) int {
	if own, all := w.extent[horizontal], s.root.extent[horizontal]; own.pixelEdge+own.pixels < all.pixelEdge+all.pixels {
		return 1
	}
	return 0
}

func (s screen) bodyWidth(w *window) int {
	return max(w.extent[horizontal].pixels-s.borderWidth(w)-w.margins[0]-w.margins[1], 0)
}

func windowMargins(w *window) lisp.Value {
	var widths [2]lisp.Value
	for i, width := range w.margins {
		if width > 0 {
			widths[i] = lisp.Int(width)
		}
	}
	return lisp.Cons(widths[0], widths[1])
}

// setMargins reports whether the margins changed. They do not if they would not fit.
func (s screen) setMargins(w *window, left, right lisp.Value) bool {
	var margins [2]int
	for i, width := range []lisp.Value{left, right} {
		if margins[i] = s.Fixnum(script.Or(width, lisp.Int(0))); margins[i] < 0 {
			s.Fail(lisp.OutOfRange(width, lisp.Int(0), lisp.Int(1<<31-1)))
		}
	}
	if !s.OK() || margins == w.margins || w.extent[horizontal].pixels-margins[0]-margins[1] < 2 {
		return false
	}
	set(s, &w.margins, margins)
	return true
}

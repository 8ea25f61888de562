package display

import (
	"fmt"
	"regexp"
	"slices"

	"elcdbg/internal/base/since"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/interaction/script"
	"elcdbg/vm/text"
)

type frame struct {
	lisp.Handle
	name                lisp.Value
	parameters          lisp.Value // those that are not worked out
	buffers, buried     lisp.Value
	menuLines, tabLines int
	told                [2]int // the size that its parameters give
	stateChanged        lisp.Value
}

var symFrame = lisp.Known("frame")

func newFrame(lines, columns int) *frame {
	f := &frame{name: lisp.Str("F1"), menuLines: 1, told: [2]int{lines, columns}}
	f.Init(f)
	return f
}

func (*frame) TypeOf() lisp.Value { return symFrame }

// String shows a made-up address, where Emacs shows the real one.
func (f *frame) String() string { return fmt.Sprintf("#<frame %s 0x1>", f.name.Str()) }

func (f *frame) topMargin() int { return f.menuLines + f.tabLines }

// What a primitive says of a frame argument that is none.
const (
	anyFrame  = "framep"
	liveFrame = "frame-live-p"
)

func (s screen) checkFrame(predicate string, v lisp.Value) bool {
	return s.Require(v.IsNil() || v == s.frame.Value(), predicate, v)
}

// onFrame defines a primitive whose first argument is the frame, or nil.
func onFrame(name string, least, most int, predicate string, body func(s screen, a []lisp.Value) lisp.Value) primitive {
	return def(name, least, most, func(s screen, a []lisp.Value) lisp.Value {
		if !s.checkFrame(predicate, a[0]) {
			return lisp.Nil
		}
		return body(s, a)
	})
}

// fixed defines primitives of one optional frame whose answer never changes.
func fixed(predicate string, answer lisp.Value, names ...string) (all []primitive) {
	for _, name := range names {
		all = append(all, onFrame(name, 0, 1, predicate, func(screen, []lisp.Value) lisp.Value { return answer }))
	}
	return all
}

// sized defines primitives that give one of the frame's sizes.
func sized(get func(screen) int, names ...string) (all []primitive) {
	for _, name := range names {
		all = append(all, onFrame(name, 0, 1, anyFrame, func(s screen, _ []lisp.Value) lisp.Value { return lisp.Int(get(s)) }))
	}
	return all
}

// resizeFrame sets the size of the frame below its menu bar. In batch mode the
// parameters width and height do not follow.
func (s screen) resizeFrame(columns, lines int) lisp.Value {
	if s.OK() {
		set(s, &s.textLines, max(lines, 2))
		set(s, &s.size, [2]int{vertical: s.textLines + s.frame.topMargin(), horizontal: max(columns, 2)})
		s.fitRoot(horizontal)
		s.fitRoot(vertical)
	}
	return lisp.Nil
}

func refusal(message string) func(screen, []lisp.Value) lisp.Value {
	return func(s screen, _ []lisp.Value) lisp.Value { return s.Errorf("%s", message) }
}

func theFrame(s screen, _ []lisp.Value) lisp.Value  { return s.frame.Value() }
func frameList(s screen, _ []lisp.Value) lisp.Value { return lisp.List(s.frame.Value()) }
func isFrame(s screen, a []lisp.Value) lisp.Value   { return lisp.Bool(a[0] == s.frame.Value()) }
func nothing(screen, []lisp.Value) lisp.Value       { return lisp.Nil }

func noMouse(s screen, _ []lisp.Value) lisp.Value { return lisp.List(s.frame.Value(), lisp.Nil) }

var framePrimitives = slices.Concat(
	fixed(anyFrame, lisp.Int(1), "frame-char-width", "frame-char-height"),
	sized(func(s screen) int { return s.size[horizontal] }, "frame-text-width", "frame-text-cols", "frame-total-cols", "frame-native-width"),
	sized(func(s screen) int { return s.size[vertical] }, "frame-total-lines", "frame-native-height"),
	sized(func(s screen) int { return s.textLines }, "frame-text-height", "frame-text-lines"),
	fixed(anyFrame, lisp.Int(0), "frame-internal-border-width", "frame-child-frame-border-width", "frame-scroll-bar-width",
		"frame-scroll-bar-height", "frame-fringe-width", "frame-right-divider-width", "frame-bottom-divider-width", "tool-bar-pixel-width"),
	fixed(anyFrame, lisp.Nil, "window-system"),
	fixed(anyFrame, lisp.T, "frame-pointer-visible-p"),
	fixed(liveFrame, lisp.T, "frame-visible-p"),
	fixed(liveFrame, lisp.Int(1), "frame-id"),
	fixed(liveFrame, lisp.Nil, "tty-frame-geometry"),
	fixed(liveFrame, lisp.Nil, "frame-parent", "frame-focus", "frame-old-selected-window", "raise-frame", "lower-frame", "iconify-frame", "redraw-frame"),
	[]primitive{
		def("framep", 1, 1, isFrame),
		def("frame-live-p", 1, 1, isFrame),
		def("selected-frame", 0, 0, theFrame),
		def("old-selected-frame", 0, 0, theFrame),
		def("last-nonminibuffer-frame", 0, 0, theFrame),
		def("frame-list", 0, 0, frameList),
		def("visible-frame-list", 0, 0, frameList),
		onFrame("frame-root-frame", 0, 1, liveFrame, theFrame),
		onFrame("tty-frame-list-z-order", 0, 1, liveFrame, frameList),
		onFrame("tty-frame-edges", 0, 2, liveFrame, nothing),
		def("tty-display-pixel-width", 0, 1, func(s screen, _ []lisp.Value) lisp.Value { return lisp.Int(s.size[horizontal]) }),
		def("tty-display-pixel-height", 0, 1, func(s screen, _ []lisp.Value) lisp.Value { return lisp.Int(s.size[vertical]) }),
		def("mouse-position-in-root-frame", 0, 0, func(screen, []lisp.Value) lisp.Value { return lisp.Cons(lisp.Int(0), lisp.Int(0)) }),
		def("mouse-position", 0, 0, noMouse),
		def("mouse-pixel-position", 0, 0, noMouse),
		onFrame("select-frame", 1, 2, liveFrame, theFrame),
		onFrame("next-frame", 0, 2, liveFrame, theFrame),
		onFrame("previous-frame", 0, 2, liveFrame, theFrame),
		onFrame("make-frame-visible", 0, 1, liveFrame, theFrame),
		onFrame("frame-ancestor-p", 2, 2, liveFrame, nothing),
		onFrame("set-frame-position", 3, 3, liveFrame, func(screen, []lisp.Value) lisp.Value { return lisp.T }),
		onFrame("set-frame-size", 3, 4, liveFrame, func(s screen, a []lisp.Value) lisp.Value {
			return s.resizeFrame(s.Fixnum(a[1]), s.Fixnum(a[2]))
		}),
		onFrame("set-frame-width", 2, 4, liveFrame, func(s screen, a []lisp.Value) lisp.Value {
			return s.resizeFrame(s.Fixnum(a[1]), s.textLines)
		}),
		onFrame("set-frame-height", 2, 4, liveFrame, func(s screen, a []lisp.Value) lisp.Value {
			return s.resizeFrame(s.size[horizontal], s.Fixnum(a[1]))
		}),
		onFrame("set-mouse-position", 3, 3, liveFrame, nothing),
		onFrame("set-mouse-pixel-position", 3, 3, liveFrame, nothing),
		onFrame("tool-bar-height", 0, 2, anyFrame, func(screen, []lisp.Value) lisp.Value { return lisp.Int(0) }),
		onFrame("tab-bar-height", 0, 2, anyFrame, func(screen, []lisp.Value) lisp.Value { return lisp.Int(0) }),
		onFrame("frame-position", 0, 1, liveFrame, func(screen, []lisp.Value) lisp.Value { return lisp.Cons(lisp.Int(0), lisp.Int(0)) }),
		onFrame("frame-scale-factor", 0, 1, liveFrame, func(s screen, _ []lisp.Value) lisp.Value { return s.Float(1) }),
		onFrame("frame-window-state-change", 0, 1, liveFrame, func(s screen, _ []lisp.Value) lisp.Value { return s.frame.stateChanged }),
		onFrame("set-frame-window-state-change", 0, 2, liveFrame, func(s screen, a []lisp.Value) lisp.Value {
			s.Assign(&s.frame.stateChanged, lisp.Bool(a[1].IsTrue()))
			return s.frame.stateChanged
		}),
		onFrame("make-frame-invisible", 0, 2, liveFrame, refusal("Attempt to make invisible the sole visible or iconified frame")),
		onFrame("delete-frame", 0, 2, anyFrame, refusal("Attempt to delete the sole visible or iconified frame")),
		def("make-terminal-frame", 1, 1, refusal("Unknown terminal type")),
		onFrame("frame-parameters", 0, 1, anyFrame, frameParameters),
		onFrame("frame-parameter", 2, 2, anyFrame, frameParameter),
		onFrame("modify-frame-parameters", 2, 2, liveFrame, modifyFrameParameters),
	},
)

func frameParameters(s screen, _ []lisp.Value) lisp.Value {
	f := s.frame
	all := s.Prim("copy-alist", f.parameters)
	for _, p := range []struct {
		name      string
		value     lisp.Value
		isDefault bool
	}{
		{"foreground-color", lisp.Str("unspecified-fg"), true},
		{"background-color", lisp.Str("unspecified-bg"), true},
		{"font", lisp.Str("tty"), false},
		{"name", f.name, false},
		{"height", lisp.Int(f.told[vertical]), false},
		{"width", lisp.Int(f.told[horizontal]), false},
		{"modeline", lisp.T, false},
		{"unsplittable", lisp.Nil, true},
		{"buffer-list", liveBuffers(f.buffers), false},
		{"buried-buffer-list", liveBuffers(f.buried), false},
		{"menu-bar-lines", lisp.Int(f.menuLines), false},
		{"tab-bar-lines", lisp.Int(f.tabLines), false},
	} {
		if key := s.Intern(p.name); !p.isDefault || s.Assq(key, all).IsNil() {
			s.put(&all, key, p.value)
		}
	}
	if s.Version >= since.TerminalChildFrames {
		s.put(&all, s.Intern("visibility"), lisp.T)
		s.put(&all, s.Intern("no-accept-focus"), lisp.Nil)
	}
	return all
}

func liveBuffers(list lisp.Value) lisp.Value {
	var live lisp.ListBuilder
	for v := range list.Items {
		if b, ok := lisp.As[*text.Buffer](v); ok && b.Live() {
			live.Add(v)
		}
	}
	return live.List()
}

func frameParameter(s screen, a []lisp.Value) lisp.Value {
	s.IsSymbol(a[1])
	return s.Assq(a[1], frameParameters(s, nil)).Cdr()
}

func modifyFrameParameters(s screen, a []lisp.Value) lisp.Value {
	entries, err := lisp.AppendItems(nil, a[1])
	s.Fail(err)
	for _, entry := range slices.Backward(entries) {
		if s.Require(entry.IsList(), "listp", entry) {
			s.setFrameParameter(entry.Car(), entry.Cdr())
		}
	}
	return lisp.Nil
}

var automaticName = regexp.MustCompile(`^F\d+$`)

func (s screen) setFrameParameter(key, v lisp.Value) {
	f := s.frame
	switch key.Name() {
	case "buffer-list":
		s.Assign(&f.buffers, liveBuffers(v))
		return
	case "buried-buffer-list":
		s.Assign(&f.buried, liveBuffers(v))
		return
	case "minibuffer":
		if v != lisp.T && v != s.mini.Value() {
			s.Errorf("Can't change the `minibuffer' parameter of this frame")
		}
		return
	case "name":
		s.rename(script.Or(v, lisp.Str("F1")))
	case "menu-bar-lines":
		s.setBarLines(&f.menuLines, v)
	case "tab-bar-lines":
		s.setBarLines(&f.tabLines, v)
	}
	if s.OK() {
		s.put(&f.parameters, key, v)
		s.colorDefaultFace(key.Name(), v)
	}
}

func (s screen) rename(name lisp.Value) {
	switch {
	case !s.IsString(name):
	case automaticName.Match(name.Str().Bytes()) && name.Str().String() != "F1" && s.Version < since.TerminalChildFrames:
		s.Errorf("Frame names of the form F<num> are usurped by Emacs")
	default:
		s.Assign(&s.frame.name, name)
	}
}

func (s screen) setBarLines(field *int, v lisp.Value) {
	count := 0
	if v.IsNatural() {
		count = min(v.Int(), initialLines/2)
	}
	set(s, field, count)
}

package display

import (
	"slices"
	"strings"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/host/consult"
	"elcdbg/vm/primitives/internal/interaction/script"
)

// absentPrimitives answers for what batch Emacs never has: a connection to a window
// system, a real terminal, and open fonts. With an image, each takes Emacs's own arity.
func absentPrimitives() []primitive {
	list := []primitive{
		vm.Def("x-internal-focus-input-context", 1, 1, vm.Always(lisp.Nil)),
		vm.Def("x-set-mouse-absolute-pixel-position", 2, 2, vm.Always(lisp.Nil)),
		vm.Def("x-uses-old-gtk-dialog", 0, 0, vm.Always(lisp.Nil)),
		vm.Def("bidi-resolved-levels", 0, 1, vm.Always(lisp.Nil)), // It reads what has been drawn.
		onFrame("frame-font-cache", 0, 1, liveFrame, nothing),
		def("x-focus-frame", 1, 2, func(s screen, a []lisp.Value) lisp.Value {
			if s.Defined("x-create-frame") { // An Emacs with no window system does nothing.
				s.checkFrame(liveFrame, a[0])
				s.Errorf(noGraphicFrame)
			}
			return lisp.Nil
		}),
		onFrame("reconsider-frame-fonts", 1, 1, liveFrame, refusal(noGraphicFrame)),
		onFrame("frame-after-make-frame", 2, 2, liveFrame, func(_ screen, a []lisp.Value) lisp.Value { return a[1] }),
		onFrame("frame--set-was-invisible", 2, 2, liveFrame, func(_ screen, a []lisp.Value) lisp.Value { return lisp.Bool(a[1].IsTrue()) }),
		onTerminal("resume-tty", 0, 1, refusal("Attempt to resume a non-text terminal device")),
		onTerminal("suspend-tty", 0, 1, refusal("Attempt to suspend a non-text terminal device")),
		onTerminal("tty--output-buffer-size", 0, 1, refusal("Not a tty terminal")),
		def("tty--set-output-buffer-size", 1, 2, func(s screen, a []lisp.Value) lisp.Value {
			if !a[0].IsNatural() {
				return s.Errorf("Invalid output buffer size")
			}
			return s.Errorf("Attempt to suspend a non-text terminal device")
		}),
		def("fontset-info", 1, 2, refusal(noWindowSystem)),
		onName("x-show-tip", 1, 6), onName("font-info", 1, 2),
		onDisplay("x-close-connection", 1, 1), onDisplay("x-translate-coordinates", 1, 6), onDisplay("x-send-client-message", 6, 6),
		needs("font-entity", "open-font", 1, 3), needs("font-object", "close-font", 1, 2), needs("font-object", "query-font", 1, 1),
		needs("font-object", "font-get-glyphs", 3, 4), needs("font-object", "font-variation-glyphs", 2, 2),
		script.Def("destroy-fringe-bitmap", 1, 1, func(r *script.Run, a []lisp.Value) lisp.Value {
			const standard = 24 // bitmaps that are built in
			if r.IsSymbol(a[0]) && r.Get(a[0], symFringe).IsNatural() && r.Get(a[0], symFringe).Int() > standard {
				r.SetVar("fringe-bitmaps", r.Prim("delq", a[0], r.Var("fringe-bitmaps")))
				r.Prim("put", a[0], symFringe, lisp.Nil)
			}
			return lisp.Nil
		}),
		consult.Def("x-parse-geometry", 1, 1),
	}
	for message, names := range map[string]string{
		noGraphicFrame: `backspace-delete-keys-p begin-drag change-window-property delete-window-property export-frames
			file-dialog print-frames-dialog select-font window-property window-property-attributes wm-set-size-hint
			menu-bar-open-internal get-atom-name register-dnd-atom`,
		noX: `display-set-last-user-time frame-list-z-order get-modifier-masks server-input-extension-version synchronize`,
	} {
		for name := range strings.FieldsSeq(names) {
			list = append(list, def("x-"+name, 0, lisp.Many, refusal(message)))
		}
	}
	slices.SortFunc(list, func(a, b primitive) int { return strings.Compare(a.Name, b.Name) })
	return list
}

func onName(name string, least, most int) primitive {
	return def(name, least, most, func(s screen, a []lisp.Value) lisp.Value {
		s.IsString(a[0])
		return s.Errorf(noGraphicFrame)
	})
}

// onDisplay defines a primitive whose first argument is a frame, or names a display.
func onDisplay(name string, least, most int) primitive {
	return def(name, least, most, func(s screen, a []lisp.Value) lisp.Value {
		switch {
		case a[0].IsString():
			return s.Fail(vm.Unsupported(name, "opening a display"))
		case a[0].IsNil():
			return s.Errorf(noX)
		}
		s.checkFrame(liveFrame, a[0])
		return s.Errorf(noGraphicFrame)
	})
}

// needs defines a primitive whose first argument is of a type that cannot be made here.
func needs(kind, name string, least, most int) primitive {
	return script.Def(name, least, most, func(r *script.Run, a []lisp.Value) lisp.Value {
		r.Require(false, kind, a[0])
		return lisp.Nil
	})
}

package display

import (
	"slices"
	"strings"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/interaction/script"
)

// What Emacs says when batch mode meets a question for a window system.
const (
	noX            = "X windows are not in use or not initialized"
	noWindowSystem = "Window system is not in use or not initialized"
	noGraphicFrame = "Window system frame should be used"
	noSelection    = "X selection unavailable for this frame"
)

func windowSystemPrimitives() []primitive {
	none := vm.Always(lisp.Nil)
	list := []primitive{
		vm.Def("x-popup-menu", 2, 2, none),
		vm.Def("menu-or-popup-active-p", 0, 0, none),
		vm.Def("x-display-list", 0, 0, none),
		vm.Def("x-family-fonts", 0, 2, none),
		vm.Def("x-frame-geometry", 0, 1, none),
		vm.Def("x-frame-edges", 0, 2, none),
		vm.Def("x-mouse-absolute-pixel-position", 0, 0, none),
		vm.Def("x-selection-exists-p", 0, 2, none),
		vm.Def("x-selection-owner-p", 0, 2, none),
		vm.Def("x-disown-selection-internal", 1, 3, none),
		vm.Def("font-get-system-font", 0, 0, none),
		vm.Def("font-get-system-normal-font", 0, 0, none),
		script.Def("tty-suppress-bold-inverse-default-colors", 1, 1, func(_ *script.Run, a []lisp.Value) lisp.Value { return a[0] }),
		vm.Def("image-cache-size", 0, 0, vm.Always(lisp.Int(0))),
		script.Def("imagep", 1, 1, func(r *script.Run, a []lisp.Value) lisp.Value { return lisp.Bool(isImage(r, a[0])) }),
		script.Def("image-size", 1, 3, onImage),
		script.Def("image-mask-p", 1, 2, onImage),
		script.Def("image-metadata", 1, 2, func(r *script.Run, a []lisp.Value) lisp.Value {
			if !isImage(r, a[0]) {
				return lisp.Nil
			}
			return onImage(r, a)
		}),
		script.Def("image-flush", 1, 2, func(r *script.Run, a []lisp.Value) lisp.Value {
			if a[1] == lisp.T && isImage(r, a[0]) {
				return lisp.Nil // every graphic frame, of which there is none
			}
			return onImage(r, a)
		}),
		script.Def("clear-image-cache", 0, 2, func(r *script.Run, a []lisp.Value) lisp.Value {
			if _, isFrame := lisp.As[*frame](a[0]); a[1].IsNil() && (isFrame || a[0].IsNil()) {
				r.Errorf(noGraphicFrame)
			}
			return lisp.Nil
		}),
		def("xw-color-values", 1, 2, refusal(noGraphicFrame)),
		def("xw-color-defined-p", 1, 2, refusal(noGraphicFrame)),
		def("xw-display-color-p", 0, 1, refusal(noX)),
		def("x-list-fonts", 1, 5, refusal(noWindowSystem)),
		def("x-get-resource", 2, 4, refusal(noWindowSystem)),
		def("query-fontset", 1, 2, refusal(noWindowSystem)),
		def("x-get-selection-internal", 2, 4, refusal(noSelection)),
		def("x-own-selection-internal", 2, 3, refusal(noSelection)),
	}
	for name := range strings.FieldsSeq(`server-version server-vendor server-max-request-size display-backing-store
		display-color-cells display-grayscale-p display-mm-height display-mm-width display-monitor-attributes-list
		display-pixel-height display-pixel-width display-planes display-save-under display-screens display-visual-class`) {
		list = append(list, def("x-"+name, 0, 1, refusal(noX)))
	}
	return list
}

// isImage checks the type of an image, and that it has one source.
func isImage(r *script.Run, spec lisp.Value) bool {
	get := func(key string) lisp.Value { return r.PlistGet(spec.Cdr(), r.Intern(key)) }
	length, err := lisp.Length(spec)
	return spec.Car().Name() == "image" && err == nil && length%2 == 1 && get(":file").IsString() != get(":data").IsTrue() &&
		slices.Contains(slices.Collect(r.Var("image-types").Items), get(":type"))
}

func onImage(r *script.Run, a []lisp.Value) lisp.Value {
	if !isImage(r, a[0]) {
		return r.Errorf("Invalid image specification")
	}
	return r.Errorf(noGraphicFrame)
}

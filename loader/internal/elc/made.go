package elc

import (
	"slices"
	"strconv"

	"elcdbg/disasm"
	"elcdbg/vm/lisp"
)

var (
	symMakeByteCode = lisp.Known("make-byte-code")
	symVconcat      = lisp.Known("vconcat")
	symVector       = lisp.Known("vector")
)

// madeClosures enters the closures that some code puts together as Emacs 24 to 27 do, with
//
//	(make-byte-code ARGS CODE (vconcat (vector CAPTURED...) CONSTANTS) DEPTH DOC INTERACTIVE)
//
// Each is given the prototype that a later Emacs would pass to make-closure.
func (w *walker) madeClosures(code disasm.Code, at place) {
	if !slices.Contains(code.Constants, symMakeByteCode) {
		return
	}
	eachCall(code, func(call lisp.Value, args []lisp.Value) {
		text, pieces := quoted(call.Nth(2)), call.Nth(3)
		constants := quoted(pieces.Nth(2))
		if call.Car() != symMakeByteCode || len(args) <= lisp.FuncDepth || !text.IsString() || w.byCode[text.Str()] != nil ||
			pieces.Car() != symVconcat || pieces.Nth(1).Car() != symVector || !constants.Is(lisp.KindVector) {
			return
		}
		var slots, captured []lisp.Value
		for _, arg := range args {
			slots = append(slots, quoted(arg))
		}
		for range pieces.Nth(1).Cdr().Items {
			captured = append(captured, lisp.NewSymbol("V"+strconv.Itoa(len(captured))).Value())
		}
		slots[lisp.FuncConstants] = lisp.Vector(append(captured, constants.Slots()...)...)
		w.walk(lisp.WithSlots(lisp.KindFunc, slots), at)
		if f := w.byCode[text.Str()]; f != nil {
			f.Made = true
		}
	})
}
